Class: '{users: [{name: ops}], mounts: [[LABEL=data, /data]]}'
Values:
  nodeSetup: |-
    {files: [
      {path: /etc/owned, content: a, owner: "ops:ops", permissions: "640"}, {path: /home/ops/.profile, content: a},
      {path: /data/token, contentFrom: {name: a, key: b}}, {path: /etc/motd, content: a, owner: root}]}
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: YQ==
    encoding: base64
    owner: ops:ops
    path: /etc/owned
    permissions: "0640"
  - content: YQ==
    encoding: base64
    path: /home/ops/.profile
    permissions: "0644"
  - contentFrom:
      secret:
        key: b
        name: a
    path: /data/token
    permissions: "0600"
  - content: YQ==
    encoding: base64
    owner: root
    path: /etc/motd
    permissions: "0644"
  mounts:
  - - LABEL=data
    - /data
  users:
  - name: ops
--- # v1beta2 cloud-init: md-0
files:
- content: YQ==
  encoding: base64
  owner: ops:ops
  path: /etc/owned
  permissions: "0640"
- content: YQ==
  encoding: base64
  path: /home/ops/.profile
  permissions: "0644"
- contentFrom:
    secret:
      key: b
      name: a
  path: /data/token
  permissions: "0600"
- content: YQ==
  encoding: base64
  owner: root
  path: /etc/motd
  permissions: "0644"
mounts:
- - LABEL=data
  - /data
users:
- name: ops
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: YQ==
    encoding: base64
    owner: ops:ops
    path: /etc/owned
    permissions: "0640"
  - content: YQ==
    encoding: base64
    path: /home/ops/.profile
    permissions: "0644"
  - contentFrom:
      secret:
        key: b
        name: a
    path: /data/token
    permissions: "0600"
  - content: YQ==
    encoding: base64
    owner: root
    path: /etc/motd
    permissions: "0644"
  format: ignition
  mounts:
  - - LABEL=data
    - /data
  users:
  - name: ops
--- # v1beta2 ignition: md-0
files:
- content: YQ==
  encoding: base64
  owner: ops:ops
  path: /etc/owned
  permissions: "0640"
- content: YQ==
  encoding: base64
  path: /home/ops/.profile
  permissions: "0644"
- contentFrom:
    secret:
      key: b
      name: a
  path: /data/token
  permissions: "0600"
- content: YQ==
  encoding: base64
  owner: root
  path: /etc/motd
  permissions: "0644"
format: ignition
mounts:
- - LABEL=data
  - /data
users:
- name: ops
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: YQ==
    encoding: base64
    owner: ops:ops
    path: /etc/owned
    permissions: "0640"
  - content: YQ==
    encoding: base64
    path: /home/ops/.profile
    permissions: "0644"
  - contentFrom:
      secret:
        key: b
        name: a
    path: /data/token
    permissions: "0600"
  - content: YQ==
    encoding: base64
    owner: root
    path: /etc/motd
    permissions: "0644"
  mounts:
  - - LABEL=data
    - /data
  users:
  - name: ops
--- # v1beta1 cloud-init: md-0
files:
- content: YQ==
  encoding: base64
  owner: ops:ops
  path: /etc/owned
  permissions: "0640"
- content: YQ==
  encoding: base64
  path: /home/ops/.profile
  permissions: "0644"
- contentFrom:
    secret:
      key: b
      name: a
  path: /data/token
  permissions: "0600"
- content: YQ==
  encoding: base64
  owner: root
  path: /etc/motd
  permissions: "0644"
mounts:
- - LABEL=data
  - /data
users:
- name: ops
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: YQ==
    encoding: base64
    owner: ops:ops
    path: /etc/owned
    permissions: "0640"
  - content: YQ==
    encoding: base64
    path: /home/ops/.profile
    permissions: "0644"
  - contentFrom:
      secret:
        key: b
        name: a
    path: /data/token
    permissions: "0600"
  - content: YQ==
    encoding: base64
    owner: root
    path: /etc/motd
    permissions: "0644"
  format: ignition
  mounts:
  - - LABEL=data
    - /data
  users:
  - name: ops
--- # v1beta1 ignition: md-0
files:
- content: YQ==
  encoding: base64
  owner: ops:ops
  path: /etc/owned
  permissions: "0640"
- content: YQ==
  encoding: base64
  path: /home/ops/.profile
  permissions: "0644"
- contentFrom:
    secret:
      key: b
      name: a
  path: /data/token
  permissions: "0600"
- content: YQ==
  encoding: base64
  owner: root
  path: /etc/motd
  permissions: "0644"
format: ignition
mounts:
- - LABEL=data
  - /data
users:
- name: ops
