# empty_values.yaml is left out, because it needs Kubernetes 1.36.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- rollout_annotations.yaml
