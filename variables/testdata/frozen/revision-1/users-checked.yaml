Class: |2-

  files: [{path: /etc/class, content: from the class, permissions: "0644"}]
  preKubeadmCommands: [echo class before]
  postKubeadmCommands: [echo class after]
  users: [{name: class}]
Values:
  users: '[{name: ops, sudo: ''ALL=(ALL) ALL''}, {name: default}]'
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
  - name: ops
    sudo: ALL=(ALL) ALL
  - name: default
--- # v1beta2 cloud-init: md-0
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
- name: ops
  sudo: ALL=(ALL) ALL
- name: default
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
  - name: ops
    sudo: ALL=(ALL) ALL
--- # v1beta2 ignition: md-0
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
- name: ops
  sudo: ALL=(ALL) ALL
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
  - name: ops
    sudo: ALL=(ALL) ALL
  - name: default
--- # v1beta1 cloud-init: md-0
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
- name: ops
  sudo: ALL=(ALL) ALL
- name: default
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
  - name: ops
    sudo: ALL=(ALL) ALL
--- # v1beta1 ignition: md-0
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
- name: ops
  sudo: ALL=(ALL) ALL
