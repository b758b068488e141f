# The class of docs/rotation.md. The Simulated* kinds are those of the provider in `make demo`.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: staged
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: SimulatedClusterTemplate
      name: staged
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlaneTemplate
      name: staged
    machineInfrastructure:
      templateRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: SimulatedMachineTemplate
        name: staged
  patches:
  - name: capivara
    external:
      discoverVariablesExtension: discover-variables.capivara
      generatePatchesExtension: generate-patches.capivara
      settings: {variables: none, rolloutPolicy: staged, packs: credentials-v1}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: SimulatedClusterTemplate
metadata:
  name: staged
spec:
  template:
    spec:
      region: demo
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: SimulatedMachineTemplate
metadata:
  name: staged
spec:
  template:
    spec:
      size: medium
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: staged
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          etcd:
            external: # The simulated machines run no etcd.
              endpoints: ["https://etcd.example.com:2379"]
              caFile: /etc/kubernetes/pki/etcd/ca.crt
              certFile: /etc/kubernetes/pki/apiserver-etcd-client.crt
              keyFile: /etc/kubernetes/pki/apiserver-etcd-client.key
