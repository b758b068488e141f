apiVersion: capivara.dev/v1alpha1
kind: VariablePack
metadata:
  name: credentials-v3
spec:
  values:
  - name: current
    set:
      users: [{name: ops, sshAuthorizedKeys: ["ssh-ed25519 AAAAOLD", "ssh-ed25519 AAAANEW"]}]
      trustedCAs: [{name: company, pemFrom: {name: ca-old-new, key: ca.crt}}]
      registries: {pullSecretName: pull-new}
    compute:
      encryptionAtRest.configFrom: "{'name': builtin.cluster.name + '-keys-new-old', 'key': 'config.yaml'}"
