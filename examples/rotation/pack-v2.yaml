---
apiVersion: capivara.dev/v1alpha1
kind: VariablePack
metadata:
  name: credentials-v2
spec:
  values:
  - name: current
    set:
      users: [{name: ops, sshAuthorizedKeys: ["ssh-ed25519 AAAAOLD"]}]
      trustedCAs: [{name: company, pemFrom: {name: ca-old, key: ca.crt}}]
      registries: {pullSecretName: pull-old}
    compute:
      encryptionAtRest.configFrom: "{'name': builtin.cluster.name + '-keys-old', 'key': 'config.yaml'}"
  - name: add
    clusterSelector: {matchExpressions: [{key: rotation, operator: In, values: [add, switch, remove]}]}
    set:
      users: [{name: ops, sshAuthorizedKeys: ["ssh-ed25519 AAAAOLD", "ssh-ed25519 AAAANEW"]}]
      trustedCAs: [{name: company, pemFrom: {name: ca-old-new, key: ca.crt}}]
      registries: {pullSecretName: pull-new}
    compute:
      encryptionAtRest.configFrom: "{'name': builtin.cluster.name + '-keys-old-new', 'key': 'config.yaml'}"
  - name: switch
    clusterSelector: {matchExpressions: [{key: rotation, operator: In, values: [switch, remove]}]}
    compute:
      encryptionAtRest.configFrom: "{'name': builtin.cluster.name + '-keys-new-old', 'key': 'config.yaml'}"
  - name: remove
    clusterSelector: {matchExpressions: [{key: rotation, operator: In, values: [remove]}]}
    set:
      users: [{name: ops, sshAuthorizedKeys: ["ssh-ed25519 AAAANEW"]}]
      trustedCAs: [{name: company, pemFrom: {name: ca-new, key: ca.crt}}]
    compute:
      encryptionAtRest.configFrom: "{'name': builtin.cluster.name + '-keys-new', 'key': 'config.yaml'}"
