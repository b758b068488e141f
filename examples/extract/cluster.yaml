apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: shop
spec:
  topology:
    classRef:
      name: acme
    version: v1.34.1
    variables:
    - {name: size, value: medium}
    - {name: image, value: ubuntu}
    - {name: timeServers, value: [time.example.com]}
    controlPlane:
      replicas: 1
    workers:
      machineDeployments:
      - name: md-0
        class: worker
        replicas: 2
        variables:
          overrides:
          - {name: size, value: large}
