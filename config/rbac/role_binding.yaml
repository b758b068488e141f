# `clusterctl delete` removes only the cluster-wide objects whose names start with the namespace's.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capivara-system-controllers
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capivara-system-controllers
subjects:
- kind: ServiceAccount
  name: capivara
  namespace: capivara-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capivara-leader-election
  namespace: capivara-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capivara-leader-election
subjects:
- kind: ServiceAccount
  name: capivara
  namespace: capivara-system
