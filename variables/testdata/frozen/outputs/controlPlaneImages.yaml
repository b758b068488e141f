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
  controlPlaneImages: '{"coreDNS":{"repository":"registry.example.com/dns","tag":"v1.12.1"},"etcd":{"repository":"registry.example.com/etcd","tag":"3.6.4-0"},"repository":"registry.example.com/k8s"}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    dns:
      imageRepository: registry.example.com/dns
      imageTag: v1.12.1
    etcd:
      local:
        imageRepository: registry.example.com/etcd
        imageTag: 3.6.4-0
    imageRepository: registry.example.com/k8s
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    dns:
      imageRepository: registry.example.com/dns
      imageTag: v1.12.1
    etcd:
      local:
        imageRepository: registry.example.com/etcd
        imageTag: 3.6.4-0
    imageRepository: registry.example.com/k8s
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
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
    dns:
      imageRepository: registry.example.com/dns
      imageTag: v1.12.1
    etcd:
      local:
        imageRepository: registry.example.com/etcd
        imageTag: 3.6.4-0
    imageRepository: registry.example.com/k8s
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    dns:
      imageRepository: registry.example.com/dns
      imageTag: v1.12.1
    etcd:
      local:
        imageRepository: registry.example.com/etcd
        imageTag: 3.6.4-0
    imageRepository: registry.example.com/k8s
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
