Settings: {outputRevision: "2", variables: ntp, fleetPacks: fleet-v1, packs: a-v1}
VariablePacks:
  fleet-v1: |
    targets:
    - {name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate}
    variables:
    - {name: fleetTags, sets: [machines.tags], append: true, default: [fleet]}
  a-v1: |
    targets:
    - {name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate}
    - {name: bootstrap, apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate}
    variables:
    - {name: tags, sets: [machines.tags], append: true}
    - {name: networks, sets: [machines.networks], append: true}
    - {name: dataDisks, sets: [machines.dataDisks], append: true}
    - {name: timeServers, sets: [bootstrap.ntp.servers], append: true}
    values:
    - {name: company, set: {tags: [company, z]}}
Values:
  tags: "[z, shared, fleet, a]"
  networks: "[{name: second}, {name: first}]"
  dataDisks: "[{name: data, sizeGiB: 10}]"
  timeServers: "[pack.example.com]"
  ntp: "{servers: [time.example.com]}"
Machine:
  Spec: "{size: small, disk: {sizeGiB: 40, type: ssd}, tags: [class, shared], labels: {from: class}, networks: [{name: first}]}"
Pools:
- {Name: md-0}
- {Name: md-1, Overrides: {tags: "[]", dataDisks: "[{name: other}]"}}
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  ntp:
    enabled: true
    servers:
    - time.example.com
--- # v1beta2 cloud-init: control-plane-machine
dataDisks:
- name: data
  sizeGiB: 10
disk:
  sizeGiB: 40
  type: ssd
labels:
  from: class
networks:
- name: first
- name: second
size: small
tags:
- class
- shared
- fleet
- company
- z
- a
--- # v1beta2 cloud-init: md-0
ntp:
  enabled: true
  servers:
  - pack.example.com
  - time.example.com
--- # v1beta2 cloud-init: md-0-machine
dataDisks:
- name: data
  sizeGiB: 10
disk:
  sizeGiB: 40
  type: ssd
labels:
  from: class
networks:
- name: first
- name: second
size: small
tags:
- class
- shared
- fleet
- company
- z
- a
--- # v1beta2 cloud-init: md-1
ntp:
  enabled: true
  servers:
  - pack.example.com
  - time.example.com
--- # v1beta2 cloud-init: md-1-machine
dataDisks:
- name: other
disk:
  sizeGiB: 40
  type: ssd
labels:
  from: class
networks:
- name: first
- name: second
size: small
tags:
- class
- shared
- fleet
