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
  encryptionAtRest: '{"configFrom":{"key":"config.yaml","name":"encryption"}}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: encryption-provider-config
        value: /etc/kubernetes/capivara/encryption.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/encryption.yaml
        mountPath: /etc/kubernetes/capivara/encryption.yaml
        name: capivara-encryption-provider-config
        pathType: File
        readOnly: true
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - contentFrom:
      secret:
        key: config.yaml
        name: encryption
    path: /etc/kubernetes/capivara/encryption.yaml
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
      - name: encryption-provider-config
        value: /etc/kubernetes/capivara/encryption.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/encryption.yaml
        mountPath: /etc/kubernetes/capivara/encryption.yaml
        name: capivara-encryption-provider-config
        pathType: File
        readOnly: true
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - contentFrom:
      secret:
        key: config.yaml
        name: encryption
    path: /etc/kubernetes/capivara/encryption.yaml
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
        encryption-provider-config: /etc/kubernetes/capivara/encryption.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/encryption.yaml
        mountPath: /etc/kubernetes/capivara/encryption.yaml
        name: capivara-encryption-provider-config
        pathType: File
        readOnly: true
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - contentFrom:
      secret:
        key: config.yaml
        name: encryption
    path: /etc/kubernetes/capivara/encryption.yaml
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
        encryption-provider-config: /etc/kubernetes/capivara/encryption.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/encryption.yaml
        mountPath: /etc/kubernetes/capivara/encryption.yaml
        name: capivara-encryption-provider-config
        pathType: File
        readOnly: true
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - contentFrom:
      secret:
        key: config.yaml
        name: encryption
    path: /etc/kubernetes/capivara/encryption.yaml
    permissions: "0600"
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
