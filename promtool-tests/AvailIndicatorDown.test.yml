rule_files: [../rules/availexporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: it is degraded from 1m and down from 6m to 12m
    interval: 1m
    input_series:
      - series: 'avail_indicator_instances{namespace="shop", workload="orders", indicator="mail", status="degraded"}'
        values: 0 1x4 0x6
      - series: 'avail_indicator_instances{namespace="shop", workload="orders", indicator="mail", status="down"}'
        values: 0x5 1x5 0
      - series: 'avail_instances{namespace="shop", workload="orders", state="refusing"}'
        values: 0x12
    alert_rule_test:
      - {eval_time: 10m, alertname: AvailIndicatorDown, exp_alerts: []}
      - eval_time: 11m
        alertname: AvailIndicatorDown
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: orders, indicator: mail}
            exp_annotations:
              summary: A health indicator is failing on instances that still take traffic.
              description: The indicator mail of shop/orders has been down or degraded for at least 10m while readiness holds.
              runbook_url: docs/runbooks/AvailIndicatorDown.md
      - {eval_time: 12m, alertname: AvailIndicatorDown, exp_alerts: []}

  - name: readiness does not hold
    interval: 1m
    input_series:
      - series: 'avail_indicator_instances{namespace="shop", workload="orders", indicator="mail", status="down"}'
        values: 1x11
      - series: 'avail_instances{namespace="shop", workload="orders", state="refusing"}'
        values: 1x11
    alert_rule_test:
      - {eval_time: 11m, alertname: AvailIndicatorDown, exp_alerts: []}
