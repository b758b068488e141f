apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- capivara.dev_variablepacks.yaml
- capivara.dev_rolloutpolicies.yaml
- capivara.dev_settingsrevisions.yaml
