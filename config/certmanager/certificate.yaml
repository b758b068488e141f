# Cluster API trusts a new ca.crt at once, while the kubelet takes a minute to hand a new certificate to the pods.
# A self-signed serving certificate would fail every call in between, so it is signed by a CA that lasts longer.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: capivara-self-signed
  namespace: capivara-system
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: capivara-ca
  namespace: capivara-system
spec:
  issuerRef:
    kind: Issuer
    name: capivara-self-signed
  secretName: capivara-ca
  isCA: true
  commonName: capivara-ca
  duration: 87600h
  privateKey:
    algorithm: ECDSA
    # The key is kept, so certificates that the old CA signed are still valid under the renewed one.
    rotationPolicy: Never
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: capivara-ca
  namespace: capivara-system
spec:
  ca:
    secretName: capivara-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: capivara-serving-cert
  namespace: capivara-system
spec:
  issuerRef:
    kind: Issuer
    name: capivara-ca
  secretName: capivara-serving-cert
  dnsNames:
  - capivara.capivara-system.svc
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Always
