global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - availexporter.rules.yml

scrape_configs:
  - job_name: availexporter
    honor_labels: true
    static_configs:
      - targets: [availexporter:10087]

alerting:
  alertmanagers:
    - static_configs:
        - targets: [alertmanager:9093]
