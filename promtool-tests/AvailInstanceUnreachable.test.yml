rule_files: [../rules/availexporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: it refuses from 1m, stops answering at 3m and recovers at 7m
    interval: 1m
    input_series:
      - series: 'avail_target_state_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1", state="refusing", reason="self_reported"}'
        values: _ 60 60 stale
      - series: 'avail_target_state_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1", state="unreachable", reason="connection_refused"}'
        values: _x3 180x3 stale
      - series: 'avail_target_unready_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1"}'
        values: _ 60x5 stale
      - series: 'avail_instances{namespace="shop", workload="orders", state="unknown"}'
        values: 0x7
    alert_rule_test:
      - {eval_time: 5m, alertname: AvailInstanceUnreachable, exp_alerts: []}
      - eval_time: 6m
        alertname: AvailInstanceUnreachable
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: orders, target: orders-1}
            exp_annotations:
              summary: An instance does not answer, and nothing excuses it.
              description: "orders-1 of shop/orders has been out of service for at least 5m, with no stop announced. It is now unreachable: connection_refused."
              runbook_url: docs/runbooks/AvailInstanceUnreachable.md
      - {eval_time: 7m, alertname: AvailInstanceUnreachable, exp_alerts: []}

  - name: it was stopped on purpose
    interval: 1m
    input_series:
      - series: 'avail_target_state_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1", state="stopped", reason="exited"}'
        values: 0x6
    alert_rule_test:
      - {eval_time: 6m, alertname: AvailInstanceUnreachable, exp_alerts: []}
