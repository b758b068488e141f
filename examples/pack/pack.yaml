apiVersion: capivara.dev/v1alpha1
kind: VariablePack
metadata:
  name: acme-v1
spec:
  targets:
  - {name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AcmeMachineTemplate}
  variables:
  - {name: size, sets: [machines.size]}
  - {name: diskGiB, sets: [machines.disk.sizeGiB]}
