# For classes of Cluster API Provider Azure whose machines are virtual machines, and not for AKS.
# The class keeps identityRef, subscriptionID and the machines' managed identities, so a Cluster cannot choose whose
# rights it gets.
apiVersion: capivara.dev/v1alpha1
kind: VariablePack
metadata:
  name: azure-v1
spec:
  targets:
  - {name: cluster, apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureClusterTemplate}
  - {name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachineTemplate}
  - {name: workers, apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachineTemplate, role: Workers}

  variables:
  - {name: location, sets: [cluster.location], description: "The Azure region, such as westeurope."}
  - {name: resourceGroup, sets: [cluster.resourceGroup], description: The resource group that holds the cluster.}

  # Machines
  - {name: vmSize, sets: [machines.vmSize], description: "The size of the virtual machines, such as Standard_D4s_v5."}
  - {name: image, sets: [machines.image]}
  - {name: sshPublicKey, sets: [machines.sshPublicKey]}
  - name: spotVMOptions
    description: Runs the workers on Spot virtual machines. The value {} sets no maximum price.
    sets: [workers.spotVMOptions]

  # Disks
  - name: osDisk
    description: The disk of the operating system. The class decides how it is encrypted.
    sets: [machines.osDisk]
    fields: [diskSizeGB, cachingType, diffDiskSettings, managedDisk.storageAccountType]
  - name: dataDisks
    description: More disks, after those of the class.
    sets: [machines.dataDisks]
    append: true
    # The provider's schema would also let a Cluster name a disk encryption set, which has an identity of its own.
    schema:
      type: array
      items:
        type: object
        required: [nameSuffix, diskSizeGB]
        properties:
          nameSuffix: {type: string, description: The end of the disk's name. It follows the name of the machine.}
          diskSizeGB: {type: integer, description: The size in GB.}
          lun: {type: integer, minimum: 0, maximum: 63, description: The logical unit number. No two disks of a machine may share one.}
          cachingType: {type: string, enum: [None, ReadOnly, ReadWrite], description: How the host caches the disk.}
          managedDisk:
            type: object
            properties:
              storageAccountType: {type: string, description: "The type of storage, such as Premium_LRS."}

  # Network
  - name: vnet
    description: The virtual network. The provider creates it if it does not exist.
    sets: [cluster.networkSpec.vnet]
    fields: [name, resourceGroup, cidrBlocks]
    schema: {required: [name]}
  - {name: subnets, sets: [cluster.networkSpec.subnets]}
  - name: apiServerLB
    description: The load balancer of the API server. Its type is Public or Internal.
    sets: [cluster.networkSpec.apiServerLB]
    fields: [type, idleTimeoutInMinutes]
  - {name: networkInterfaces, sets: [machines.networkInterfaces]}

  # The provider also puts the cluster's tags on its machines.
  - {name: additionalTags, sets: [cluster.additionalTags], fields: ["*"]}
