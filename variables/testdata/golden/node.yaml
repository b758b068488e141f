--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      br_netfilter
    path: /etc/modules-load.d/capivara.conf
    permissions: "0644"
  - content: |
      vm.max_map_count = 262144
    path: /etc/sysctl.d/zz-capivara.conf
    permissions: "0644"
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-labels
        value: example.com/tier=gold
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-labels
        value: example.com/tier=gold
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'modprobe -a br_netfilter || { echo ''capivara: modprobe failed'' >&2; exit 1;
    }'
  - 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
    >&2; exit 1; }'
  users:
  - name: class
--- # v1beta2 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    br_netfilter
  path: /etc/modules-load.d/capivara.conf
  permissions: "0644"
- content: |
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
    - name: node-labels
      value: example.com/tier=gold
    taints:
    - effect: NoSchedule
      key: dedicated
      value: batch
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'modprobe -a br_netfilter || { echo ''capivara: modprobe failed'' >&2; exit 1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
users:
- name: class
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      br_netfilter
    path: /etc/modules-load.d/capivara.conf
    permissions: "0644"
  - content: |
      vm.max_map_count = 262144
    path: /etc/sysctl.d/zz-capivara.conf
    permissions: "0644"
  format: ignition
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-labels
        value: example.com/tier=gold
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-labels
        value: example.com/tier=gold
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'modprobe -a br_netfilter || { echo ''capivara: modprobe failed'' >&2; exit 1;
    }'
  - 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
    >&2; exit 1; }'
  users:
  - name: class
--- # v1beta2 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    br_netfilter
  path: /etc/modules-load.d/capivara.conf
  permissions: "0644"
- content: |
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
format: ignition
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
    - name: node-labels
      value: example.com/tier=gold
    taints:
    - effect: NoSchedule
      key: dedicated
      value: batch
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'modprobe -a br_netfilter || { echo ''capivara: modprobe failed'' >&2; exit 1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
users:
- name: class
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      br_netfilter
    path: /etc/modules-load.d/capivara.conf
    permissions: "0644"
  - content: |
      vm.max_map_count = 262144
    path: /etc/sysctl.d/zz-capivara.conf
    permissions: "0644"
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        node-labels: example.com/tier=gold
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        node-labels: example.com/tier=gold
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'modprobe -a br_netfilter || { echo ''capivara: modprobe failed'' >&2; exit 1;
    }'
  - 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
    >&2; exit 1; }'
  users:
  - name: class
--- # v1beta1 cloud-init: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    br_netfilter
  path: /etc/modules-load.d/capivara.conf
  permissions: "0644"
- content: |
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
      node-labels: example.com/tier=gold
    taints:
    - effect: NoSchedule
      key: dedicated
      value: batch
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'modprobe -a br_netfilter || { echo ''capivara: modprobe failed'' >&2; exit 1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
users:
- name: class
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      br_netfilter
    path: /etc/modules-load.d/capivara.conf
    permissions: "0644"
  - content: |
      vm.max_map_count = 262144
    path: /etc/sysctl.d/zz-capivara.conf
    permissions: "0644"
  format: ignition
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        node-labels: example.com/tier=gold
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        node-labels: example.com/tier=gold
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'modprobe -a br_netfilter || { echo ''capivara: modprobe failed'' >&2; exit 1;
    }'
  - 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
    >&2; exit 1; }'
  users:
  - name: class
--- # v1beta1 ignition: md-0
files:
- content: from the class
  path: /etc/class
  permissions: "0644"
- content: |
    br_netfilter
  path: /etc/modules-load.d/capivara.conf
  permissions: "0644"
- content: |
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
format: ignition
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
      node-labels: example.com/tier=gold
    taints:
    - effect: NoSchedule
      key: dedicated
      value: batch
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'modprobe -a br_netfilter || { echo ''capivara: modprobe failed'' >&2; exit 1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
users:
- name: class
