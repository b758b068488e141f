pack: vsphere
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kindPrefix: VSphere
class:
  cluster: {server: vcenter.example.com, identityRef: {kind: VSphereClusterIdentity, name: fleet}}
  machines:
    template: ubuntu
    tagIDs: ["urn:fleet"]
    network: {devices: [{networkName: nodes, deviceName: eth0}, {networkName: storage}]}
accepted:
- {name: datacenter, value: dc1, machines: {datacenter: dc1}}
- {name: resourcePool, value: shop, machines: {resourcePool: shop}}
- {name: folder, value: kubernetes, machines: {folder: kubernetes}}
- {name: template, value: flatcar, machines: {template: flatcar}}
- {name: cloneMode, value: fullClone, machines: {cloneMode: fullClone}}
- {name: numCPUs, value: 8, machines: {numCPUs: 8}}
- {name: memoryMiB, value: 16384, machines: {memoryMiB: 16384}}
- {name: datastore, value: fast, machines: {datastore: fast}}
- {name: storagePolicyName, value: gold, machines: {storagePolicyName: gold}}
- {name: diskGiB, value: 100, machines: {diskGiB: 100}}
- {name: dataDisks, value: &disks [{name: data, sizeGiB: 50, provisioningMode: Thin}], machines: {dataDisks: *disks}}
- {name: controlPlaneEndpoint, value: &endpoint {host: 192.0.2.10, port: 6443}, cluster: {controlPlaneEndpoint: *endpoint}}
- name: networkDevice
  value: &device
    networkName: shop
    dhcp4: false
    dhcp6: true
    addressesFromPools: [{apiGroup: ipam.cluster.x-k8s.io, kind: InClusterIPPool, name: shop}]
    nameservers: [192.0.2.53]
    searchDomains: [example.com]
    mtu: 9000
  machines: {network: {devices: [{<<: *device, deviceName: eth0}, {networkName: storage}]}}
- {name: tagIDs, value: ["urn:shop"], machines: {tagIDs: ["urn:fleet", "urn:shop"]}}
refused:
- {name: numCPUs, value: 1, message: greater than or equal to 2}
- {name: controlPlaneEndpoint, value: {host: 192.0.2.10, port: 70000}, message: less than or equal to 65535}
