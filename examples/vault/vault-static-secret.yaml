# Vault Secrets Operator writes the Secret image-credentials and stays its only owner.
apiVersion: secrets.hashicorp.com/v1beta1
kind: VaultStaticSecret
metadata:
  name: image-credentials
spec:
  type: kv-v2
  mount: kv
  path: clusters/image-credentials
  refreshAfter: 60s
  destination:
    name: image-credentials
    create: true
    # The operator replaces the Secret's labels on each write, so the label goes here.
    labels:
      capivara.dev/deliver: "true"
