apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: prod
  labels: {env: prod}
spec:
  topology:
    classRef: {name: shop}
    version: v1.34.1
    controlPlane: {replicas: 1}
    workers:
      machineDeployments:
      - {class: worker, name: md-0, replicas: 2}
      - {class: worker, name: md-1, replicas: 4}
      machinePools:
      - {class: pooled, name: mp-0, replicas: 5}
    variables:
    - name: ntp
      value: {servers: [time.example.com]}
    - name: controlPlaneImages
      value: {coreDNS: {tag: v1.12.1}}
    # More variables.
