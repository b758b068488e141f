apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: dev
  labels: {env: dev}
spec:
  topology:
    classRef: {name: staged}
    version: v1.34.1
    controlPlane: {replicas: 1}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: prod
  labels: {env: prod}
spec:
  topology:
    classRef: {name: staged}
    version: v1.34.1
    controlPlane: {replicas: 1}
