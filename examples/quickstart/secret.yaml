apiVersion: v1
kind: Secret
metadata:
  name: image-credentials
  labels:
    capivara.dev/deliver: "true" # Without this label, no Cluster can have the Secret delivered.
stringData:
  token: not-a-real-token
