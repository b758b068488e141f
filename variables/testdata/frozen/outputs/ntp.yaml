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
  ntp: '{"servers":["0.pool.example.com","10.0.0.123","2001:db8::123"]}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  ntp:
    enabled: true
    servers:
    - 0.pool.example.com
    - 10.0.0.123
    - '"2001:db8::123"'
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
  - 0.pool.example.com
  - 10.0.0.123
  - '"2001:db8::123"'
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
    - 0.pool.example.com
    - 10.0.0.123
    - 2001:db8::123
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
  - 0.pool.example.com
  - 10.0.0.123
  - 2001:db8::123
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
    - 0.pool.example.com
    - 10.0.0.123
    - '"2001:db8::123"'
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
  - 0.pool.example.com
  - 10.0.0.123
  - '"2001:db8::123"'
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
    - 0.pool.example.com
    - 10.0.0.123
    - 2001:db8::123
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
  - 0.pool.example.com
  - 10.0.0.123
  - 2001:db8::123
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
users:
- name: class
