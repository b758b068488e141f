apiVersion: runtime.cluster.x-k8s.io/v1beta2
kind: ExtensionConfig
metadata:
  name: capivara
  annotations:
    runtime.cluster.x-k8s.io/inject-ca-from-secret: capivara-system/capivara-serving-cert
spec:
  clientConfig:
    service:
      name: capivara
      namespace: capivara-system
      port: 443
