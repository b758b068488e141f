Settings:
  outputRevision: "2"
  variables: none
  locked: region
  values.region: north
  pack: |
    targets:
    - {name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate}
    - {name: workers, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, role: Workers}
    - {name: gpu, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, classes: ["gpu-*"]}
    - {name: cluster, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoClusterTemplate}
    variables:
    - {name: region, sets: [cluster.region]}
    - {name: disk, sets: [machines.disk], schema: {type: object, properties: {sizeGiB: {type: integer, default: 60}, type: {type: string}}}}
Values: {disk: "{type: hdd}"}
Machine:
  Spec: "{size: small, disk: {sizeGiB: 40, type: ssd}, tags: [class, shared], labels: {from: class}, networks: [{name: first}]}"
--- # v1beta2 cloud-init: infrastructure
region: north
--- # v1beta2 cloud-init: control-plane-machine
disk:
  sizeGiB: 60
  type: hdd
labels:
  from: class
networks:
- name: first
size: small
tags:
- class
- shared
--- # v1beta2 cloud-init: md-0-machine
disk:
  sizeGiB: 60
  type: hdd
labels:
  from: class
networks:
- name: first
size: small
tags:
- class
- shared
