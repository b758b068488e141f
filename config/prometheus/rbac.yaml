# Lets Capivara ask the API server who a caller is and what it may do.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capivara-system-metrics-auth
rules:
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capivara-system-metrics-auth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capivara-system-metrics-auth
subjects:
- kind: ServiceAccount
  name: capivara
  namespace: capivara-system
---
# Bind this to Prometheus's ServiceAccount.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capivara-system-metrics-reader
rules:
- nonResourceURLs: [/metrics]
  verbs: [get]
