rule_files: [../rules/availexporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: a new instance uses up its start budget at 5m, and is rolled back at 8m
    interval: 1m
    input_series:
      - series: 'avail_instances{namespace="shop", workload="orders", state="ready"}'
        values: 2x8
      - series: 'avail_instances{namespace="shop", workload="orders", state="unknown"}'
        values: 0x8
      - series: 'avail_target_new{namespace="shop", workload="orders", target="orders-1"}'
        values: 1x7 stale
      - series: 'avail_target_unready_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1"}'
        values: _x5 300x2 stale
    alert_rule_test:
      - {eval_time: 6m, alertname: AvailDeployStuck, exp_alerts: []}
      - eval_time: 7m
        alertname: AvailDeployStuck
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: orders}
            exp_annotations:
              summary: New instances do not get ready while the old ones serve.
              description: shop/orders has 1 new instance(s) still not ready 2m after their start budget ran out.
              runbook_url: docs/runbooks/AvailDeployStuck.md
      - {eval_time: 8m, alertname: AvailDeployStuck, exp_alerts: []}

  - name: the instance that is down is an old one
    interval: 1m
    input_series:
      - series: 'avail_instances{namespace="shop", workload="orders", state="ready"}'
        values: 2x4
      - series: 'avail_target_unready_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1"}'
        values: 0x4
    alert_rule_test:
      - {eval_time: 4m, alertname: AvailDeployStuck, exp_alerts: []}
