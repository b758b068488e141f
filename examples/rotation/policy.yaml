apiVersion: capivara.dev/v1alpha1
kind: RolloutPolicy
metadata:
  name: staged
spec:
  waves:
  - {name: dev, clusterSelector: {matchLabels: {env: dev}}}
  - {name: prod, clusterSelector: {matchLabels: {env: prod}}, approval: Manual}
