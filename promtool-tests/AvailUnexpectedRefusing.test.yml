rule_files: [../rules/availexporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: it refuses from 1m, stops answering at 7m and recovers at 8m
    interval: 1m
    input_series:
      - series: 'avail_target_state_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1", state="refusing", reason="indicator_down"}'
        values: _ 60x5 stale
      - series: 'avail_target_state_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1", state="unreachable", reason="timeout"}'
        values: _x7 420 stale
      - series: 'avail_target_unready_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1"}'
        values: _ 60x6 stale
      - series: 'avail_instances{namespace="shop", workload="orders", state="unknown"}'
        values: 0x8
    alert_rule_test:
      - {eval_time: 5m, alertname: AvailUnexpectedRefusing, exp_alerts: []}
      - eval_time: 6m
        alertname: AvailUnexpectedRefusing
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: orders, target: orders-1}
            exp_annotations:
              summary: An instance refuses traffic, and nothing excuses it.
              description: "orders-1 of shop/orders has been out of service for at least 5m, with no stop announced. It is now refusing: indicator_down."
              runbook_url: docs/runbooks/AvailUnexpectedRefusing.md
      - eval_time: 7m
        alertname: AvailUnexpectedRefusing
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: orders, target: orders-1}
            exp_annotations:
              summary: An instance refuses traffic, and nothing excuses it.
              description: "orders-1 of shop/orders has been out of service for at least 5m, with no stop announced. It is now unreachable: timeout."
              runbook_url: docs/runbooks/AvailUnexpectedRefusing.md
      - {eval_time: 8m, alertname: AvailUnexpectedRefusing, exp_alerts: []}

  - name: the exporter restarts at 3m
    interval: 1m
    input_series:
      - series: 'avail_target_state_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1", state="refusing", reason="self_reported"}'
        values: 60x2 stale 240x2
      - series: 'avail_target_unready_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1"}'
        values: 60x2 stale 240x2
      - series: 'avail_target_drops_total{namespace="shop", workload="orders", target="orders-1"}'
        values: 1x2 stale 0x2
    alert_rule_test:
      - {eval_time: 5m, alertname: AvailUnexpectedRefusing, exp_alerts: []}
      - eval_time: 6m
        alertname: AvailUnexpectedRefusing
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: orders, target: orders-1}
            exp_annotations:
              summary: An instance refuses traffic, and nothing excuses it.
              description: "orders-1 of shop/orders has been out of service for at least 5m, with no stop announced. It is now refusing: self_reported."
              runbook_url: docs/runbooks/AvailUnexpectedRefusing.md

  - name: one replica sees it ready
    interval: 1m
    input_series:
      - series: 'avail_target_state_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1", state="refusing", reason="self_reported", instance="a"}'
        values: 0x6
      - series: 'avail_target_unready_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1", instance="a"}'
        values: 0x6
      - series: 'avail_target_state_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1", state="ready", reason="started", instance="b"}'
        values: 0x6
    alert_rule_test:
      - {eval_time: 6m, alertname: AvailUnexpectedRefusing, exp_alerts: []}
