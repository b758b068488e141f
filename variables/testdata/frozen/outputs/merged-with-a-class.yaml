Settings: {outputRevision: "2", variables: "default,argoCD,credentialProviders,nodeSetup,extraArgs,admission,kubeVIP,kubeProxy"}
Class: |2-

  ntp: {servers: [class.example.com]}
  joinConfiguration: {patches: {directory: /patches}, nodeRegistration: {taints: [{key: dedicated, effect: NoSchedule}]}}
  files: [{path: /patches/kubeletconfiguration0.yaml, content: "evictionHard: {nodefs.available: 1%}"}]
Values:
  kubelet: '{evictionHard: {pid.available: 5%}}'
  node: '{"kernelModules":["br_netfilter","ip_vs"],"labels":{"example.com/tier":"gold","node.kubernetes.io/pool":""},"sysctls":{"net.ipv4.ip_local_port_range":"1024
    65000","vm.max_map_count":"262144"},"taints":[{"effect":"NoSchedule","key":"dedicated","value":"batch"},{"effect":"NoExecute","key":"draining"}]}'
  ntp: '{"servers":["0.pool.example.com","10.0.0.123","2001:db8::123"]}'
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: 'evictionHard: {nodefs.available: 1%}'
    path: /patches/kubeletconfiguration0.yaml
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "pid.available": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "pid.available": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "imagefs.available": "15%",
          "imagefs.inodesFree": "5%",
          "memory.available": "100Mi",
          "nodefs.available": "10%",
          "nodefs.inodesFree": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "imagefs.available": "15%",
          "imagefs.inodesFree": "5%",
          "memory.available": "100Mi",
          "nodefs.available": "10%",
          "nodefs.inodesFree": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /patches/kubeletconfiguration!capivara-defaults+strategic.json
    permissions: "0600"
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
    patches:
      directory: /etc/capivara/kubeadm-patches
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
    patches:
      directory: /patches
  ntp:
    enabled: true
    servers:
    - class.example.com
    - 0.pool.example.com
    - 10.0.0.123
    - '"2001:db8::123"'
  preKubeadmCommands:
  - 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
    1; }'
  - 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
    >&2; exit 1; }'
--- # v1beta2 cloud-init: md-0
files:
- content: 'evictionHard: {nodefs.available: 1%}'
  path: /patches/kubeletconfiguration0.yaml
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "pid.available": "5%"
      },
      "kind": "KubeletConfiguration"
    }
  path: /patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "imagefs.available": "15%",
        "imagefs.inodesFree": "5%",
        "memory.available": "100Mi",
        "nodefs.available": "10%",
        "nodefs.inodesFree": "5%"
      },
      "kind": "KubeletConfiguration"
    }
  path: /patches/kubeletconfiguration!capivara-defaults+strategic.json
  permissions: "0600"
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
  patches:
    directory: /patches
ntp:
  enabled: true
  servers:
  - class.example.com
  - 0.pool.example.com
  - 10.0.0.123
  - '"2001:db8::123"'
preKubeadmCommands:
- 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
  1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
--- # v1beta2 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: 'evictionHard: {nodefs.available: 1%}'
    path: /patches/kubeletconfiguration0.yaml
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "pid.available": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "pid.available": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "imagefs.available": "15%",
          "imagefs.inodesFree": "5%",
          "memory.available": "100Mi",
          "nodefs.available": "10%",
          "nodefs.inodesFree": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "imagefs.available": "15%",
          "imagefs.inodesFree": "5%",
          "memory.available": "100Mi",
          "nodefs.available": "10%",
          "nodefs.inodesFree": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /patches/kubeletconfiguration!capivara-defaults+strategic.json
    permissions: "0600"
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
    patches:
      directory: /etc/capivara/kubeadm-patches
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
    patches:
      directory: /patches
  ntp:
    enabled: true
    servers:
    - class.example.com
    - 0.pool.example.com
    - 10.0.0.123
    - 2001:db8::123
  preKubeadmCommands:
  - 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
    1; }'
  - 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
    >&2; exit 1; }'
--- # v1beta2 ignition: md-0
files:
- content: 'evictionHard: {nodefs.available: 1%}'
  path: /patches/kubeletconfiguration0.yaml
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "pid.available": "5%"
      },
      "kind": "KubeletConfiguration"
    }
  path: /patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "imagefs.available": "15%",
        "imagefs.inodesFree": "5%",
        "memory.available": "100Mi",
        "nodefs.available": "10%",
        "nodefs.inodesFree": "5%"
      },
      "kind": "KubeletConfiguration"
    }
  path: /patches/kubeletconfiguration!capivara-defaults+strategic.json
  permissions: "0600"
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
  patches:
    directory: /patches
