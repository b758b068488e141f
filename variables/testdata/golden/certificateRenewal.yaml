--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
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
rollout:
  before:
    certificatesExpiryDays: 30
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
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
rollout:
  before:
    certificatesExpiryDays: 30
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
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
rolloutBefore:
  certificatesExpiryDays: 30
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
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
rolloutBefore:
  certificatesExpiryDays: 30
