apiVersion: v1
kind: ServiceAccount
metadata:
  name: capivara
  namespace: capivara-system
