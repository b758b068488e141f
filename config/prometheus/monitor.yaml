apiVersion: v1
kind: Service
metadata:
  name: capivara-metrics
  namespace: capivara-system
  labels:
    app.kubernetes.io/name: capivara
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: capivara
  ports:
  - name: metrics
    port: 8443
    targetPort: metrics
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: capivara
  namespace: capivara-system
spec:
  # Gives job="capivara", which the alerts and the dashboard select.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: capivara
      app.kubernetes.io/component: metrics
  endpoints:
  - port: metrics
    scheme: https
    bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    tlsConfig:
      serverName: capivara.capivara-system.svc
      ca:
        secret:
          name: capivara-serving-cert
          key: ca.crt
