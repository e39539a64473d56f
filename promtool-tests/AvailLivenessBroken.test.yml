rule_files: [../rules/availexporter.rules.yml]
evaluation_interval: 15s
tests:
  - name: it is broken from 1m to 2m
    interval: 15s
    input_series:
      - series: 'avail_target_state_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1", state="broken", reason="self_reported"}'
        values: _x4 60x3 stale
      - series: 'avail_target_unready_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1"}'
        values: _x4 60x3 stale
      - series: 'avail_instances{namespace="shop", workload="orders", state="unknown"}'
        values: 0x8
    alert_rule_test:
      - {eval_time: 1m30s, alertname: AvailLivenessBroken, exp_alerts: []}
      - eval_time: 1m45s
        alertname: AvailLivenessBroken
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: orders, target: orders-1}
            exp_annotations:
              summary: An instance says that it is broken.
              description: "orders-1 of shop/orders has failed liveness for at least 45s, or 2 times in about 30m. It is now broken: self_reported."
              runbook_url: docs/runbooks/AvailLivenessBroken.md
      - {eval_time: 2m, alertname: AvailLivenessBroken, exp_alerts: []}

  - name: it breaks twice, each time between scrapes
    interval: 15s
    input_series:
      - series: 'avail_target_broken_total{namespace="shop", workload="orders", target="orders-1"}'
        values: 0 1x5 2
    alert_rule_test:
      - {eval_time: 1m30s, alertname: AvailLivenessBroken, exp_alerts: []}
      - eval_time: 1m45s
        alertname: AvailLivenessBroken
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload: orders, target: orders-1}
            exp_annotations:
              summary: An instance says that it is broken.
              description: orders-1 of shop/orders has failed liveness for at least 45s, or 2 times in about 30m.
              runbook_url: docs/runbooks/AvailLivenessBroken.md
