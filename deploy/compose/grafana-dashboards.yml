apiVersion: 1
providers:
  - name: availexporter
    folder: availexporter
    type: file
    options:
      path: /etc/grafana/availexporter
