rule_files: [../rules/availexporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: the third drop is at 5m
    interval: 1m
    input_series:
      - series: 'avail_target_drops_total{namespace="shop", workload="orders", target="orders-1"}'
        values: 0 1 1 2 2 3x14
    alert_rule_test:
      - {eval_time: 4m, alertname: AvailReadinessFlapping, exp_alerts: []}
      - eval_time: 5m
        alertname: AvailReadinessFlapping
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: orders, target: orders-1}
            exp_annotations:
              summary: An instance keeps losing readiness.
              description: orders-1 of shop/orders has lost readiness 3 times in about 15m, with no stop announced.
              runbook_url: docs/runbooks/AvailReadinessFlapping.md
      - {eval_time: 19m, alertname: AvailReadinessFlapping, exp_alerts: []}

  - name: three instances drop once each
    interval: 1m
    input_series:
      - series: 'avail_target_drops_total{namespace="shop", workload="orders", target="orders-1"}'
        values: 0 1 1
      - series: 'avail_target_drops_total{namespace="shop", workload="orders", target="orders-2"}'
        values: 0 1 1
      - series: 'avail_target_drops_total{namespace="shop", workload="orders", target="orders-3"}'
        values: 0 1 1
    alert_rule_test:
      - {eval_time: 2m, alertname: AvailReadinessFlapping, exp_alerts: []}

  - name: the drops are crashes
    interval: 1m
    input_series:
      - series: 'avail_target_drops_total{namespace="shop", workload="orders", target="orders-1"}'
        values: 0 1 2 3 3
      - series: 'avail_target_restarts_total{namespace="shop", workload="orders", target="orders-1"}'
        values: 0 1 2 2 3
      - series: 'avail_target_ready{namespace="shop", workload="orders", target="orders-1"}'
        values: 1 1 1 0 1
    alert_rule_test:
      - {eval_time: 3m, alertname: AvailReadinessFlapping, exp_alerts: []}
      - {eval_time: 4m, alertname: AvailReadinessFlapping, exp_alerts: []}
