apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "availexporter.metadata" (dict "root" .) | nindent 2 }}
data:
  availexporter.yml: |
    {{- include "availexporter.config" . | nindent 4 }}
