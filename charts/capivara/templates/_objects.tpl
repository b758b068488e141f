{{/*
The ExtensionConfig and the packs, as a List in JSON. They lack the release's labels, because Argo CD may prune an
object that has app.kubernetes.io/instance and is not among the chart's manifests.
*/}}
{{- define "capivara.objects" -}}
{{- $items := list }}
{{- range $name, $spec := .Values.packs }}
{{- $items = append $items (dict "apiVersion" "capivara.dev/v1alpha1" "kind" "VariablePack" "metadata" (dict "name" $name) "spec" $spec) }}
{{- end }}
{{- $config := include "capivara.extensionConfig" . | fromYaml }}
{{- with include "capivara.settings" . | fromJson }}
{{- $_ := set $config.spec "settings" . }}
{{- end }}
{{- $items = append $items $config }}
{{- dict "apiVersion" "v1" "kind" "List" "items" $items | toPrettyJson | include "capivara.escapeForYAML" }}
{{- end }}

{{/* Takes JSON, and escapes the characters that YAML refuses or reads as a line break: DEL, the C1 controls, U+FFFE and U+FFFF. */}}
{{- define "capivara.escapeForYAML" -}}
{{- $text := . }}
{{- range concat (untilStep 0x7f 0xa0 1) (list 0xfffe 0xffff) }}
{{- $text = replace (printf "%c" .) (printf `\u%04x` .) $text }}
{{- end }}
{{- $text }}
{{- end }}

{{/* The settings, in JSON. Capivara reads each values.<name> as YAML, so a string there needs quotes to stay whole. */}}
{{- define "capivara.settings" -}}
{{- $settings := dict }}
{{- range $key, $value := .Values.extensionConfig.settings }}
{{- $isText := and (kindIs "string" $value) (or (not (hasPrefix "values." $key)) (regexMatch `^\s*[{["']|^$` $value)) }}
{{- $_ := set $settings $key ($isText | ternary $value (toRawJson $value | include "capivara.escapeForYAML")) }}
{{- end }}
{{- if .Values.hooksOnly }}
{{- /* These variables need the controllers. Admission refuses them if they are not offered. */}}
{{- $_ := set $settings "variables" (printf "%s,-kubeconfig,-openstack,-workloadSecrets" ($settings.variables | default "default")) }}
{{- /* No controller asks for the schemas of a new image. A changed setting does that. */}}
{{- $_ := set $settings "schemaRevision" (list (include "capivara.imageVersion" .) $settings.schemaRevision | compact | join " ") }}
{{- end }}
{{- toJson $settings }}
{{- end }}

{{- define "capivara.extensionConfig" -}}
apiVersion: runtime.cluster.x-k8s.io/v1beta2
kind: ExtensionConfig
metadata:
  name: {{ .Values.extensionConfig.name | quote }}
  labels:
    app.kubernetes.io/name: capivara
  annotations:
    runtime.cluster.x-k8s.io/inject-ca-from-secret: {{ .Release.Namespace }}/{{ include "capivara.secretName" . }}
spec:
  clientConfig:
    service:
      name: capivara
      namespace: {{ .Release.Namespace | quote }}
      port: 443
  {{- with .Values.extensionConfig.namespaceSelector }}
  namespaceSelector: {{ toJson . }}
  {{- end }}
{{- end }}
