{{- if and .Values.emptyValuesPolicy (.Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1/MutatingAdmissionPolicy") }}
{{- range .Files.Get "files/empty_values.yaml" | splitList "\n---\n" }}
{{- $object := fromYaml . }}
{{- $_ := set $object "metadata" (include "capivara.clusterMetadata" (list $ "empty-values") | fromYaml) }}
{{- if $object.spec.policyName }}
{{- $_ := set $object.spec "policyName" $object.metadata.name }}
{{- end }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}
