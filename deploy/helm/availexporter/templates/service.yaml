apiVersion: v1
kind: Service
metadata:
  {{- include "availexporter.metadata" (dict "root" .) | nindent 2 }}
spec:
  # Headless, so that its name gives every pod: each must be scraped, and sent every event.
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "availexporter.selector" . | nindent 4 }}
  ports:
    - name: http
      port: 10087
      targetPort: http
