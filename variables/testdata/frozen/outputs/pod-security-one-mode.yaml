Settings: {outputRevision: "2", variables: "default,argoCD,credentialProviders,nodeSetup,extraArgs,admission,kubeVIP,kubeProxy"}
Values:
  podSecurity: '{version: v1.30, enforce: baseline}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: admission-control-config-file
        value: /etc/kubernetes/capivara/admission.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/admission.yaml
        mountPath: /etc/kubernetes/capivara/admission.yaml
        name: capivara-admission-control-config-file
        pathType: File
        readOnly: true
  files:
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - configuration:
          apiVersion: pod-security.admission.config.k8s.io/v1
          defaults:
            audit-version: v1.30
            enforce: baseline
            enforce-version: v1.30
            warn-version: v1.30
          exemptions:
            namespaces:
            - kube-system
          kind: PodSecurityConfiguration
        name: PodSecurity
    path: /etc/kubernetes/capivara/admission.yaml
    permissions: "0600"
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: admission-control-config-file
        value: /etc/kubernetes/capivara/admission.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/admission.yaml
        mountPath: /etc/kubernetes/capivara/admission.yaml
        name: capivara-admission-control-config-file
        pathType: File
        readOnly: true
  files:
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - configuration:
          apiVersion: pod-security.admission.config.k8s.io/v1
          defaults:
            audit-version: v1.30
            enforce: baseline
            enforce-version: v1.30
            warn-version: v1.30
          exemptions:
            namespaces:
            - kube-system
          kind: PodSecurityConfiguration
        name: PodSecurity
    path: /etc/kubernetes/capivara/admission.yaml
    permissions: "0600"
  format: ignition
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
        admission-control-config-file: /etc/kubernetes/capivara/admission.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/admission.yaml
        mountPath: /etc/kubernetes/capivara/admission.yaml
        name: capivara-admission-control-config-file
        pathType: File
        readOnly: true
  files:
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - configuration:
          apiVersion: pod-security.admission.config.k8s.io/v1
          defaults:
            audit-version: v1.30
            enforce: baseline
            enforce-version: v1.30
            warn-version: v1.30
          exemptions:
            namespaces:
            - kube-system
          kind: PodSecurityConfiguration
        name: PodSecurity
    path: /etc/kubernetes/capivara/admission.yaml
    permissions: "0600"
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
        admission-control-config-file: /etc/kubernetes/capivara/admission.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/admission.yaml
        mountPath: /etc/kubernetes/capivara/admission.yaml
        name: capivara-admission-control-config-file
        pathType: File
        readOnly: true
  files:
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - configuration:
          apiVersion: pod-security.admission.config.k8s.io/v1
          defaults:
            audit-version: v1.30
            enforce: baseline
            enforce-version: v1.30
            warn-version: v1.30
          exemptions:
            namespaces:
            - kube-system
          kind: PodSecurityConfiguration
        name: PodSecurity
    path: /etc/kubernetes/capivara/admission.yaml
    permissions: "0600"
  format: ignition
