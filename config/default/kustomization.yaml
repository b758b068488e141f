apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# Every file spells out its names and namespace: the ExtensionConfig and the Certificate refer to them in fields
# that Kustomize would not rewrite.
resources:
- namespace.yaml
- ../crd
- ../rbac
- ../certmanager
- ../manager
- ../extension
labels:
- pairs:
    app.kubernetes.io/name: capivara
