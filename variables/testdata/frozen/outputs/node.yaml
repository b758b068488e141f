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
  node: '{"kernelModules":["br_netfilter","ip_vs"],"labels":{"example.com/tier":"gold","node.kubernetes.io/pool":""},"sysctls":{"net.ipv4.ip_local_port_range":"1024
    65000","vm.max_map_count":"262144"},"taints":[{"effect":"NoSchedule","key":"dedicated","value":"batch"},{"effect":"NoExecute","key":"draining"}]}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: from the class
    path: /etc/class
    permissions: "0644"
  - content: |
      br_netfilter
      ip_vs
    path: /etc/modules-load.d/capivara.conf
    permissions: "0644"
  - content: |
      net.ipv4.ip_local_port_range = 1024 65000
      vm.max_map_count = 262144
    path: /etc/sysctl.d/zz-capivara.conf
    permissions: "0644"
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-labels
        value: example.com/tier=gold,node.kubernetes.io/pool=
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
      - effect: NoExecute
        key: draining
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-labels
        value: example.com/tier=gold,node.kubernetes.io/pool=
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
      - effect: NoExecute
        key: draining
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
    1; }'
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
    ip_vs
  path: /etc/modules-load.d/capivara.conf
  permissions: "0644"
- content: |
    net.ipv4.ip_local_port_range = 1024 65000
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
    - name: node-labels
      value: example.com/tier=gold,node.kubernetes.io/pool=
    taints:
    - effect: NoSchedule
      key: dedicated
      value: batch
    - effect: NoExecute
      key: draining
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
  1; }'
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
      ip_vs
    path: /etc/modules-load.d/capivara.conf
    permissions: "0644"
  - content: |
      net.ipv4.ip_local_port_range = 1024 65000
      vm.max_map_count = 262144
    path: /etc/sysctl.d/zz-capivara.conf
    permissions: "0644"
  format: ignition
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-labels
        value: example.com/tier=gold,node.kubernetes.io/pool=
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
      - effect: NoExecute
        key: draining
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-labels
        value: example.com/tier=gold,node.kubernetes.io/pool=
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
      - effect: NoExecute
        key: draining
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
    1; }'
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
    ip_vs
  path: /etc/modules-load.d/capivara.conf
  permissions: "0644"
- content: |
    net.ipv4.ip_local_port_range = 1024 65000
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
format: ignition
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
    - name: node-labels
      value: example.com/tier=gold,node.kubernetes.io/pool=
    taints:
    - effect: NoSchedule
      key: dedicated
      value: batch
    - effect: NoExecute
      key: draining
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
  1; }'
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
      ip_vs
    path: /etc/modules-load.d/capivara.conf
    permissions: "0644"
  - content: |
      net.ipv4.ip_local_port_range = 1024 65000
      vm.max_map_count = 262144
    path: /etc/sysctl.d/zz-capivara.conf
    permissions: "0644"
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        node-labels: example.com/tier=gold,node.kubernetes.io/pool=
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
      - effect: NoExecute
        key: draining
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        node-labels: example.com/tier=gold,node.kubernetes.io/pool=
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
      - effect: NoExecute
        key: draining
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
    1; }'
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
    ip_vs
  path: /etc/modules-load.d/capivara.conf
  permissions: "0644"
- content: |
    net.ipv4.ip_local_port_range = 1024 65000
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
      node-labels: example.com/tier=gold,node.kubernetes.io/pool=
    taints:
    - effect: NoSchedule
      key: dedicated
      value: batch
    - effect: NoExecute
      key: draining
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
  1; }'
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
      ip_vs
    path: /etc/modules-load.d/capivara.conf
    permissions: "0644"
  - content: |
      net.ipv4.ip_local_port_range = 1024 65000
      vm.max_map_count = 262144
    path: /etc/sysctl.d/zz-capivara.conf
    permissions: "0644"
  format: ignition
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        node-labels: example.com/tier=gold,node.kubernetes.io/pool=
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
      - effect: NoExecute
        key: draining
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
        node-labels: example.com/tier=gold,node.kubernetes.io/pool=
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: NoSchedule
        key: dedicated
        value: batch
      - effect: NoExecute
        key: draining
  postKubeadmCommands:
  - echo class after
  preKubeadmCommands:
  - echo class before
  - 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
    1; }'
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
    ip_vs
  path: /etc/modules-load.d/capivara.conf
  permissions: "0644"
- content: |
    net.ipv4.ip_local_port_range = 1024 65000
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
format: ignition
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
      node-labels: example.com/tier=gold,node.kubernetes.io/pool=
    taints:
    - effect: NoSchedule
      key: dedicated
      value: batch
    - effect: NoExecute
      key: draining
postKubeadmCommands:
- echo class after
preKubeadmCommands:
- echo class before
- 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
  1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
users:
- name: class
