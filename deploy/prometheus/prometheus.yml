# A whole configuration for a Prometheus beside the exporter. Run it as it is, or copy its parts into your own.
global:
  # The times that the alerts promise rest on these.
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - ../../rules/availexporter.rules.yml

scrape_configs:
  - job_name: availexporter
    # Keeps a namespace or workload label of the scrape's from renaming the exporter's own.
    honor_labels: true
    static_configs:
      # List every replica and shard.
      - targets: [localhost:10087]

alerting:
  alertmanagers:
    - static_configs:
        - targets: [localhost:9093]
