pack: openstack
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kindPrefix: OpenStack
class:
  cluster: {identityRef: {name: fleet, cloudName: openstack}, tags: [fleet]}
  machines: {flavor: {id: "1"}, image: {filter: {name: ubuntu}}, securityGroups: [{filter: {name: nodes}}]}
accepted:
- {name: flavor, value: m1.large, machines: {flavor: {id: null, filter: {name: m1.large}}}}
- {name: image, value: {imageRef: {name: flatcar}}, machines: {image: {filter: null, imageRef: {name: flatcar}}}}
- {name: sshKeyName, value: ops, machines: {sshKeyName: ops}}
- {name: serverGroup, value: &group {filter: {name: apart}}, machines: {serverGroup: *group}}
- {name: controlPlaneAvailabilityZones, value: [a, b], cluster: {controlPlaneAvailabilityZones: [a, b]}}
- {name: rootVolume, value: &root {sizeGiB: 50, type: ssd, availabilityZone: {name: a}}, machines: {rootVolume: *root}}
- {name: additionalBlockDevices, value: &disks [{name: etcd, sizeGiB: 10, storage: {type: Volume}}], machines: {additionalBlockDevices: *disks}}
- {name: managedSubnets, value: &managed [{cidr: 10.1.0.0/24, dnsNameservers: [192.0.2.53]}], cluster: {managedSubnets: *managed}}
- {name: networkMTU, value: 1400, cluster: {managedNetwork: {mtu: 1400}}}
- {name: network, value: &network {filter: {name: shop}}, cluster: {network: *network}}
- {name: subnets, value: &subnets [{filter: {name: nodes}}], cluster: {subnets: *subnets}}
- {name: externalNetwork, value: &external {filter: {name: public}}, cluster: {externalNetwork: *external}}
- name: apiServerLoadBalancer
  value: &balancer {enabled: true, provider: amphora, flavor: small, allowedCIDRs: [192.0.2.0/24]}
  cluster: {apiServer: {managedLoadBalancer: *balancer}}
- {name: apiServerFloatingIP, value: 192.0.2.10, cluster: {apiServer: {floatingIP: 192.0.2.10}}}
- {name: securityGroups, value: [{filter: {name: web}}], machines: {securityGroups: [{filter: {name: nodes}}, {filter: {name: web}}]}}
- {name: tags, value: [shop, fleet], cluster: {tags: [fleet, shop]}}
# The built-in variable sets its field of the same template.
- {name: openstack, value: {credentials: {secretName: shop}}, cluster: {identityRef: {name: shop}}}
refused:
- {name: rootVolume, value: {sizeGiB: 0}, message: greater than or equal to 1}
- {name: rootVolume, value: {sizeGiB: 50, availabilityZone: {from: Name}}, message: name is required}
- {name: image, value: {imageRef: {name: flatcar}, filter: {name: ubuntu}}, message: at most 1}
