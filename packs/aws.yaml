# For classes of Cluster API Provider AWS whose machines are EC2 instances.
# The class keeps identityRef and iamInstanceProfile, so a Cluster cannot choose whose rights it gets.
apiVersion: capivara.dev/v1alpha1
kind: VariablePack
metadata:
  name: aws-v1
spec:
  targets:
  - {name: cluster, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSClusterTemplate}
  - {name: machines, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachineTemplate}
  - {name: workers, apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachineTemplate, role: Workers}

  variables:
  - {name: region, sets: [cluster.region]}

  # Machines
  - {name: instanceType, sets: [machines.instanceType]}
  - {name: ami, sets: [machines.ami]}
  - {name: imageLookupBaseOS, sets: [machines.imageLookupBaseOS]}
  - {name: sshKeyName, sets: [machines.sshKeyName, cluster.sshKeyName]}
  - name: spotMarketOptions
    description: Runs the workers on Spot instances. The value {} sets no maximum price.
    sets: [workers.spotMarketOptions]

  # Disks
  - name: rootVolume
    description: The root volume, with its size in GiB. The class decides how it is encrypted.
    sets: [machines.rootVolume]
    fields: [size, type, iops, throughput]
    schema: {required: [size]}
  - name: nonRootVolumes
    description: More volumes, after those of the class.
    sets: [machines.nonRootVolumes]
    append: true
    # The provider's schema would also let a Cluster name a KMS key.
    schema:
      type: array
      items:
        type: object
        required: [deviceName, size]
        properties:
          deviceName: {type: string, description: "The device's name, such as /dev/sdb."}
          size: {type: integer, minimum: 8, description: The size in GiB.}
          type: {type: string, description: "The EBS volume type, such as gp3."}
          iops: {type: integer, description: The provisioned I/O operations per second.}
          throughput: {type: integer, description: The provisioned throughput in MiB/s.}
          encrypted: {type: boolean, description: Encrypts the volume with the account's default key.}

  # Network
  - name: vpc
    description: The id of an existing VPC, or the addresses and the number of zones of a new one.
    sets: [cluster.network.vpc]
    fields: [id, cidrBlock, availabilityZoneUsageLimit]
  - {name: subnets, sets: [cluster.network.subnets]}
  - name: controlPlaneLoadBalancer
    sets: [cluster.controlPlaneLoadBalancer]
    fields: [scheme, loadBalancerType, crossZoneLoadBalancing]
  - {name: bastion, sets: [cluster.bastion], fields: [enabled, instanceType, allowedCIDRBlocks]}
  - {name: subnet, sets: [machines.subnet]}
  - {name: additionalSecurityGroups, sets: [machines.additionalSecurityGroups], append: true}

  # The provider also puts the cluster's tags on its machines.
  - {name: additionalTags, sets: [cluster.additionalTags], fields: ["*"]}
