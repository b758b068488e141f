Settings:
  outputRevision: "2"
  overrides: Replace
  variables: default,nodeSetup
  fleetPacks: fleet-v1
  packs: team-v1
  skipWorkerClasses: windows
  values.ntp: "{servers: [class.example.com]}"
VariablePacks:
  fleet-v1: |
    values:
    - name: company
      set:
        ntp: {servers: [company.example.com]}
        users: [{name: backup}, {name: ana, groups: [adm]}]
        node: {sysctls: {vm.max_map_count: "262144"}, taints: [{key: company, effect: PreferNoSchedule}]}
        kubelet: {clusterDNS: [10.0.0.10], maxPods: 100}
        nodeSetup: {preKubeadmCommands: [echo company, echo twice, echo twice]}
    - name: security
      enforce: true
      set:
        users: [{name: ops, sudo: "ALL=(ALL) ALL", sshAuthorizedKeys: ["ssh-ed25519 AAAAOPS"]}]
        kubelet: {podPidsLimit: 4096}
    - name: production
      clusterSelector: {matchLabels: {env: prod}}
      enforce: true
      set: {audit: {preset: Metadata}}
    - name: development
      clusterSelector: {matchLabels: {env: dev}}
      set: {ntp: {servers: [development.example.com]}}
    - name: per-cluster
      compute:
        apiServer.certSANs: "[builtin.cluster.name + '.example.com']"
        node.labels["example.com/version"]: version
  team-v1: |
    targets:
    - {name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate}
    variables:
    - {name: disk, sets: [machines.disk], fields: [sizeGiB, type]}
    - {name: tags, sets: [machines.tags], append: true}
    - {name: zones, sets: [machines.zones]}
    values:
    - {name: team, set: {disk: {type: nvme}, tags: [team], zones: [a, b]}}
    - {name: billing, enforce: true, set: {tags: [billing]}}
Labels: {env: prod}
Values:
  users: '[{name: ana}, {name: ops, sudo: "ALL=(ALL) ALL", sshAuthorizedKeys: ["ssh-ed25519 AAAAOPS"]}, {name: ben}]'
  kubelet: "{maxPods: 200, clusterDNS: [10.0.0.11]}"
  nodeSetup: "{preKubeadmCommands: [echo cluster, echo company]}"
  apiServer: "{certSANs: [api.example.com]}"
  disk: "{sizeGiB: 100}"
  tags: "[cluster, billing]"
  zones: "[c]"
Machine:
  Spec: "{size: small, disk: {sizeGiB: 40, type: ssd}, tags: [class, shared], labels: {from: class}, networks: [{name: first}]}"
Pools:
- {Name: md-0}
- Name: md-1
  Overrides: {kubelet: "{serializeImagePulls: false}", users: "[{name: cy}]", node: "{taints: []}", ntp: "{}", disk: "{type: hdd}", tags: "[pool]"}
