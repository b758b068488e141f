apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: canary
  labels: {env: dev}
spec:
  topology:
    classRef: {name: fleet}
    version: v1.34.1
    controlPlane: {replicas: 1}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: prod-1
  labels: {env: prod}
spec:
  topology:
    classRef: {name: fleet}
    version: v1.34.1
    controlPlane: {replicas: 1}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: prod-2
  labels: {env: prod}
spec:
  topology:
    classRef: {name: fleet}
    version: v1.34.1
    controlPlane: {replicas: 1}
