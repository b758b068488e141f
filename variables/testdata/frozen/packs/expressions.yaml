Settings: {outputRevision: "2", variables: none, packs: a-v1, variablePrefix: acme}
VariablePacks:
  a-v1: |
    targets:
    - {name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate}
    - {name: workers, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, role: Workers}
    - {name: gpu, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, classes: ["gpu-*"]}
    - {name: cluster, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoClusterTemplate}
    variables:
    - {name: size, sets: [machines.size]}
    - {name: largeDiskGiB, sets: [machines.disk.sizeGiB], when: "has(vars.size) && vars.size == 'large'"}
    - {name: os, schema: {type: string}, sets: [machines.image], value: "{'name': self + '-' + version, 'minor': semver(version, true).minor()}"}
    - {name: memoryGiB, schema: {type: number}, sets: [machines.memoryMiB], value: "int(self * 1024.0)"}
    - {name: ratio, schema: {type: number}, sets: [machines.ratio], value: "self / 2.0"}
    - {name: scratch, schema: {type: string, maxLength: 16}, sets: [machines.scratchBytes], value: "quantity(self).asInteger()"}
    - name: metadata
      schema: {type: object, additionalProperties: {type: string}}
      sets: [machines.metadata]
      value: "self.transformList(k, v, {'key': k.upperAscii(), 'value': base64.encode(bytes(v))})"
    - {name: owners, schema: {type: object, additionalProperties: {type: string}}, sets: [cluster.owners], value: "self.map(k, k + '=' + self[k]).join(',')"}
    - {name: subnet, schema: {type: string}, sets: [cluster.prefixLength], value: "cidr(self).prefixLength()"}
    - {name: endpoint, schema: {type: string}, sets: [cluster.host], value: "url(self).getHostname().find('^[a-z]+') + '.' + builtin.cluster.name"}
    - {name: pool, schema: {type: string}, sets: [workers.group], value: "'%s/%s'.format([self, builtin.machineDeployment.topologyName])"}
    - {name: extraTags, schema: {type: array, items: {type: string}}, sets: [machines.tags], append: true, value: "self.sort().map(t, 'x-' + t)"}
Values:
  acmeSize: small
  acmeLargeDiskGiB: "500"
  acmeOs: ubuntu
  acmeMemoryGiB: "1.5"
  acmeRatio: "0.5"
  acmeScratch: 3Gi
  acmeMetadata: "{zeta: a, alpha: b, mid: c}"
  acmeOwners: "{zeta: a, alpha: b, mid: c}"
  acmeSubnet: 10.0.0.0/22
  acmeEndpoint: https://api.example.com:6443
  acmePool: group
  acmeExtraTags: "[b, a]"
Machine:
  Spec: "{size: small, disk: {sizeGiB: 40, type: ssd}, tags: [class, shared], labels: {from: class}, networks: [{name: first}]}"
Pools:
- {Name: md-0, Version: v1.33.4}
- {Name: md-1, Overrides: {acmeSize: large}}
--- # v1beta2 cloud-init: infrastructure
host: api.test
owners: alpha=b,mid=c,zeta=a
prefixLength: 22
--- # v1beta2 cloud-init: control-plane-machine
disk:
  sizeGiB: 40
  type: ssd
image:
  minor: 34
  name: ubuntu-v1.34.1
labels:
  from: class
memoryMiB: 1536
metadata:
- key: ALPHA
  value: Yg==
- key: MID
  value: Yw==
- key: ZETA
  value: YQ==
networks:
- name: first
ratio: 0.25
scratchBytes: 3221225472
size: small
tags:
- class
- shared
- x-a
- x-b
--- # v1beta2 cloud-init: md-0-machine
disk:
  sizeGiB: 40
  type: ssd
group: group/md-0
image:
  minor: 33
  name: ubuntu-v1.33.4
labels:
  from: class
memoryMiB: 1536
metadata:
- key: ALPHA
  value: Yg==
- key: MID
  value: Yw==
- key: ZETA
  value: YQ==
networks:
- name: first
ratio: 0.25
scratchBytes: 3221225472
size: small
tags:
- class
- shared
- x-a
- x-b
--- # v1beta2 cloud-init: md-1-machine
disk:
  sizeGiB: 500
  type: ssd
group: group/md-1
image:
  minor: 34
  name: ubuntu-v1.34.1
labels:
  from: class
memoryMiB: 1536
metadata:
- key: ALPHA
  value: Yg==
- key: MID
  value: Yw==
- key: ZETA
  value: YQ==
networks:
- name: first
ratio: 0.25
scratchBytes: 3221225472
size: large
tags:
- class
- shared
- x-a
- x-b
