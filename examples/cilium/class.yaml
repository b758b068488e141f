# The class of README.md. The Demo* kinds stand in for your infrastructure provider.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: cilium
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: DemoClusterTemplate
      name: cilium
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlaneTemplate
      name: cilium
    machineInfrastructure:
      templateRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: DemoMachineTemplate
        name: cilium
  workers:
    machineDeployments:
    - class: worker
      bootstrap:
        templateRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
          kind: KubeadmConfigTemplate
          name: cilium
      infrastructure:
        templateRef:
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
          kind: DemoMachineTemplate
          name: cilium
  patches:
  - name: capivara
    external:
      discoverVariablesExtension: discover-variables.capivara
      generatePatchesExtension: generate-patches.capivara
      settings: {variables: "default,kubeProxy,kubeVIP"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DemoClusterTemplate
metadata:
  name: cilium
spec:
  template:
    spec:
      region: demo
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DemoMachineTemplate
metadata:
  name: cilium
spec:
  template:
    spec:
      size: medium
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: cilium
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
  name: cilium
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          name: "{{ local_hostname }}"
