apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- namespace.yaml
- ../crd
- ../rbac
- ../admission
- ../certmanager
- ../manager
- ../extension
labels:
- pairs:
    app.kubernetes.io/name: capivara

# Kustomize does not know that these fields name the namespace. They need vars, although Kustomize prefers replacements:
# only vars are resolved after the kustomization that includes this one has set its `namespace`.
vars:
- name: CAPIVARA_NAMESPACE
  objref: {apiVersion: v1, kind: Service, name: capivara}
  fieldref: {fieldPath: metadata.namespace}
configurations:
- var_references.yaml
patches:
- target: {kind: Certificate, name: capivara-serving-cert}
  patch: |-
    - {op: replace, path: /spec/dnsNames/0, value: capivara.$(CAPIVARA_NAMESPACE).svc}
- target: {kind: ExtensionConfig, name: capivara}
  patch: |-
    - {op: replace, path: /spec/clientConfig/service/namespace, value: $(CAPIVARA_NAMESPACE)}
    - op: replace
      path: /metadata/annotations/runtime.cluster.x-k8s.io~1inject-ca-from-secret
      value: $(CAPIVARA_NAMESPACE)/capivara-serving-cert
