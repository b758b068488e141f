{{- /* Refuses values that contradict each other, since one of them would do nothing. */}}
{{- with .Values }}
{{- $settings := .extensionConfig.settings | default dict }}

{{- if .hooksOnly }}
{{- range $name, $value := dict "packs" .packs "argoCD.namespace" .argoCD.namespace "extensionConfig.settings.packs" $settings.packs "extensionConfig.settings.fleetPacks" $settings.fleetPacks "extensionConfig.settings.rolloutPolicy" $settings.rolloutPolicy }}
{{- if $value }}{{ fail (printf "%s needs the controllers: remove it, or set hooksOnly to false" $name) }}{{ end }}
{{- end }}
{{- range list "argoCD" "kubeconfig" "openstack" "workloadSecrets" }}
{{- if or (has . ($settings.variables | default "" | nospace | splitList ",")) (get $settings (print "values." .)) }}
{{- fail (printf "The variable %s needs the controllers: remove it from extensionConfig.settings, or set hooksOnly to false" .) }}
{{- end }}
{{- end }}
{{- end }}

{{- if and .certificate.existingSecret .certificate.issuerRef }}
{{- fail "Set only one of certificate.existingSecret and certificate.issuerRef" }}
{{- end }}

{{- if and (not .metrics.enabled) (or .metrics.serviceMonitor.enabled .metrics.prometheusRule.enabled .metrics.readers) }}
{{- fail "metrics.serviceMonitor, metrics.prometheusRule and metrics.readers need metrics.enabled: set it to true" }}
{{- end }}

{{- if hasKey (.podLabels | default dict) "app.kubernetes.io/name" }}
{{- fail "podLabels must not have app.kubernetes.io/name, by which the Service finds the pods" }}
{{- end }}
{{- end }}
