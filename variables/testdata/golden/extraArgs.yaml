--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: event-ttl
        value: 2h
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: v
        value: "2"
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: v
        value: "2"
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta2 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
    - name: v
      value: "2"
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
      - name: event-ttl
        value: 2h
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  format: ignition
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: v
        value: "2"
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: v
        value: "2"
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta2 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
format: ignition
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
    - name: v
      value: "2"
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
        event-ttl: 2h
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        v: "2"
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        v: "2"
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta1 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
      v: "2"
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
        event-ttl: 2h
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  format: ignition
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        v: "2"
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        v: "2"
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
--- # v1beta1 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
format: ignition
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
      v: "2"
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
