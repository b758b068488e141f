{{- /* Only false turns it off, because `helm upgrade --reuse-values` from a chart without this value leaves it unset. */}}
{{- if and (not .Values.hooksOnly) (ne (toString .Values.rolloutAnnotationsPolicy) "false") }}
{{- include "capivara.admissionPolicy" (list . "files/rollout_annotations.yaml" "rollout-annotations") }}
{{- end }}
