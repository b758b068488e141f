pack: aws
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kindPrefix: AWS
class:
  cluster: {additionalTags: {owner: platform}, identityRef: {kind: AWSClusterRoleIdentity, name: fleet}}
  machines:
    instanceType: t3.large
    iamInstanceProfile: nodes
    rootVolume: {size: 20, encrypted: true}
    nonRootVolumes: [{deviceName: /dev/sdb, size: 10}]
    additionalSecurityGroups: [{id: sg-1}]
accepted:
- {name: region, value: eu-west-1, cluster: {region: eu-west-1}}
- {name: instanceType, value: m7i.large, machines: {instanceType: m7i.large}}
- {name: ami, value: {id: ami-1}, machines: {ami: {id: ami-1}}}
- {name: imageLookupBaseOS, value: ubuntu-24.04, machines: {imageLookupBaseOS: ubuntu-24.04}}
- {name: sshKeyName, value: "", cluster: {sshKeyName: ""}, machines: {sshKeyName: ""}}
- {name: spotMarketOptions, value: {}, workerMachines: {spotMarketOptions: {}}}
- {name: rootVolume, value: &root {size: 80, type: gp3, iops: 3000, throughput: 125}, machines: {rootVolume: *root}}
- name: nonRootVolumes
  value: [&volume {deviceName: /dev/sdc, size: 100, type: gp3, iops: 3000, throughput: 125, encrypted: true}]
  machines: {nonRootVolumes: [{deviceName: /dev/sdb, size: 10}, *volume]}
- {name: vpc, value: &vpc {id: vpc-1, cidrBlock: 10.1.0.0/16, availabilityZoneUsageLimit: 2}, cluster: {network: {vpc: *vpc}}}
- {name: subnets, value: &subnets [{id: subnet-1}, {id: subnet-2}], cluster: {network: {subnets: *subnets}}}
- name: controlPlaneLoadBalancer
  value: &balancer {scheme: internal, loadBalancerType: nlb, crossZoneLoadBalancing: true}
  cluster: {controlPlaneLoadBalancer: *balancer}
- {name: bastion, value: &bastion {enabled: true, instanceType: t3.micro, allowedCIDRBlocks: [192.0.2.0/24]}, cluster: {bastion: *bastion}}
- {name: subnet, value: {id: subnet-1}, machines: {subnet: {id: subnet-1}}}
- {name: additionalSecurityGroups, value: [{id: sg-2}], machines: {additionalSecurityGroups: [{id: sg-1}, {id: sg-2}]}}
- {name: additionalTags, value: {example.com/team: shop}, cluster: {additionalTags: {example.com/team: shop}}}
refused:
- {name: rootVolume, value: {size: 7}, message: greater than or equal to 8}
- {name: rootVolume, value: {type: gp3}, message: "size: Required value"}
- {name: controlPlaneLoadBalancer, value: {scheme: private}, message: internet-facing}
- {name: nonRootVolumes, value: [{deviceName: /dev/sdc, size: 10, encryptionKey: alias/other}], message: encryptionKey}
