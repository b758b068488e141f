# A small class for the OpenStack provider. Set the flavor and the image to ones that your cloud has.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: openstack
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OpenStackClusterTemplate, name: openstack}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: openstack}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OpenStackMachineTemplate, name: openstack}
  workers:
    machineDeployments:
    - class: worker
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: openstack}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OpenStackMachineTemplate, name: openstack}
  patches:
  - name: capivara
    external:
      discoverVariablesExtension: discover-variables.capivara
      generatePatchesExtension: generate-patches.capivara
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackClusterTemplate
metadata:
  name: openstack
spec:
  template:
    spec:
      # The provider requires a value here. Each Cluster's openstack.credentials replaces it.
      identityRef: {name: unset, cloudName: unset}
      apiServerLoadBalancer: {enabled: true}
      managedSecurityGroups: {allowAllInClusterTraffic: true}
      managedSubnets:
      - cidr: 10.6.0.0/24
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  name: openstack
spec:
  template:
    spec:
      flavor: m1.medium
      image:
        filter: {name: ubuntu-2404-kube-v1.34.1}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: openstack
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          controllerManager:
            extraArgs:
            - {name: cloud-provider, value: external}
        initConfiguration:
          nodeRegistration:
            name: "{{ local_hostname }}"
            kubeletExtraArgs:
            - {name: cloud-provider, value: external}
        joinConfiguration:
          nodeRegistration:
            name: "{{ local_hostname }}"
            kubeletExtraArgs:
            - {name: cloud-provider, value: external}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: openstack
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          name: "{{ local_hostname }}"
          kubeletExtraArgs:
          - {name: cloud-provider, value: external}
