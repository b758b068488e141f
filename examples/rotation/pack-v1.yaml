---
apiVersion: capivara.dev/v1alpha1
kind: VariablePack
metadata:
  name: credentials-v1
spec:
  values:
  - name: current
    set:
      users: [{name: ops, sshAuthorizedKeys: ["ssh-ed25519 AAAAOLD"]}]
      trustedCAs: [{name: company, pemFrom: {name: ca-old, key: ca.crt}}]
      registries: {pullSecretName: pull-old}
    compute:
      encryptionAtRest.configFrom: "{'name': builtin.cluster.name + '-keys-old', 'key': 'config.yaml'}"
