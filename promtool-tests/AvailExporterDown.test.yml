rule_files: [../rules/availexporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: one cluster loses both replicas, and another only one
    interval: 1m
    input_series:
      - series: 'availexporter_build_info{cluster="east", instance="a"}'
        values: 1 1 stale
      - series: 'availexporter_build_info{cluster="east", instance="b"}'
        values: 1 1 1 stale _x2 1
      - series: 'availexporter_build_info{cluster="west", instance="a"}'
        values: 1 stale
      - series: 'availexporter_build_info{cluster="west", instance="b"}'
        values: 1x6
    alert_rule_test:
      - {eval_time: 4m, alertname: AvailExporterDown, exp_alerts: []}
      - eval_time: 5m
        alertname: AvailExporterDown
        exp_alerts:
          - exp_labels: {severity: critical, cluster: east}
            exp_annotations:
              summary: The exporter is down, so outages go unnoticed.
              description: Prometheus has not scraped any replica of availexporter, or of one of its shards, for at least 2m.
              runbook_url: docs/runbooks/AvailExporterDown.md
      - {eval_time: 6m, alertname: AvailExporterDown, exp_alerts: []}

  - name: one shard of two is missing
    interval: 1m
    input_series:
      - series: availexporter_build_info
        values: 1x3
      - series: availexporter_shards
        values: 2x3
      - series: availexporter_shard_index
        values: 0x3
    alert_rule_test:
      - {eval_time: 1m, alertname: AvailExporterDown, exp_alerts: []}
      - eval_time: 2m
        alertname: AvailExporterDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The exporter is down, so outages go unnoticed.
              description: Prometheus has not scraped any replica of availexporter, or of one of its shards, for at least 2m.
              runbook_url: docs/runbooks/AvailExporterDown.md

  - name: it has never been scraped
    interval: 1m
    input_series:
      - series: 'up{job="other"}'
        values: 1x3
    alert_rule_test:
      - {eval_time: 1m, alertname: AvailExporterDown, exp_alerts: []}
      - eval_time: 2m
        alertname: AvailExporterDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The exporter is down, so outages go unnoticed.
              description: Prometheus has not scraped any replica of availexporter, or of one of its shards, for at least 2m.
              runbook_url: docs/runbooks/AvailExporterDown.md
