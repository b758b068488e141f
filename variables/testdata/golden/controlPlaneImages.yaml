--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    dns:
      imageTag: v1.12.1
    etcd:
      local:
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
      imageTag: v1.12.1
    etcd:
      local:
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
      imageTag: v1.12.1
    etcd:
      local:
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
      imageTag: v1.12.1
    etcd:
      local:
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
