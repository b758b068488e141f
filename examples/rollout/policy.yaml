apiVersion: capivara.dev/v1alpha1
kind: RolloutPolicy
metadata:
  name: fleet
spec:
  waves:
  - name: canary
    clusterSelector: {matchLabels: {env: dev}}
  - name: production
    clusterSelector: {matchLabels: {env: prod}}
    maxConcurrent: 2
  deadline: 20s # A simulated machine boots at once. The default is 2h.
