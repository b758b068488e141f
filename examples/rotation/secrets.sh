#!/bin/sh
# Creates the Secrets of docs/rotation.md in the current namespace. Only the encryption keys are real.
set -eu

for name in old old-new new; do
  kubectl create secret generic "ca-$name" --from-literal "ca.crt=The certificates: $name"
done
for name in old new; do
  kubectl create secret docker-registry "pull-$name" --docker-server registry.example.com --docker-username ops --docker-password "$name"
done

# encryption NAME KEYS creates an EncryptionConfiguration that writes with the first of the keys.
encryption() {
  kubectl create secret generic "$1" --from-literal "config.yaml={apiVersion: apiserver.config.k8s.io/v1, kind: EncryptionConfiguration,
    resources: [{resources: [secrets], providers: [{secretbox: {keys: [$2]}}]}]}"
}
for cluster in dev prod; do
  old="{name: old, secret: '$(head -c 32 /dev/urandom | base64)'}"
  new="{name: new, secret: '$(head -c 32 /dev/urandom | base64)'}"
  encryption "$cluster-keys-old" "$old"
  encryption "$cluster-keys-old-new" "$old, $new"
  encryption "$cluster-keys-new-old" "$new, $old"
  encryption "$cluster-keys-new" "$new"
done
