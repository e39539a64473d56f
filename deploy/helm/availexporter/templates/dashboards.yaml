{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "_generated/dashboards/*.json" }}
{{- $name := printf "%s-%s" (include "availexporter.name" $) (base $path | trimSuffix ".json") }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "availexporter.metadata" (dict "root" $ "name" $name "labels" $.Values.dashboards.labels) | nindent 2 }}
  {{- with $.Values.dashboards.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  {{- ($.Files.Glob $path).AsConfig | nindent 2 }}
{{- else }}
{{- fail "the dashboards are missing: install from a whole clone, or from what `helm package` made of one" }}
{{- end }}
{{- end }}
