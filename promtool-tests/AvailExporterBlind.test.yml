rule_files: [../rules/availexporter.rules.yml]
evaluation_interval: 15s
tests:
  - name: one replica goes blind at once, and the other at 2m
    interval: 15s
    input_series:
      - series: 'availexporter_shard_index{instance="a"}'
        values: 0x20
      - series: 'availexporter_shard_index{instance="b"}'
        values: 0x20
      - series: 'availexporter_blind{cause="watch_lost", instance="a"}'
        values: 1x20
      - series: 'availexporter_blind{cause="watch_lost", instance="b"}'
        values: 0x7 1x7 0x4
    alert_rule_test:
      - {eval_time: 3m15s, alertname: AvailExporterBlind, exp_alerts: []}
      - eval_time: 3m30s
        alertname: AvailExporterBlind
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The exporter cannot see its targets, so outages go unnoticed.
              description: No replica of availexporter, or of one of its shards, has been able to see for at least 1m30s. The cause is watch_lost.
              runbook_url: docs/runbooks/AvailExporterBlind.md
      - {eval_time: 4m, alertname: AvailExporterBlind, exp_alerts: []}
