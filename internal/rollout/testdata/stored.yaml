# What a rollout stores. Every later release must read all of it, so never edit this file.
pack:
  metadata: {name: company-v1}
  spec:
    values: [{name: all, set: {ntp: {servers: [time.example.com]}}}]
revision:
  metadata:
    name: 28a55ef2f2e19b636eca
    finalizers: [capivara.dev/in-use]
  spec:
    settings: {fleetPacks: company-v1, variables: ntp}
    packs: [{name: company-v1, digest: 83ffca402eacda74228c}]
    classVariables: [region]
clusterAnnotations:
  capivara.dev/admit: next
  capivara.dev/rollout: >-
    {"class":"default/class","revision":"28a55ef2f2e19b636eca","targets":{"ControlPlane":"next","MachineDeployment/a":"next","MachinePool/b":"next"},"taking":"next","previous":"28a55ef2f2e19b636eca","active":{"MachinePool/b":{"since":"2027-01-01T10:00:00Z","spec":"1 1","machines":["1x9kq2"],"settledSince":"2027-01-01T10:05:00Z"}},"repairing":true,"replaced":true,"finished":"2026-12-01T10:00:00Z","failure":{"revision":"next","time":"2027-01-01T12:00:00Z","cause":"MachinePool b missed the deadline"},"comparison":{"revision":"later","id":"asked","since":"2027-01-01T13:00:00Z","result":"Refused","refusal":"ntp: is locked","deferred":["users"]}}
controlPlaneAnnotations:
  capivara.dev/settings-revision: next
  capivara.dev/comparison: '{"revision":"later","id":"asked","result":"Same"}'
policy:
  metadata:
    name: fleet
    annotations:
      approval.capivara.dev/production: default/other=next,default/class=next
      capivara.dev/retry: "true"
      capivara.dev/halts: >-
        {"classes":{"default/class":{"cluster":"default/a","revision":"next","time":"2027-01-01T12:00:00Z","cause":"MachinePool b missed the deadline"}},"retried":"2027-01-01T09:00:00Z"}
  spec:
    waves:
    - name: production
      clusterSelector: {matchLabels: {env: prod}}
      maxConcurrent: 10%
      soak: 1h
      approval: Manual
      windows: [{schedule: "0 22 * * MON-THU", duration: 6h, timeZone: Europe/Berlin}]
    maxConcurrentPools: 2
    deadline: 2h
    paused: true
