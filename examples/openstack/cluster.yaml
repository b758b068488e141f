apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: payments
spec:
  clusterNetwork:
    pods:
      cidrBlocks: [192.168.0.0/16]
  topology:
    classRef:
      name: openstack
    version: v1.34.1
    controlPlane:
      replicas: 1
    workers:
      machineDeployments:
      - {name: md-0, class: worker, replicas: 2}
    variables:
    - name: openstack
      value:
        credentials: {secretName: openstack}
        cloudConfig:
          loadBalancer: {provider: ovn, createMonitor: true}
          sections:
            BlockStorage: {ignore-volume-az: "true"}
