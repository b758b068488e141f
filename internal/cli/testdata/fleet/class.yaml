apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: shop
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoClusterTemplate, name: shop}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: shop-control-plane}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, name: shop-control-plane}
  workers:
    machineDeployments:
    - class: worker
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: shop-worker}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachineTemplate, name: shop-worker}
      healthCheck:
        checks: {nodeStartupTimeoutSeconds: 900}
    machinePools:
    - class: pooled
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: shop-pooled}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DemoMachinePoolTemplate, name: shop-pooled}
  variables:
  - name: size
    required: false
    schema:
      openAPIV3Schema: {type: string, enum: [small, large], default: small}
  patches:
  - name: size
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: DemoMachineTemplate
        matchResources:
          controlPlane: true
          machineDeploymentClass: {names: [worker]}
      jsonPatches:
      - {op: add, path: /spec/template/spec/size, valueFrom: {variable: size}}
  # More patches.
  - name: capivara
    external:
      discoverVariablesExtension: discover-variables.capivara
      generatePatchesExtension: generate-patches.capivara
      # Settings.
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DemoClusterTemplate
metadata:
  name: shop
spec:
  template:
    spec: {region: north}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: shop-control-plane
spec:
  template:
    spec:
      kubeadmConfigSpec:
        preKubeadmCommands: [echo control plane]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DemoMachineTemplate
metadata:
  name: shop-control-plane
spec:
  template:
    spec: {image: control-plane-1}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: shop-worker
spec:
  template:
    spec:
      preKubeadmCommands: [echo worker]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DemoMachineTemplate
metadata:
  name: shop-worker
spec:
  template:
    spec: {image: worker-1, disks: [{gigabytes: 40, encrypted: true}]}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: shop-pooled
spec:
  template:
    spec:
      preKubeadmCommands: [echo pooled]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DemoMachinePoolTemplate
metadata:
  name: shop-pooled
spec:
  template:
    spec: {image: pooled-1}
