{{- if .Values.preview }}
{{- /* lookup finds nothing in helm template. Argo CD installs with that command, so it is told to skip the objects. */}}
{{- if lookup "v1" "Namespace" "" "kube-system" }}
{{- fail "preview is only for helm template: it would create the ExtensionConfig before Capivara answers" }}
{{- end }}
{{- range (include "capivara.objects" . | fromJson).items }}
---
{{ dict "metadata" (dict "annotations" (dict "argocd.argoproj.io/hook" "Skip")) | merge . | toPrettyJson | include "capivara.escapeForYAML" }}
{{- end }}
{{- end }}
