# For classes of Cluster API Provider GCP whose machines are Compute Engine instances, and not for GKE.
# The class keeps credentialsRef, project and serviceAccounts, so a Cluster cannot choose whose rights it gets. It also
# keeps serviceEndpoints, because the provider sends its credentials there.
apiVersion: capivara.dev/v1alpha1
kind: VariablePack
metadata:
  name: gcp-v1
spec:
  targets:
  - {name: cluster, apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: GCPClusterTemplate}
  - {name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: GCPMachineTemplate}
  - {name: workers, apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: GCPMachineTemplate, role: Workers}

  variables:
  - {name: region, sets: [cluster.region]}
  - {name: failureDomains, sets: [cluster.failureDomains]}

  # Machines
  - {name: instanceType, sets: [machines.instanceType]}
  - {name: image, sets: [machines.image]}
  - {name: imageFamily, sets: [machines.imageFamily]}
  - name: provisioningModel
    description: Whether the workers run on Standard or Spot instances.
    sets: [workers.provisioningModel]

  # Disks
  - {name: rootDeviceSize, sets: [machines.rootDeviceSize]}
  - {name: rootDeviceType, sets: [machines.rootDeviceType]}
  - name: additionalDisks
    description: The disks besides the root disk. They replace those of the class.
    # These disks have no names, so append would take one for the class's disk of the same size.
    sets: [machines.additionalDisks]
    # The provider's schema would also take a raw encryption key and a service account.
    schema:
      type: array
      items:
        type: object
        properties:
          deviceType: {type: string, description: "The type of the disk, such as pd-ssd or local-ssd."}
          size: {type: integer, description: The size in GB.}

  # Network
  - {name: network, sets: [cluster.network], fields: [name, autoCreateSubnetworks, subnets, mtu]}
  - {name: loadBalancerType, sets: [cluster.loadBalancer.loadBalancerType]}
  - {name: subnet, sets: [machines.subnet]}
  - {name: publicIP, sets: [machines.publicIP]}
  - {name: additionalNetworkTags, sets: [machines.additionalNetworkTags], append: true}

  # The provider also puts the cluster's labels on its machines.
  - {name: additionalLabels, sets: [cluster.additionalLabels], fields: ["*"]}
