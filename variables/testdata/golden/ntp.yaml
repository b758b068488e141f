--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  ntp:
    enabled: true
    servers:
    - time.example.com
    - 10.0.0.123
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
ntp:
  enabled: true
  servers:
  - time.example.com
  - 10.0.0.123
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  format: ignition
  ntp:
    enabled: true
    servers:
    - time.example.com
    - 10.0.0.123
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
ntp:
  enabled: true
  servers:
  - time.example.com
  - 10.0.0.123
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  ntp:
    enabled: true
    servers:
    - time.example.com
    - 10.0.0.123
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
ntp:
  enabled: true
  servers:
  - time.example.com
  - 10.0.0.123
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  format: ignition
  ntp:
    enabled: true
    servers:
    - time.example.com
    - 10.0.0.123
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
ntp:
  enabled: true
  servers:
  - time.example.com
  - 10.0.0.123
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
