Settings: {outputRevision: "2", variables: "default,argoCD,credentialProviders,nodeSetup,extraArgs,admission,kubeVIP,kubeProxy"}
Class: |2-

  files: [{path: /etc/class, content: from the class, permissions: "0644"}]
  preKubeadmCommands: [echo class before]
  postKubeadmCommands: [echo class after]
  users: [{name: class}]
Infrastructure:
  Kind: OpenStackClusterTemplate
  Spec: '{identityRef: {name: class, cloudName: class, region: RegionOne}}'
Values:
  podSecurity: '{"audit":"restricted","enforce":"baseline","exemptNamespaces":["storage"],"exemptRuntimeClasses":["kata"],"exemptUsernames":["installer"],"version":"v1.34","warn":"restricted"}'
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
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - configuration:
          apiVersion: pod-security.admission.config.k8s.io/v1
          defaults:
            audit: restricted
            audit-version: v1.34
            enforce: baseline
            enforce-version: v1.34
            warn: restricted
            warn-version: v1.34
          exemptions:
            namespaces:
            - kube-system
            - storage
            runtimeClasses:
            - kata
            usernames:
            - installer
          kind: PodSecurityConfiguration
        name: PodSecurity
    path: /etc/kubernetes/capivara/admission.yaml
    permissions: "0600"
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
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
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - configuration:
          apiVersion: pod-security.admission.config.k8s.io/v1
          defaults:
            audit: restricted
            audit-version: v1.34
            enforce: baseline
            enforce-version: v1.34
            warn: restricted
            warn-version: v1.34
          exemptions:
            namespaces:
            - kube-system
            - storage
            runtimeClasses:
            - kata
            usernames:
            - installer
          kind: PodSecurityConfiguration
        name: PodSecurity
    path: /etc/kubernetes/capivara/admission.yaml
    permissions: "0600"
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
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
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - configuration:
          apiVersion: pod-security.admission.config.k8s.io/v1
          defaults:
            audit: restricted
            audit-version: v1.34
            enforce: baseline
            enforce-version: v1.34
            warn: restricted
            warn-version: v1.34
          exemptions:
            namespaces:
            - kube-system
            - storage
            runtimeClasses:
            - kata
            usernames:
            - installer
          kind: PodSecurityConfiguration
        name: PodSecurity
    path: /etc/kubernetes/capivara/admission.yaml
    permissions: "0600"
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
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
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      apiVersion: apiserver.config.k8s.io/v1
      kind: AdmissionConfiguration
      plugins:
      - configuration:
          apiVersion: pod-security.admission.config.k8s.io/v1
          defaults:
            audit: restricted
            audit-version: v1.34
            enforce: baseline
            enforce-version: v1.34
            warn: restricted
            warn-version: v1.34
          exemptions:
            namespaces:
            - kube-system
            - storage
            runtimeClasses:
            - kata
            usernames:
            - installer
          kind: PodSecurityConfiguration
        name: PodSecurity
    path: /etc/kubernetes/capivara/admission.yaml
    permissions: "0600"
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
