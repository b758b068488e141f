pack: azure
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kindPrefix: Azure
class:
  cluster: {location: westeurope, additionalTags: {owner: platform}, identityRef: {kind: AzureClusterIdentity, name: fleet}}
  machines:
    vmSize: Standard_D2s_v5
    osDisk: {osType: Linux, diskSizeGB: 30, managedDisk: {diskEncryptionSet: {id: fleet}}}
    dataDisks: [{nameSuffix: etcd, diskSizeGB: 256, lun: 0}]
accepted:
- {name: location, value: northeurope, cluster: {location: northeurope}}
- {name: resourceGroup, value: shop, cluster: {resourceGroup: shop}}
- {name: vmSize, value: Standard_D4s_v5, machines: {vmSize: Standard_D4s_v5}}
- {name: image, value: &image {computeGallery: {gallery: images, name: ubuntu, version: 1.34.1}}, machines: {image: *image}}
- {name: sshPublicKey, value: c3NoLXJzYQ==, machines: {sshPublicKey: c3NoLXJzYQ==}}
- {name: spotVMOptions, value: &spot {evictionPolicy: Delete, maxPrice: "0.04"}, workerMachines: {spotVMOptions: *spot}}
- name: osDisk
  value: &os {diskSizeGB: 128, cachingType: ReadOnly, diffDiskSettings: {option: Local}, managedDisk: {storageAccountType: Standard_LRS}}
  machines: {osDisk: *os}
- name: dataDisks
  value: [&disk {nameSuffix: data, diskSizeGB: 64, lun: 1, cachingType: None, managedDisk: {storageAccountType: Premium_LRS}}]
  machines: {dataDisks: [{nameSuffix: etcd, diskSizeGB: 256, lun: 0}, *disk]}
- {name: vnet, value: &vnet {name: shop, resourceGroup: networks, cidrBlocks: [10.1.0.0/16]}, cluster: {networkSpec: {vnet: *vnet}}}
- {name: subnets, value: &subnets [{name: nodes, role: cluster, cidrBlocks: [10.1.0.0/24]}], cluster: {networkSpec: {subnets: *subnets}}}
- {name: apiServerLB, value: &balancer {type: Internal, idleTimeoutInMinutes: 10}, cluster: {networkSpec: {apiServerLB: *balancer}}}
- {name: networkInterfaces, value: &interfaces [{subnetName: nodes, acceleratedNetworking: true}], machines: {networkInterfaces: *interfaces}}
- {name: additionalTags, value: {team: shop}, cluster: {additionalTags: {team: shop}}}
refused:
- {name: osDisk, value: {cachingType: Always}, message: ReadWrite}
- {name: image, value: {marketplace: {offer: capi, publisher: cncf, version: latest}}, message: "sku: Required value"}
- {name: dataDisks, value: [{nameSuffix: data, diskSizeGB: 64, managedDisk: {diskEncryptionSet: {id: other}}}], message: diskEncryptionSet}
