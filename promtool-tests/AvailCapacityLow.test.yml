rule_files: [../rules/availexporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: four of ten are ready from 1m, and five from 7m
    interval: 1m
    input_series:
      - series: 'avail_instances{namespace="shop", workload="orders", state="ready"}'
        values: 10 4x5 5
      - series: 'avail_instances{namespace="shop", workload="orders", state="unknown"}'
        values: 0x7
      - series: 'avail_instances_desired{namespace="shop", workload="orders"}'
        values: 10x7
    alert_rule_test:
      - {eval_time: 5m, alertname: AvailCapacityLow, exp_alerts: []}
      - eval_time: 6m
        alertname: AvailCapacityLow
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, workload: orders}
            exp_annotations:
              summary: Too few of a workload's instances are ready.
              description: shop/orders has 40% of its desired instances ready, and has been short for at least 5m.
              runbook_url: docs/runbooks/AvailCapacityLow.md
      - {eval_time: 7m, alertname: AvailCapacityLow, exp_alerts: []}

  - name: scaling up explains it
    interval: 1m
    input_series:
      - series: 'avail_instances{namespace="shop", workload="orders", state="ready"}'
        values: 2x8
      - series: 'avail_instances{namespace="shop", workload="orders", state="unknown"}'
        values: 0x8
      - series: 'avail_instances_desired{namespace="shop", workload="orders"}'
        values: 2 10x7
    alert_rule_test:
      - {eval_time: 8m, alertname: AvailCapacityLow, exp_alerts: []}

  - name: unknown instances are not counted as lost
    interval: 1m
    input_series:
      - series: 'avail_instances{namespace="shop", workload="orders", state="ready"}'
        values: 2x6
      - series: 'avail_instances{namespace="shop", workload="orders", state="unknown"}'
        values: 8x6
      - series: 'avail_instances_desired{namespace="shop", workload="orders"}'
        values: 10x6
    alert_rule_test:
      - {eval_time: 6m, alertname: AvailCapacityLow, exp_alerts: []}
