Settings: {outputRevision: "2", variables: ntp, packs: a-v1}
VariablePacks:
  a-v1: |
    targets:
    - {name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate}
    variables:
    - {name: size, sets: [machines.size]}
    - {name: diskless, schema: {type: boolean}}
    - {name: owners, schema: {type: object, additionalProperties: {type: string}}}
    patches:
    - name: diskless
      enabledIf: "{{ if .diskless }}true{{ end }}"
      definitions:
      - selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, matchResources: {machineDeploymentClass: {names: [worker]}}}
        jsonPatches:
        - {op: remove, path: /spec/template/spec/disk}
    - name: others
      definitions:
      - selector:
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
          kind: DemoMachineTemplate
          matchResources: {controlPlane: true, machineDeploymentClass: {names: ["*"]}}
        jsonPatches:
        - {op: replace, path: /spec/template/spec/size, value: from-the-patch}
        - {op: add, path: /spec/template/spec/tags/-, valueFrom: {variable: builtin.cluster.name}}
        - {op: add, path: /spec/template/spec/tags/0, valueFrom: {variable: "ntp.servers[0]"}}
        - op: add
          path: /spec/template/spec/owners
          valueFrom:
            template: |
              sorted: {{ keys .owners | sortAlpha | join "," | quote }}
              digest: {{ toJson .owners | sha256sum | trunc 8 | quote }}
              encoded: {{ printf "%s-%d" .builtin.cluster.namespace (len .owners) | b64enc }}
              recent: {{ semverCompare ">=1.30" .builtin.cluster.topology.version }}
              each:
              {{- range $name, $team := .owners }}
              - {{ regexReplaceAll "[aeiou]" $name "_" }}/{{ $team | upper }}
              {{- end }}
              numbers: {{ until 3 | toJson }}
      - selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoClusterTemplate, matchResources: {infrastructureCluster: true}}
        jsonPatches:
        - {op: add, path: /spec/template/spec/bastion, valueFrom: {template: "{address: null}"}}
Values:
  diskless: "true"
  owners: "{zeta: a, alpha: b, mid: c}"
  ntp: "{servers: [time.example.com]}"
Machine:
  Spec: "{size: small, disk: {sizeGiB: 40}, tags: [class]}"
Pools:
- {Name: md-0}
- {Name: md-1, Overrides: {diskless: "false", size: large}}
--- # v1beta2 cloud-init: infrastructure
bastion:
  address: null
--- # v1beta2 cloud-init: control-plane
kubeadmConfigSpec:
  ntp:
    enabled: true
    servers:
    - time.example.com
--- # v1beta2 cloud-init: control-plane-machine
disk:
  sizeGiB: 40
owners:
  digest: df0877c1
  each:
  - _lph_/B
  - m_d/C
  - z_t_/A
  encoded: ZGVmYXVsdC0z
  numbers:
  - 0
  - 1
  - 2
  recent: true
  sorted: alpha,mid,zeta
size: from-the-patch
tags:
- time.example.com
- class
- test
--- # v1beta2 cloud-init: md-0
ntp:
  enabled: true
  servers:
  - time.example.com
--- # v1beta2 cloud-init: md-0-machine
owners:
  digest: df0877c1
  each:
  - _lph_/B
  - m_d/C
  - z_t_/A
  encoded: ZGVmYXVsdC0z
  numbers:
  - 0
  - 1
  - 2
  recent: true
  sorted: alpha,mid,zeta
size: from-the-patch
tags:
- time.example.com
- class
- test
--- # v1beta2 cloud-init: md-1
ntp:
  enabled: true
  servers:
  - time.example.com
--- # v1beta2 cloud-init: md-1-machine
disk:
  sizeGiB: 40
owners:
  digest: df0877c1
  each:
  - _lph_/B
  - m_d/C
  - z_t_/A
  encoded: ZGVmYXVsdC0z
  numbers:
  - 0
  - 1
  - 2
  recent: true
  sorted: alpha,mid,zeta
size: large
tags:
- time.example.com
- class
- test
