apiVersion: v1
kind: Service
metadata:
  name: capivara
  namespace: capivara-system
spec:
  selector:
    app.kubernetes.io/name: capivara
  ports:
  - name: hooks
    port: 443
    targetPort: hooks
