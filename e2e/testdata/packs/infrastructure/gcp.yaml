pack: gcp
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kindPrefix: GCP
class:
  cluster: {project: fleet, region: europe-west1, additionalLabels: {owner: platform}, network: {hostProject: networks}}
  machines: {instanceType: e2-medium, additionalNetworkTags: [nodes]}
accepted:
- {name: region, value: europe-west4, cluster: {region: europe-west4}}
- {name: failureDomains, value: [europe-west4-a], cluster: {failureDomains: [europe-west4-a]}}
- {name: instanceType, value: n2-standard-4, machines: {instanceType: n2-standard-4}}
- {name: image, value: &image projects/fleet/global/images/ubuntu, machines: {image: *image}}
- {name: imageFamily, value: &family projects/fleet/global/images/family/ubuntu, machines: {imageFamily: *family}}
- {name: provisioningModel, value: Spot, workerMachines: {provisioningModel: Spot}}
- {name: rootDeviceSize, value: 100, machines: {rootDeviceSize: 100}}
- {name: rootDeviceType, value: pd-ssd, machines: {rootDeviceType: pd-ssd}}
- name: additionalDisks
  value: &disks [{deviceType: local-ssd, size: 375}, {deviceType: local-ssd, size: 375}]
  machines: {additionalDisks: *disks}
- name: network
  value: &network {name: shop, autoCreateSubnetworks: false, mtu: 8896, subnets: [{name: nodes, cidrBlock: 10.1.0.0/24, region: europe-west4}]}
  cluster: {network: *network}
- {name: loadBalancerType, value: Internal, cluster: {loadBalancer: {loadBalancerType: Internal}}}
- {name: subnet, value: nodes, machines: {subnet: nodes}}
- {name: publicIP, value: false, machines: {publicIP: false}}
- {name: additionalNetworkTags, value: [web], machines: {additionalNetworkTags: [nodes, web]}}
- {name: additionalLabels, value: {team: shop}, cluster: {additionalLabels: {team: shop}}}
refused:
- {name: network, value: {mtu: 9000}, message: less than or equal to 8896}
- {name: provisioningModel, value: Preemptible, message: Standard}
- {name: additionalDisks, value: [{size: 10, encryptionKey: {keyType: Supplied}}], message: encryptionKey}
