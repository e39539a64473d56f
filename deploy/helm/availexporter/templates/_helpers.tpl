{{- /* Short enough for a shard's suffix and the hash that a StatefulSet adds to make a label. */}}
{{- define "availexporter.name" -}}
{{- ternary .Release.Name (printf "%s-availexporter" .Release.Name) (contains "availexporter" .Release.Name) | trunc 48 | trimSuffix "-" }}
{{- end }}

{{- define "availexporter.selector" -}}
app.kubernetes.io/name: availexporter
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- /* Takes the root, and optionally a name, a namespace and more labels. */}}
{{- define "availexporter.metadata" -}}
name: {{ .name | default (include "availexporter.name" .root) }}
{{- if not .clusterWide }}
namespace: {{ .namespace | default .root.Release.Namespace | quote }}
{{- end }}
labels:
  {{- include "availexporter.selector" .root | nindent 2 }}
  {{- with .labels }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{- define "availexporter.config" -}}
{{- $watch := .Values.watch }}
{{- $kubernetes := dict "namespaces" $watch.namespaces "label_selector" $watch.labelSelector "follow_logs" $watch.followLogs "probe_pods" $watch.probePods }}
{{- $job := mergeOverwrite (dict "name" "kubernetes") .Values.job }}
{{- $config := dict "jobs" (prepend .Values.extraJobs (set $job "kubernetes" $kubernetes)) }}
{{- if hasKey .Values.job "kubernetes" }}
{{- fail "job.kubernetes is set through the values under watch, which also decide the permissions" }}
{{- end }}
{{- if .Values.events.existingSecret }}
{{- $_ := set $config "events" (dict "token_file" "/etc/availexporter-events/token") }}
{{- end }}
{{- toYaml $config }}
{{- end }}
