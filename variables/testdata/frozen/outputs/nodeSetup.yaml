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
  nodeSetup: '{"files":[{"content":"hello","owner":"root:root","path":"/etc/motd","permissions":"644"},{"content":"#!/bin/sh\necho
    ${#1}\n","path":"/opt/bin/count","permissions":"0755"},{"content":"","path":"/etc/empty"},{"contentFrom":{"key":"token","name":"token"},"path":"/etc/token"}],"postKubeadmCommands":["echo
    joined"],"preKubeadmCommands":["echo ''{{ not jinja }}''","export STAGE=one"]}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: aGVsbG8=
    encoding: base64
    owner: root:root
    path: /etc/motd
    permissions: "0644"
  - content: IyEvYmluL3NoCmVjaG8gJHsjMX0K
    encoding: base64
    path: /opt/bin/count
    permissions: "0755"
  - path: /etc/empty
    permissions: "0644"
  - contentFrom:
      secret:
        key: token
        name: token
    path: /etc/token
    permissions: "0600"
  postKubeadmCommands:
  - echo class after
  - 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo
    joined''; [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - echo class before
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo ''\''''{''''{
    not jinja }}''\''''''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
    failed'' >&2; exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''export
    STAGE=one''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1]
    failed'' >&2; exit 1; }'
  users:
  - name: class
--- # v1beta2 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: aGVsbG8=
  encoding: base64
  owner: root:root
  path: /etc/motd
  permissions: "0644"
- content: IyEvYmluL3NoCmVjaG8gJHsjMX0K
  encoding: base64
  path: /opt/bin/count
  permissions: "0755"
- path: /etc/empty
  permissions: "0644"
- contentFrom:
    secret:
      key: token
      name: token
  path: /etc/token
  permissions: "0600"
postKubeadmCommands:
- echo class after
- 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo joined'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed'' >&2;
  exit 1; }'
preKubeadmCommands:
- echo class before
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo ''\''''{''''{
  not jinja }}''\''''''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
  failed'' >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''export STAGE=one'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1] failed'' >&2; exit
  1; }'
users:
- name: class
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: aGVsbG8=
    encoding: base64
    owner: root:root
    path: /etc/motd
    permissions: "0644"
  - content: IyEvYmluL3NoCmVjaG8gJHsjMX0K
    encoding: base64
    path: /opt/bin/count
    permissions: "0755"
  - path: /etc/empty
    permissions: "0644"
  - contentFrom:
      secret:
        key: token
        name: token
    path: /etc/token
    permissions: "0600"
  format: ignition
  postKubeadmCommands:
  - echo class after
  - 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo
    joined''; [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - echo class before
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo ''\''''{''''{
    not jinja }}''\''''''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
    failed'' >&2; exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''export
    STAGE=one''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1]
    failed'' >&2; exit 1; }'
  users:
  - name: class
--- # v1beta2 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: aGVsbG8=
  encoding: base64
  owner: root:root
  path: /etc/motd
  permissions: "0644"
- content: IyEvYmluL3NoCmVjaG8gJHsjMX0K
  encoding: base64
  path: /opt/bin/count
  permissions: "0755"
- path: /etc/empty
  permissions: "0644"
- contentFrom:
    secret:
      key: token
      name: token
  path: /etc/token
  permissions: "0600"
format: ignition
postKubeadmCommands:
- echo class after
- 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo joined'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed'' >&2;
  exit 1; }'
preKubeadmCommands:
- echo class before
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo ''\''''{''''{
  not jinja }}''\''''''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
  failed'' >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''export STAGE=one'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1] failed'' >&2; exit
  1; }'
users:
- name: class
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: aGVsbG8=
    encoding: base64
    owner: root:root
    path: /etc/motd
    permissions: "0644"
  - content: IyEvYmluL3NoCmVjaG8gJHsjMX0K
    encoding: base64
    path: /opt/bin/count
    permissions: "0755"
  - path: /etc/empty
    permissions: "0644"
  - contentFrom:
      secret:
        key: token
        name: token
    path: /etc/token
    permissions: "0600"
  postKubeadmCommands:
  - echo class after
  - 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo
    joined''; [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - echo class before
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo ''\''''{''''{
    not jinja }}''\''''''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
    failed'' >&2; exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''export
    STAGE=one''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1]
    failed'' >&2; exit 1; }'
  users:
  - name: class
--- # v1beta1 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: aGVsbG8=
  encoding: base64
  owner: root:root
  path: /etc/motd
  permissions: "0644"
- content: IyEvYmluL3NoCmVjaG8gJHsjMX0K
  encoding: base64
  path: /opt/bin/count
  permissions: "0755"
- path: /etc/empty
  permissions: "0644"
- contentFrom:
    secret:
      key: token
      name: token
  path: /etc/token
  permissions: "0600"
postKubeadmCommands:
- echo class after
- 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo joined'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed'' >&2;
  exit 1; }'
preKubeadmCommands:
- echo class before
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo ''\''''{''''{
  not jinja }}''\''''''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
  failed'' >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''export STAGE=one'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1] failed'' >&2; exit
  1; }'
users:
- name: class
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: aGVsbG8=
    encoding: base64
    owner: root:root
    path: /etc/motd
    permissions: "0644"
  - content: IyEvYmluL3NoCmVjaG8gJHsjMX0K
    encoding: base64
    path: /opt/bin/count
    permissions: "0755"
  - path: /etc/empty
    permissions: "0644"
  - contentFrom:
      secret:
        key: token
        name: token
    path: /etc/token
    permissions: "0600"
  format: ignition
  postKubeadmCommands:
  - echo class after
  - 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo
    joined''; [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - echo class before
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo ''\''''{''''{
    not jinja }}''\''''''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
    failed'' >&2; exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''export
    STAGE=one''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1]
    failed'' >&2; exit 1; }'
  users:
  - name: class
--- # v1beta1 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: aGVsbG8=
  encoding: base64
  owner: root:root
  path: /etc/motd
  permissions: "0644"
- content: IyEvYmluL3NoCmVjaG8gJHsjMX0K
  encoding: base64
  path: /opt/bin/count
  permissions: "0755"
- path: /etc/empty
  permissions: "0644"
- contentFrom:
    secret:
      key: token
      name: token
  path: /etc/token
  permissions: "0600"
format: ignition
postKubeadmCommands:
- echo class after
- 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo joined'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed'' >&2;
  exit 1; }'
preKubeadmCommands:
- echo class before
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo ''\''''{''''{
  not jinja }}''\''''''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
  failed'' >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''export STAGE=one'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1] failed'' >&2; exit
  1; }'
users:
- name: class
