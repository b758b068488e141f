# The install guide's kustomization, with every component at once.
resources:
- ../../../config/default
components:
- ../../../config/hooks-only
- ../../../config/prometheus
- ../../../config/network-policy
images:
- {name: capivara, newName: registry.example.com/capivara, newTag: v0.1.0}
