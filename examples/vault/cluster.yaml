apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: builds
spec:
  topology:
    classRef:
      name: quickstart # or any class that names Capivara
    version: v1.34.1
    controlPlane:
      replicas: 1
    variables:
    - name: workloadSecrets
      value:
      - secretName: image-credentials
        target: {namespace: builds, name: image-credentials}
        keys: [token] # leaves out _raw, in which the operator repeats the whole Vault secret
      - secretName: addon-manifests
        format: Manifests
