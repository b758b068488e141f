# The class of README.md. The Demo* kinds stand in for your infrastructure provider.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: etcd-disk
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: DemoClusterTemplate
      name: etcd-disk
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlaneTemplate
      name: etcd-disk
    machineInfrastructure:
      templateRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: DemoMachineTemplate
        name: etcd-disk
  workers:
    machineDeployments:
    - class: worker
      bootstrap:
        templateRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
          kind: KubeadmConfigTemplate
          name: etcd-disk
      infrastructure:
        templateRef:
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
          kind: DemoMachineTemplate
          name: etcd-disk
  patches:
  - name: capivara
    external:
      discoverVariablesExtension: discover-variables.capivara
      generatePatchesExtension: generate-patches.capivara
      settings: {packs: etcd-disk-v1}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DemoClusterTemplate
metadata:
  name: etcd-disk
spec:
  template:
    spec:
      region: demo
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DemoMachineTemplate
metadata:
  name: etcd-disk
spec:
  template:
    spec:
      size: medium
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: etcd-disk
spec:
  template:
    spec:
      kubeadmConfigSpec:
        initConfiguration:
          nodeRegistration:
            name: "{{ local_hostname }}"
        joinConfiguration:
          nodeRegistration:
            name: "{{ local_hostname }}"
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: etcd-disk
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          name: "{{ local_hostname }}"
