Class: |2-

  files: [{path: /etc/class, content: from the class, permissions: "0644"}]
  preKubeadmCommands: [echo class before]
  postKubeadmCommands: [echo class after]
  users: [{name: class}]
Infrastructure:
  Kind: OpenStackClusterTemplate
  Spec: '{identityRef: {name: class, cloudName: class, region: RegionOne}}'
Values:
  users: '[{"groups":["adm","docker"],"name":"ops","passwordHashFrom":{"key":"hash","name":"ops-password"},"shell":"/bin/bash","sshAuthorizedKeys":["ssh-ed25519
    AAAAEXAMPLE \"Zoë''s\" key: #1"],"sudo":"ALL=(ALL) NOPASSWD: ALL # for {{ emergencies
    }}"},{"name":"first.last","sudo":"ALL=(ALL) ALL"},{"name":"default"}]'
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
  - groups: adm, docker
    lockPassword: false
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    shell: /bin/bash
    sshAuthorizedKeys:
    - '"ssh-ed25519 AAAAEXAMPLE \"Zo\u00eb''s\" key: #1"'
    sudo: '"ALL=(ALL) NOPASSWD: ALL # for \x7b{ emergencies }}"'
  - name: first.last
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
- groups: adm, docker
  lockPassword: false
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  shell: /bin/bash
  sshAuthorizedKeys:
  - '"ssh-ed25519 AAAAEXAMPLE \"Zo\u00eb''s\" key: #1"'
  sudo: '"ALL=(ALL) NOPASSWD: ALL # for \x7b{ emergencies }}"'
- name: first.last
  sudo: ALL=(ALL) ALL
- name: default
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      first.last ALL=(ALL) ALL
    path: /etc/sudoers.d/first+last
    permissions: "0600"
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
  - groups: adm, docker
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    shell: /bin/bash
    sshAuthorizedKeys:
    - '"ssh-ed25519 AAAAEXAMPLE \"Zo\u00eb''s\" key: #1"'
    sudo: 'ALL=(ALL) NOPASSWD: ALL # for {{ emergencies }}'
  - name: first.last
--- # v1beta2 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    first.last ALL=(ALL) ALL
  path: /etc/sudoers.d/first+last
  permissions: "0600"
format: ignition
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
- groups: adm, docker
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  shell: /bin/bash
  sshAuthorizedKeys:
  - '"ssh-ed25519 AAAAEXAMPLE \"Zo\u00eb''s\" key: #1"'
  sudo: 'ALL=(ALL) NOPASSWD: ALL # for {{ emergencies }}'
- name: first.last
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
  - groups: adm, docker
    lockPassword: false
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    shell: /bin/bash
    sshAuthorizedKeys:
    - '"ssh-ed25519 AAAAEXAMPLE \"Zo\u00eb''s\" key: #1"'
    sudo: '"ALL=(ALL) NOPASSWD: ALL # for \x7b{ emergencies }}"'
  - name: first.last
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
- groups: adm, docker
  lockPassword: false
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  shell: /bin/bash
  sshAuthorizedKeys:
  - '"ssh-ed25519 AAAAEXAMPLE \"Zo\u00eb''s\" key: #1"'
  sudo: '"ALL=(ALL) NOPASSWD: ALL # for \x7b{ emergencies }}"'
- name: first.last
  sudo: ALL=(ALL) ALL
- name: default
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      first.last ALL=(ALL) ALL
    path: /etc/sudoers.d/first+last
    permissions: "0600"
  format: ignition
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  users:
  - name: class
  - groups: adm, docker
    name: ops
    passwdFrom:
      secret:
        key: hash
        name: ops-password
    shell: /bin/bash
    sshAuthorizedKeys:
    - '"ssh-ed25519 AAAAEXAMPLE \"Zo\u00eb''s\" key: #1"'
    sudo: 'ALL=(ALL) NOPASSWD: ALL # for {{ emergencies }}'
  - name: first.last
--- # v1beta1 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    first.last ALL=(ALL) ALL
  path: /etc/sudoers.d/first+last
  permissions: "0600"
format: ignition
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
- groups: adm, docker
  name: ops
  passwdFrom:
    secret:
      key: hash
      name: ops-password
  shell: /bin/bash
  sshAuthorizedKeys:
  - '"ssh-ed25519 AAAAEXAMPLE \"Zo\u00eb''s\" key: #1"'
  sudo: 'ALL=(ALL) NOPASSWD: ALL # for {{ emergencies }}'
- name: first.last
