rule_files: [../rules/availexporter.rules.yml]
evaluation_interval: 15s
tests:
  - name: the port is dead from 1m to 3m
    interval: 15s
    input_series:
      - series: 'avail_target_state_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1", state="unreachable", reason="traffic_port_down"}'
        values: _x4 60x7 stale
      - series: 'avail_target_unready_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1"}'
        values: _x4 60x7 stale
      - series: 'avail_instances{namespace="shop", workload="orders", state="unknown"}'
        values: 0x12
    alert_rule_test:
      - {eval_time: 2m15s, alertname: AvailTrafficPortDown, exp_alerts: []}
      - eval_time: 2m30s
        alertname: AvailTrafficPortDown
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: orders, target: orders-1}
            exp_annotations:
              summary: An instance reports good health, but its traffic port is dead.
              description: "orders-1 of shop/orders has answered on its management port but not on its traffic port for at least 1m30s. It is now unreachable: traffic_port_down."
              runbook_url: docs/runbooks/AvailTrafficPortDown.md
      - {eval_time: 3m, alertname: AvailTrafficPortDown, exp_alerts: []}
