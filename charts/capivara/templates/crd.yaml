{{- /*
The CRDs are templates, because Helm never upgrades what is in crds/. Deleting one would delete the packs, policies or
settings that Clusters depend on, so Helm and Argo CD are told to keep them.
*/}}
{{- if not .Values.hooksOnly }}
{{- range $path, $_ := .Files.Glob "files/capivara.dev_*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" }}
{{- $_ := merge $crd.metadata (dict "annotations" $keep "labels" (include "capivara.labels" $ | fromYaml)) }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
