apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: capivara
  namespace: capivara-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: capivara
