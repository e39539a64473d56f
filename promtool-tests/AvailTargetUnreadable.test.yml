rule_files: [../rules/availexporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: it answers 401 until 16m
    interval: 1m
    input_series:
      - series: 'avail_target_state_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1", state="unknown", reason="unauthorized"}'
        values: 0x15 stale
      - series: 'avail_instances{namespace="shop", workload="orders", state="unknown"}'
        values: 1x15 0
    alert_rule_test:
      - {eval_time: 14m, alertname: AvailTargetUnreadable, exp_alerts: []}
      - eval_time: 15m
        alertname: AvailTargetUnreadable
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: orders}
            exp_annotations:
              summary: The exporter cannot read a workload's health.
              description: "shop/orders has had instances of unknown health for at least 15m, so an outage there would go unnoticed. One is orders-1: unauthorized."
              runbook_url: docs/runbooks/AvailTargetUnreadable.md
      - {eval_time: 16m, alertname: AvailTargetUnreadable, exp_alerts: []}

  - name: the exporter is blind
    interval: 1m
    input_series:
      - series: 'avail_target_state_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1", state="unknown", reason="blind"}'
        values: 0x16
      - series: 'avail_instances{namespace="shop", workload="orders", state="unknown"}'
        values: 1x16
    alert_rule_test:
      - {eval_time: 16m, alertname: AvailTargetUnreadable, exp_alerts: []}