ntp:
  enabled: true
  servers:
  - class.example.com
  - 0.pool.example.com
  - 10.0.0.123
  - 2001:db8::123
preKubeadmCommands:
- 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
  1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
--- # v1beta1 cloud-init: control-plane
kubeadmConfigSpec:
  files:
  - content: 'evictionHard: {nodefs.available: 1%}'
    path: /patches/kubeletconfiguration0.yaml
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "pid.available": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "pid.available": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "imagefs.available": "15%",
          "imagefs.inodesFree": "5%",
          "memory.available": "100Mi",
          "nodefs.available": "10%",
          "nodefs.inodesFree": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "imagefs.available": "15%",
          "imagefs.inodesFree": "5%",
          "memory.available": "100Mi",
          "nodefs.available": "10%",
          "nodefs.inodesFree": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /patches/kubeletconfiguration!capivara-defaults+strategic.json
    permissions: "0600"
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
    patches:
      directory: /etc/capivara/kubeadm-patches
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
    patches:
      directory: /patches
  ntp:
    enabled: true
    servers:
    - class.example.com
    - 0.pool.example.com
    - 10.0.0.123
    - '"2001:db8::123"'
  preKubeadmCommands:
  - 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
    1; }'
  - 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
    >&2; exit 1; }'
--- # v1beta1 cloud-init: md-0
files:
- content: 'evictionHard: {nodefs.available: 1%}'
  path: /patches/kubeletconfiguration0.yaml
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "pid.available": "5%"
      },
      "kind": "KubeletConfiguration"
    }
  path: /patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "imagefs.available": "15%",
        "imagefs.inodesFree": "5%",
        "memory.available": "100Mi",
        "nodefs.available": "10%",
        "nodefs.inodesFree": "5%"
      },
      "kind": "KubeletConfiguration"
    }
  path: /patches/kubeletconfiguration!capivara-defaults+strategic.json
  permissions: "0600"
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
  patches:
    directory: /patches
ntp:
  enabled: true
  servers:
  - class.example.com
  - 0.pool.example.com
  - 10.0.0.123
  - '"2001:db8::123"'
preKubeadmCommands:
- 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
  1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
--- # v1beta1 ignition: control-plane
kubeadmConfigSpec:
  files:
  - content: 'evictionHard: {nodefs.available: 1%}'
    path: /patches/kubeletconfiguration0.yaml
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "pid.available": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "pid.available": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "imagefs.available": "15%",
          "imagefs.inodesFree": "5%",
          "memory.available": "100Mi",
          "nodefs.available": "10%",
          "nodefs.inodesFree": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfiguration!capivara-defaults+strategic.json
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "evictionHard": {
          "imagefs.available": "15%",
          "imagefs.inodesFree": "5%",
          "memory.available": "100Mi",
          "nodefs.available": "10%",
          "nodefs.inodesFree": "5%"
        },
        "kind": "KubeletConfiguration"
      }
    path: /patches/kubeletconfiguration!capivara-defaults+strategic.json
    permissions: "0600"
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
    patches:
      directory: /etc/capivara/kubeadm-patches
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
    patches:
      directory: /patches
  ntp:
    enabled: true
    servers:
    - class.example.com
    - 0.pool.example.com
    - 10.0.0.123
    - 2001:db8::123
  preKubeadmCommands:
  - 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
    1; }'
  - 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
    >&2; exit 1; }'
--- # v1beta1 ignition: md-0
files:
- content: 'evictionHard: {nodefs.available: 1%}'
  path: /patches/kubeletconfiguration0.yaml
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "pid.available": "5%"
      },
      "kind": "KubeletConfiguration"
    }
  path: /patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "evictionHard": {
        "imagefs.available": "15%",
        "imagefs.inodesFree": "5%",
        "memory.available": "100Mi",
        "nodefs.available": "10%",
        "nodefs.inodesFree": "5%"
      },
      "kind": "KubeletConfiguration"
    }
  path: /patches/kubeletconfiguration!capivara-defaults+strategic.json
  permissions: "0600"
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
  patches:
    directory: /patches
ntp:
  enabled: true
  servers:
  - class.example.com
  - 0.pool.example.com
  - 10.0.0.123
  - 2001:db8::123
preKubeadmCommands:
- 'modprobe -a br_netfilter ip_vs || { echo ''capivara: modprobe failed'' >&2; exit
  1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
