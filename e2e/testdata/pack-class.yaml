# A class with no variable and no patch of its own. The test installs OpenStack's CRD under the group real.cluster.x-k8s.io,
# because other tests have a stand-in under the usual one. It replaces NAME with that of its pack and ExtensionConfig.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DemoClusterTemplate
metadata: {name: small}
spec: {template: {spec: {zone: a}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DemoMachinePoolTemplate
metadata: {name: small}
spec: {template: {spec: {zone: a}}}
---
apiVersion: real.cluster.x-k8s.io/v1beta2
kind: OpenStackMachineTemplate
metadata: {name: small}
spec:
  template:
    spec:
      flavor: {filter: {name: tiny}}
      image: {filter: {name: ubuntu}}
      rootVolume: {sizeGiB: 10, type: ssd}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: small}
spec: {template: {spec: {kubeadmConfigSpec: {preKubeadmCommands: [echo control plane]}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: small}
spec: {template: {spec: {postKubeadmCommands: [echo class]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: small}
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoClusterTemplate, name: small}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: small}
    machineInfrastructure:
      templateRef: {apiVersion: real.cluster.x-k8s.io/v1beta2, kind: OpenStackMachineTemplate, name: small}
  workers:
    machineDeployments:
    - class: worker
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: small}
      infrastructure:
        templateRef: {apiVersion: real.cluster.x-k8s.io/v1beta2, kind: OpenStackMachineTemplate, name: small}
    machinePools:
    - class: worker
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: small}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachinePoolTemplate, name: small}
  patches:
  - name: capivara
    external:
      discoverVariablesExtension: discover-variables.NAME
      generatePatchesExtension: generate-patches.NAME
      # With one setting, Cluster API always finds an earlier answer in its cache.
      settings: {packs: NAME, variables: none}
