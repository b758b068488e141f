# External Secrets writes the Secret addon-manifests, whose one value is a manifest.
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  name: addon-manifests
spec:
  refreshInterval: 1m
  secretStoreRef: {kind: SecretStore, name: vault}
  target:
    name: addon-manifests
    template:
      metadata:
        labels:
          capivara.dev/deliver: "true"
      data:
        backup.yaml: |
          apiVersion: v1
          kind: Secret
          metadata: {namespace: kube-system, name: backup-key}
          data:
            key: {{ .key | b64enc }}
  data:
  - secretKey: key
    remoteRef: {key: clusters/backup, property: key}
