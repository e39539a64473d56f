rule_files: [../rules/availexporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: its deadline is at 1m, and it ends at 4m
    interval: 1m
    input_series:
      - series: 'avail_drain_budget_remaining_seconds{namespace="shop", workload="orders", target="orders-1", budget="platform"}'
        values: 60-60x3 stale
      - series: 'avail_instances{namespace="shop", workload="orders", state="draining"}'
        values: 1x3 0
      - series: 'avail_instances{namespace="shop", workload="orders", state="unknown"}'
        values: 0x4
    alert_rule_test:
      - {eval_time: 2m, alertname: AvailDrainStuck, exp_alerts: []}
      - eval_time: 3m
        alertname: AvailDrainStuck
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: orders, target: orders-1}
            exp_annotations:
              summary: An instance is still there long after its shutdown deadline.
              description: orders-1 of shop/orders should have been killed 2m 0s ago, but it has not ended.
              runbook_url: docs/runbooks/AvailDrainStuck.md
      - {eval_time: 4m, alertname: AvailDrainStuck, exp_alerts: []}

  - name: only the application's own budget has run out
    interval: 1m
    input_series:
      - series: 'avail_drain_budget_remaining_seconds{namespace="shop", workload="orders", target="orders-1", budget="app"}'
        values: 30-60x4
    alert_rule_test:
      - {eval_time: 4m, alertname: AvailDrainStuck, exp_alerts: []}
