rule_files: [../rules/availexporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: the third restart is at 5m
    interval: 1m
    input_series:
      - series: 'avail_target_restarts_total{namespace="shop", workload="orders", target="orders-1"}'
        values: 0 1 1 2 2 3x29
      - series: 'avail_restarts_total{namespace="shop", workload="orders", reason="oom"}'
        values: 0 1 1 2 2 3x29
    alert_rule_test:
      - {eval_time: 4m, alertname: AvailRestartLoop, exp_alerts: []}
      - eval_time: 5m
        alertname: AvailRestartLoop
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: orders, target: orders-1}
            exp_annotations:
              summary: An instance keeps restarting.
              description: orders-1 of shop/orders has restarted 3 times in about 30m. The workload's commonest reason is oom.
              runbook_url: docs/runbooks/AvailRestartLoop.md
      - {eval_time: 34m, alertname: AvailRestartLoop, exp_alerts: []}

  - name: two replicas see the same two restarts
    interval: 1m
    input_series:
      - series: 'avail_target_restarts_total{namespace="shop", workload="orders", target="orders-1", instance="a"}'
        values: 0 1 2
      - series: 'avail_target_restarts_total{namespace="shop", workload="orders", target="orders-1", instance="b"}'
        values: 0 1 2
    alert_rule_test:
      - {eval_time: 2m, alertname: AvailRestartLoop, exp_alerts: []}
