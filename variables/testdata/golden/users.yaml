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
  - groups: adm
    lockPassword: false
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    sshAuthorizedKeys:
    - ssh-ed25519 AAAAEXAMPLE ops@example.com
    sudo: '"ALL=(ALL) NOPASSWD: ALL"'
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
- groups: adm
  lockPassword: false
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  sshAuthorizedKeys:
  - ssh-ed25519 AAAAEXAMPLE ops@example.com
  sudo: '"ALL=(ALL) NOPASSWD: ALL"'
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
  - groups: adm
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    sshAuthorizedKeys:
    - ssh-ed25519 AAAAEXAMPLE ops@example.com
    sudo: 'ALL=(ALL) NOPASSWD: ALL'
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
- groups: adm
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  sshAuthorizedKeys:
  - ssh-ed25519 AAAAEXAMPLE ops@example.com
  sudo: 'ALL=(ALL) NOPASSWD: ALL'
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
  - groups: adm
    lockPassword: false
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    sshAuthorizedKeys:
    - ssh-ed25519 AAAAEXAMPLE ops@example.com
    sudo: '"ALL=(ALL) NOPASSWD: ALL"'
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
- groups: adm
  lockPassword: false
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  sshAuthorizedKeys:
  - ssh-ed25519 AAAAEXAMPLE ops@example.com
  sudo: '"ALL=(ALL) NOPASSWD: ALL"'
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
  - groups: adm
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    sshAuthorizedKeys:
    - ssh-ed25519 AAAAEXAMPLE ops@example.com
    sudo: 'ALL=(ALL) NOPASSWD: ALL'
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
- groups: adm
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  sshAuthorizedKeys:
  - ssh-ed25519 AAAAEXAMPLE ops@example.com
  sudo: 'ALL=(ALL) NOPASSWD: ALL'
