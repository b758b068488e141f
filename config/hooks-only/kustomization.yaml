# Runs the hooks without the controllers, so it needs no permissions.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target:
    kind: Deployment
    name: capivara
  patch: |-
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: --controllers=false}
# These variables need the controllers. Admission refuses them if they are not offered.
- target:
    kind: ExtensionConfig
    name: capivara
  patch: |-
    - {op: add, path: /spec/settings, value: {variables: "default,-kubeconfig,-openstack,-workloadSecrets"}}
- target:
    group: rbac.authorization.k8s.io
    name: capivara-system-controllers|capivara-leader-election
  patch: |-
    $patch: delete
    kind: Any
    metadata:
      name: any
# Without permissions Capivara cannot read a VariablePack or a RolloutPolicy, so none must be accepted.
- target:
    kind: CustomResourceDefinition
    name: .*\.capivara\.dev
  patch: |-
    $patch: delete
    kind: Any
    metadata:
      name: any
- target:
    group: admissionregistration.k8s.io
    name: capivara-system-rollout-annotations
  patch: |-
    $patch: delete
    kind: Any
    metadata:
      name: any
