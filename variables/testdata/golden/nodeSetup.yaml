--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      Managed by Cluster API.
    path: /etc/motd
    permissions: "0644"
  postKubeadmCommands:
  - echo class after
  - 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo
    joined''; [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - echo class before
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo "booted
    at $(date)"''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
    failed'' >&2; exit 1; }'
  users:
  - name: class
--- # v1beta2 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    Managed by Cluster API.
  path: /etc/motd
  permissions: "0644"
postKubeadmCommands:
- echo class after
- 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo joined'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed'' >&2;
  exit 1; }'
preKubeadmCommands:
- echo class before
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo "booted
  at $(date)"''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
  failed'' >&2; exit 1; }'
users:
- name: class
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      Managed by Cluster API.
    path: /etc/motd
    permissions: "0644"
  format: ignition
  postKubeadmCommands:
  - echo class after
  - 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo
    joined''; [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - echo class before
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo "booted
    at $(date)"''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
    failed'' >&2; exit 1; }'
  users:
  - name: class
--- # v1beta2 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    Managed by Cluster API.
  path: /etc/motd
  permissions: "0644"
format: ignition
postKubeadmCommands:
- echo class after
- 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo joined'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed'' >&2;
  exit 1; }'
preKubeadmCommands:
- echo class before
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo "booted
  at $(date)"''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
  failed'' >&2; exit 1; }'
users:
- name: class
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      Managed by Cluster API.
    path: /etc/motd
    permissions: "0644"
  postKubeadmCommands:
  - echo class after
  - 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo
    joined''; [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - echo class before
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo "booted
    at $(date)"''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
    failed'' >&2; exit 1; }'
  users:
  - name: class
--- # v1beta1 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    Managed by Cluster API.
  path: /etc/motd
  permissions: "0644"
postKubeadmCommands:
- echo class after
- 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo joined'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed'' >&2;
  exit 1; }'
preKubeadmCommands:
- echo class before
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo "booted
  at $(date)"''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
  failed'' >&2; exit 1; }'
users:
- name: class
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      Managed by Cluster API.
    path: /etc/motd
    permissions: "0644"
  format: ignition
  postKubeadmCommands:
  - echo class after
  - 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo
    joined''; [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed''
    >&2; exit 1; }'
  preKubeadmCommands:
  - echo class before
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo "booted
    at $(date)"''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
    failed'' >&2; exit 1; }'
  users:
  - name: class
--- # v1beta1 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    Managed by Cluster API.
  path: /etc/motd
  permissions: "0644"
format: ignition
postKubeadmCommands:
- echo class after
- 'echo ''capivara: running nodeSetup.postKubeadmCommands[0]'' >&2; eval ''echo joined'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.postKubeadmCommands[0] failed'' >&2;
  exit 1; }'
preKubeadmCommands:
- echo class before
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo "booted
  at $(date)"''; [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0]
  failed'' >&2; exit 1; }'
users:
- name: class
