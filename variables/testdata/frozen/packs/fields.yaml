Settings: {outputRevision: "2", variables: none, packs: a-v1, values.zone: zone-b}
VariablePacks:
  a-v1: |
    targets:
    - {name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate}
    - {name: workers, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, role: Workers}
    - {name: gpu, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, classes: ["gpu-*"]}
    - {name: cluster, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoClusterTemplate}
    variables:
    - {name: size, sets: [machines.size]}
    - {name: region, sets: [cluster.region, cluster.network.region]}
    - {name: zone, sets: [cluster.zone]}
    - {name: disk.size, sets: [machines.disk.sizeGiB]}
    - {name: disk.storage, sets: [machines.disk.type]}
    - {name: labels, sets: [machines.labels], fields: ["*"]}
    - {name: team, sets: ['machines.annotations["example.com/owner"]']}
    - {name: image, sets: [machines.image], fields: [name, filter.os]}
    - {name: network, sets: ["machines.networks[0].name"]}
    - {name: secondNetwork, sets: ["machines.networks[1].name"]}
    - {name: spot, sets: [workers.spot], default: false}
    - {name: gpus, sets: [gpu.gpus]}
    - {name: note, sets: [workers.note]}
Values:
  size: large
  region: north
  disk: "{size: 100}"
  labels: "{example.com/tier: gold}"
  team: payments
  image: "{filter: {os: linux}}"
  network: front
  secondNetwork: back
  gpus: "0"
  note: '"<a> & \"b\" é"'
Machine:
  Spec: "{size: small, disk: {sizeGiB: 40, type: ssd}, tags: [class, shared], labels: {from: class}, networks: [{name: first}]}"
ControlPlane: {Overrides: {size: medium}}
Pools:
- {Name: md-0}
- {Name: md-1, WorkerClass: gpu-large, Overrides: {disk: "{storage: hdd}", gpus: "4", spot: "true", note: '""'}}
- {Name: mp-0, MachinePool: true}
--- # v1beta2 cloud-init: infrastructure
network:
  region: north
region: north
zone: zone-b
--- # v1beta2 cloud-init: control-plane-machine
annotations:
  example.com/owner: payments
disk:
  sizeGiB: 100
  type: ssd
image:
  filter:
    os: linux
labels:
  example.com/tier: gold
  from: class
networks:
- name: front
- name: back
size: medium
tags:
- class
- shared
--- # v1beta2 cloud-init: md-0-machine
annotations:
  example.com/owner: payments
disk:
  sizeGiB: 100
  type: ssd
image:
  filter:
    os: linux
labels:
  example.com/tier: gold
  from: class
networks:
- name: front
- name: back
note: <a> & "b" é
size: large
spot: false
tags:
- class
- shared
--- # v1beta2 cloud-init: md-1-machine
annotations:
  example.com/owner: payments
disk:
  sizeGiB: 40
  type: hdd
gpus: 4
image:
  filter:
    os: linux
labels:
  example.com/tier: gold
  from: class
networks:
- name: front
- name: back
note: ""
size: large
spot: true
tags:
- class
- shared
--- # v1beta2 cloud-init: mp-0-machine
annotations:
  example.com/owner: payments
disk:
  sizeGiB: 100
  type: ssd
image:
  filter:
    os: linux
labels:
  example.com/tier: gold
  from: class
networks:
- name: front
- name: back
note: <a> & "b" é
size: large
spot: false
tags:
- class
- shared
