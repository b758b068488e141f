# The kubelet's probes need no rule: a pod's own node can always reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: capivara
  namespace: capivara-system
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: capivara
  policyTypes: [Ingress]
  ingress:
  # The hooks, for Cluster API's core manager.
  - from:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: capi-system
    ports:
    - port: 9443
  # The metrics, where config/prometheus exposes them.
  - from:
    - namespaceSelector:
        matchLabels:
          metrics: enabled
    ports:
    - port: 8443
