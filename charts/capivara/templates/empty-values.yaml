{{- if and .Values.emptyValuesPolicy (.Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1/MutatingAdmissionPolicy") }}
{{- include "capivara.admissionPolicy" (list . "files/empty_values.yaml" "empty-values") }}
{{- end }}
