rule_files: [../rules/availexporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: two of four are broken at 2m
    interval: 1m
    input_series:
      - series: 'avail_instances{namespace="shop", workload="orders", state="broken"}'
        values: 0 1 2 0x5
      - series: 'avail_instances{namespace="shop", workload="orders", state="ready"}'
        values: 4 3 2 4x5
    alert_rule_test:
      - {eval_time: 1m, alertname: AvailLivenessBrokenWidely, exp_alerts: []}
      - eval_time: 2m
        alertname: AvailLivenessBrokenWidely
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, workload: orders}
            exp_annotations:
              summary: Many instances of a workload fail liveness together.
              description: 50% of the instances of shop/orders were broken together within the last 5m. Its liveness check may include a shared dependency, which restarts cannot mend.
              runbook_url: docs/runbooks/AvailLivenessBrokenWidely.md
      - {eval_time: 8m, alertname: AvailLivenessBrokenWidely, exp_alerts: []}

  - name: one of two is not enough
    interval: 1m
    input_series:
      - series: 'avail_instances{namespace="shop", workload="orders", state="broken"}'
        values: 1x2
      - series: 'avail_instances{namespace="shop", workload="orders", state="ready"}'
        values: 1x2
    alert_rule_test:
      - {eval_time: 2m, alertname: AvailLivenessBrokenWidely, exp_alerts: []}

  - name: two of five are not enough
    interval: 1m
    input_series:
      - series: 'avail_instances{namespace="shop", workload="orders", state="broken"}'
        values: 2x2
      - series: 'avail_instances{namespace="shop", workload="orders", state="ready"}'
        values: 3x2
    alert_rule_test:
      - {eval_time: 2m, alertname: AvailLivenessBrokenWidely, exp_alerts: []}