- {Name: md-2, WorkerClass: windows}
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  clusterConfiguration:
    apiServer:
      certSANs:
      - test.example.com
      - api.example.com
      extraArgs:
      - name: audit-log-maxage
        value: "30"
      - name: audit-log-maxbackup
        value: "10"
      - name: audit-log-maxsize
        value: "100"
      - name: audit-log-path
        value: /var/log/kubernetes/audit/audit.log
      - name: audit-policy-file
        value: /etc/kubernetes/capivara/audit-policy.yaml
      extraVolumes:
      - hostPath: /etc/kubernetes/capivara/audit-policy.yaml
        mountPath: /etc/kubernetes/capivara/audit-policy.yaml
        name: capivara-audit-policy-file
        pathType: File
        readOnly: true
      - hostPath: /var/log/kubernetes/audit
        mountPath: /var/log/kubernetes/audit
        name: capivara-audit-log-path
        pathType: DirectoryOrCreate
  files:
  - content: |
      apiVersion: audit.k8s.io/v1
      kind: Policy
      omitStages: [RequestReceived]
      omitManagedFields: true
      rules:
      - level: None
        nonResourceURLs: ["/healthz*", "/livez*", "/readyz*", /version]
      - level: Metadata
        resources:
        - {group: "", resources: [secrets, configmaps, serviceaccounts/token]}
        - {group: authentication.k8s.io, resources: [tokenreviews]}
        - {group: certificates.k8s.io}
      - level: Metadata
    path: /etc/kubernetes/capivara/audit-policy.yaml
    permissions: "0600"
  - content: |
      {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "clusterDNS": [
          "10.0.0.11"
        ],
        "kind": "KubeletConfiguration",
        "maxPods": 200,
        "podPidsLimit": 4096
      }
    path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
    permissions: "0600"
  - content: |
      vm.max_map_count = 262144
    path: /etc/sysctl.d/zz-capivara.conf
    permissions: "0644"
  - content: |
      #!/bin/sh
      set -eu
      root=${CAPIVARA_ROOT:-}
      fail() {
        echo "capivara: $*" >&2
        exit 1
      }
      for user; do
        if [ -d "$root/run/cloud-init" ] && ! id "$user" >/dev/null; then
          fail "the user $user was not created, perhaps because the image has a group of that name; see /var/log/cloud-init.log"
        fi
        command -v visudo >/dev/null || continue
        for file in "$root"/etc/sudoers.d/*; do
          if grep -qs "^$user " "$file" && ! visudo -c -f "$file" >/dev/null; then
            fail "sudo cannot read a rule in $file"
          fi
        done
      done
      if grep -qs "('users[-_]groups'," "$root/run/cloud-init/status.json"; then
        fail "cloud-init could not set up all users; see /var/log/cloud-init.log"
      fi
    path: /etc/capivara/users.sh
    permissions: "0700"
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-labels
        value: example.com/version=v1.34.1
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: PreferNoSchedule
        key: company
    patches:
      directory: /etc/capivara/kubeadm-patches
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: node-labels
        value: example.com/version=v1.34.1
      taints:
      - effect: NoSchedule
        key: node-role.kubernetes.io/control-plane
      - effect: PreferNoSchedule
        key: company
    patches:
      directory: /etc/capivara/kubeadm-patches
  ntp:
    enabled: true
    servers:
    - company.example.com
    - class.example.com
  preKubeadmCommands:
  - 'sh /etc/capivara/users.sh backup ana ops ben || { echo ''capivara: users.sh failed''
    >&2; exit 1; }'
  - 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
    >&2; exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo company'';
    [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0] failed'' >&2;
    exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''echo twice'';
    [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1] failed'' >&2;
    exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[2]'' >&2; eval ''echo twice'';
    [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[2] failed'' >&2;
    exit 1; }'
  - 'echo ''capivara: running nodeSetup.preKubeadmCommands[3]'' >&2; eval ''echo cluster'';
    [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[3] failed'' >&2;
    exit 1; }'
  users:
  - name: backup
  - name: ana
  - name: ops
    sshAuthorizedKeys:
    - ssh-ed25519 AAAAOPS
    sudo: ALL=(ALL) ALL
  - name: ben
--- # v1beta2 cloud-init: control-plane-machine
disk:
  sizeGiB: 100
  type: nvme
labels:
  from: class
networks:
- name: first
size: small
tags:
- class
- shared
- team
- billing
- cluster
zones:
- c
--- # v1beta2 cloud-init: md-0
files:
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "clusterDNS": [
        "10.0.0.11"
      ],
      "kind": "KubeletConfiguration",
      "maxPods": 200,
      "podPidsLimit": 4096
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
- content: |
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    fail() {
      echo "capivara: $*" >&2
      exit 1
    }
    for user; do
      if [ -d "$root/run/cloud-init" ] && ! id "$user" >/dev/null; then
        fail "the user $user was not created, perhaps because the image has a group of that name; see /var/log/cloud-init.log"
      fi
      command -v visudo >/dev/null || continue
      for file in "$root"/etc/sudoers.d/*; do
        if grep -qs "^$user " "$file" && ! visudo -c -f "$file" >/dev/null; then
          fail "sudo cannot read a rule in $file"
        fi
      done
    done
    if grep -qs "('users[-_]groups'," "$root/run/cloud-init/status.json"; then
      fail "cloud-init could not set up all users; see /var/log/cloud-init.log"
    fi
  path: /etc/capivara/users.sh
  permissions: "0700"
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
    - name: node-labels
      value: example.com/version=v1.34.1
    taints:
    - effect: PreferNoSchedule
      key: company
  patches:
    directory: /etc/capivara/kubeadm-patches
ntp:
  enabled: true
  servers:
  - company.example.com
  - class.example.com
preKubeadmCommands:
- 'sh /etc/capivara/users.sh backup ana ops ben || { echo ''capivara: users.sh failed''
  >&2; exit 1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo company'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0] failed'' >&2; exit
  1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''echo twice'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1] failed'' >&2; exit
  1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[2]'' >&2; eval ''echo twice'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[2] failed'' >&2; exit
  1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[3]'' >&2; eval ''echo cluster'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[3] failed'' >&2; exit
  1; }'
users:
- name: backup
- name: ana
- name: ops
  sshAuthorizedKeys:
  - ssh-ed25519 AAAAOPS
  sudo: ALL=(ALL) ALL
- name: ben
--- # v1beta2 cloud-init: md-0-machine
disk:
  sizeGiB: 100
  type: nvme
labels:
  from: class
networks:
- name: first
size: small
tags:
- class
- shared
- team
- billing
- cluster
zones:
- c
--- # v1beta2 cloud-init: md-1
files:
- content: |
    {
      "apiVersion": "kubelet.config.k8s.io/v1beta1",
      "clusterDNS": [
        "10.0.0.10"
      ],
      "kind": "KubeletConfiguration",
      "maxPods": 100,
      "podPidsLimit": 4096,
      "serializeImagePulls": false
    }
  path: /etc/capivara/kubeadm-patches/kubeletconfigurationzz-capivara+strategic.json
  permissions: "0600"
- content: |
    vm.max_map_count = 262144
  path: /etc/sysctl.d/zz-capivara.conf
  permissions: "0644"
- content: |
    #!/bin/sh
    set -eu
    root=${CAPIVARA_ROOT:-}
    fail() {
      echo "capivara: $*" >&2
      exit 1
    }
    for user; do
      if [ -d "$root/run/cloud-init" ] && ! id "$user" >/dev/null; then
        fail "the user $user was not created, perhaps because the image has a group of that name; see /var/log/cloud-init.log"
      fi
      command -v visudo >/dev/null || continue
      for file in "$root"/etc/sudoers.d/*; do
        if grep -qs "^$user " "$file" && ! visudo -c -f "$file" >/dev/null; then
          fail "sudo cannot read a rule in $file"
        fi
      done
    done
    if grep -qs "('users[-_]groups'," "$root/run/cloud-init/status.json"; then
      fail "cloud-init could not set up all users; see /var/log/cloud-init.log"
    fi
  path: /etc/capivara/users.sh
  permissions: "0700"
joinConfiguration:
  nodeRegistration:
    kubeletExtraArgs:
    - name: node-labels
      value: example.com/version=v1.34.1
  patches:
    directory: /etc/capivara/kubeadm-patches
preKubeadmCommands:
- 'sh /etc/capivara/users.sh backup ana ops cy || { echo ''capivara: users.sh failed''
  >&2; exit 1; }'
- 'sysctl -p /etc/sysctl.d/zz-capivara.conf || { echo ''capivara: sysctl failed''
  >&2; exit 1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[0]'' >&2; eval ''echo company'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[0] failed'' >&2; exit
  1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[1]'' >&2; eval ''echo twice'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[1] failed'' >&2; exit
  1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[2]'' >&2; eval ''echo twice'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[2] failed'' >&2; exit
  1; }'
- 'echo ''capivara: running nodeSetup.preKubeadmCommands[3]'' >&2; eval ''echo cluster'';
  [ $? = 0 ] || { echo ''capivara: nodeSetup.preKubeadmCommands[3] failed'' >&2; exit
  1; }'
users:
- name: backup
- groups: adm
  name: ana
- name: ops
  sshAuthorizedKeys:
  - ssh-ed25519 AAAAOPS
  sudo: ALL=(ALL) ALL
- name: cy
--- # v1beta2 cloud-init: md-1-machine
disk:
  sizeGiB: 40
  type: hdd
labels:
  from: class
networks:
- name: first
size: small
tags:
- class
- shared
- team
- billing
- pool
zones:
- c
--- # v1beta2 cloud-init: md-2-machine
disk:
  sizeGiB: 100
  type: nvme
labels:
  from: class
networks:
- name: first
size: small
tags:
- class
- shared
- team
- billing
- cluster
zones:
- c
