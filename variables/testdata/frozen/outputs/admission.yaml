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
  admission: '{"disable":["DefaultStorageClass"],"enable":["AlwaysPullImages","DenyServiceExternalIPs"],"eventRateLimit":{"limits":[{"burst":100,"qps":50,"type":"Server"},{"burst":20,"cacheSize":2000,"qps":10,"type":"Namespace"}]}}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: admission-control-config-file
        value: /etc/kubernetes/capivara/admission.yaml
      - name: disable-admission-plugins
        value: DefaultStorageClass
      - name: enable-admission-plugins
        value: NodeRestriction,AlwaysPullImages,DenyServiceExternalIPs,EventRateLimit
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
          apiVersion: eventratelimit.admission.k8s.io/v1alpha1
          kind: Configuration
          limits:
          - burst: 100
            qps: 50
            type: Server
          - burst: 20
            cacheSize: 2000
            qps: 10
            type: Namespace
        name: EventRateLimit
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
      - name: disable-admission-plugins
        value: DefaultStorageClass
      - name: enable-admission-plugins
        value: NodeRestriction,AlwaysPullImages,DenyServiceExternalIPs,EventRateLimit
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
          apiVersion: eventratelimit.admission.k8s.io/v1alpha1
          kind: Configuration
          limits:
          - burst: 100
            qps: 50
            type: Server
          - burst: 20
            cacheSize: 2000
            qps: 10
            type: Namespace
        name: EventRateLimit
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
        disable-admission-plugins: DefaultStorageClass
        enable-admission-plugins: NodeRestriction,AlwaysPullImages,DenyServiceExternalIPs,EventRateLimit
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
          apiVersion: eventratelimit.admission.k8s.io/v1alpha1
          kind: Configuration
          limits:
          - burst: 100
            qps: 50
            type: Server
          - burst: 20
            cacheSize: 2000
            qps: 10
            type: Namespace
        name: EventRateLimit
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
        disable-admission-plugins: DefaultStorageClass
        enable-admission-plugins: NodeRestriction,AlwaysPullImages,DenyServiceExternalIPs,EventRateLimit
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
          apiVersion: eventratelimit.admission.k8s.io/v1alpha1
          kind: Configuration
          limits:
          - burst: 100
            qps: 50
            type: Server
          - burst: 20
            cacheSize: 2000
            qps: 10
            type: Namespace
        name: EventRateLimit
    path: /etc/kubernetes/capivara/admission.yaml
    permissions: "0600"
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
