{{/*
The objects have the names that they have in config/, whatever the release is called. A namespace holds only one
installation in any case, because its replicas share one Lease.
*/}}

{{/* The start of the names of cluster-wide objects. */}}
{{- define "capivara.prefix" -}}
{{ .Release.Namespace }}{{ if not (contains "capivara" .Release.Namespace) }}-capivara{{ end }}
{{- end }}

{{- define "capivara.labels" -}}
app.kubernetes.io/name: capivara
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* The metadata of an object in the release's namespace. It takes a list of the context and the name. */}}
{{- define "capivara.metadata" -}}
name: {{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "capivara.labels" (first .) | nindent 2 }}
{{- end }}

{{/* The metadata of a cluster-wide object. It takes a list of the context and the end of the name. */}}
{{- define "capivara.clusterMetadata" -}}
name: {{ include "capivara.prefix" (first .) }}-{{ last . }}
labels:
  {{- include "capivara.labels" (first .) | nindent 2 }}
{{- end }}

{{/* The body of a binding. It takes a list of the context, the role's kind and name, and the ServiceAccount's name. */}}
{{- define "capivara.binding" -}}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ index . 1 }}
  name: {{ index . 2 }}
subjects:
- kind: ServiceAccount
  name: {{ index . 3 }}
  namespace: {{ (first .).Release.Namespace | quote }}
{{- end }}

{{/* An admission policy and its binding. It takes a list of the context, their file and the end of their name. */}}
{{- define "capivara.admissionPolicy" -}}
{{- $metadata := include "capivara.clusterMetadata" (list (first .) (last .)) | fromYaml }}
{{- range (first .).Files.Get (index . 1) | splitList "\n---\n" }}
{{- $object := fromYaml . }}
{{- $_ := set $object "metadata" $metadata }}
{{- if $object.spec.policyName }}
{{- $_ := set $object.spec "policyName" $metadata.name }}
{{- end }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}

{{- define "capivara.secretName" -}}
{{ .Values.certificate.existingSecret | default "capivara-serving-cert" }}
{{- end }}

{{- define "capivara.imageVersion" -}}
{{ .Values.image.tag | default .Chart.AppVersion }}{{ with .Values.image.digest }}@{{ . }}{{ end }}
{{- end }}

{{/* The fields that the pods of the Deployment and of the Job share. */}}
{{- define "capivara.pod" -}}
securityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
{{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" }}
{{- with get $.Values $field }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{/* The fields that their containers share. */}}
{{- define "capivara.container" -}}
{{- with .Values.image -}}
image: "{{ required "Set image.repository to where you pushed the image, without a tag" .repository }}:{{ include "capivara.imageVersion" $ }}"
{{- with .pullPolicy }}
imagePullPolicy: {{ . }}
{{- end }}
{{- end }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}
