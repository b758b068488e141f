# The class of the last step of `make demo`. The Simulated* kinds are those of its provider.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: fleet
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: SimulatedClusterTemplate
      name: fleet
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlaneTemplate
      name: fleet
    machineInfrastructure:
      templateRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: SimulatedMachineTemplate
        name: fleet
  patches:
  - name: capivara
    external:
      discoverVariablesExtension: discover-variables.capivara
      generatePatchesExtension: generate-patches.capivara
      settings:
        variables: ntp
        rolloutPolicy: fleet
        values.ntp: "{servers: [time.example.com]}"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: SimulatedClusterTemplate
metadata:
  name: fleet
spec:
  template:
    spec:
      region: demo
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: SimulatedMachineTemplate
metadata:
  name: fleet
spec:
  template:
    spec:
      size: medium
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: fleet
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
