# For classes of Cluster API Provider vSphere that talk to vCenter, and not for the Supervisor.
# The class keeps identityRef. It also keeps server and thumbprint, because the provider sends its credentials there.
apiVersion: capivara.dev/v1alpha1
kind: VariablePack
metadata:
  name: vsphere-v1
spec:
  targets:
  - {name: cluster, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: VSphereClusterTemplate}
  - {name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: VSphereMachineTemplate}

  variables:
  # Placement
  - {name: datacenter, sets: [machines.datacenter]}
  - {name: resourcePool, sets: [machines.resourcePool]}
  - {name: folder, sets: [machines.folder]}

  # Machines
  - {name: template, sets: [machines.template]}
  - {name: cloneMode, sets: [machines.cloneMode]}
  - {name: numCPUs, sets: [machines.numCPUs]}
  - {name: memoryMiB, sets: [machines.memoryMiB]}

  # Disks
  - {name: datastore, sets: [machines.datastore]}
  - {name: storagePolicyName, sets: [machines.storagePolicyName]}
  - name: diskGiB
    description: The size of the first disk, in GiB. The provider ignores it for a linked clone, so set cloneMode to fullClone.
    sets: [machines.diskGiB]
  - {name: dataDisks, sets: [machines.dataDisks], append: true}

  # Network
  - name: controlPlaneEndpoint
    description: The address of the API server. The class must make something answer there, such as kube-vip.
    sets: [cluster.controlPlaneEndpoint]
    schema: {required: [host, port]}
  - name: networkDevice
    description: The first network device of each machine.
    sets: ["machines.network.devices[0]"]
    fields: [networkName, dhcp4, dhcp6, addressesFromPools, nameservers, searchDomains, mtu]
    schema: {required: [networkName]}

  # Tags
  - {name: tagIDs, sets: [machines.tagIDs], append: true}
