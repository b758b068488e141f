# For classes of Cluster API Provider OpenStack.
# The class keeps identityRef, or leaves it to the built-in variable openstack. The bastion is not offered, because its
# machine has an identityRef of its own.
apiVersion: capivara.dev/v1alpha1
kind: VariablePack
metadata:
  name: openstack-v1
spec:
  targets:
  - {name: cluster, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: OpenStackClusterTemplate}
  - {name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: OpenStackMachineTemplate}

  variables:
  # Machines
  - name: flavor
    description: The name of the machines' flavor.
    schema: {type: string, minLength: 1}
    # The provider takes an id or a filter, and never both. So this replaces the whole of the class's flavor.
    sets: [machines.flavor]
    value: "{'filter': {'name': self}}"
  - {name: image, sets: [machines.image]}
  - {name: sshKeyName, sets: [machines.sshKeyName]}
  - {name: serverGroup, sets: [machines.serverGroup]}
  - {name: controlPlaneAvailabilityZones, sets: [cluster.controlPlaneAvailabilityZones]}

  # Disks
  - name: rootVolume
    sets: [machines.rootVolume]
    fields: [sizeGiB, type, availabilityZone]
    schema: {required: [sizeGiB]}
  - {name: additionalBlockDevices, sets: [machines.additionalBlockDevices], append: true}

  # Network. The provider creates one from managedSubnets, or else uses network and subnets.
  - {name: managedSubnets, sets: [cluster.managedSubnets]}
  - {name: networkMTU, sets: [cluster.managedNetwork.mtu]}
  - {name: network, sets: [cluster.network]}
  - {name: subnets, sets: [cluster.subnets]}
  - {name: externalNetwork, sets: [cluster.externalNetwork]}
  - name: apiServerLoadBalancer
    sets: [cluster.apiServer.managedLoadBalancer]
    fields: [enabled, provider, flavor, allowedCIDRs]
  - {name: apiServerFloatingIP, sets: [cluster.apiServer.floatingIP]}
  - {name: securityGroups, sets: [machines.securityGroups], append: true}

  # The provider also puts the cluster's tags on its machines.
  - {name: tags, sets: [cluster.tags], append: true}
