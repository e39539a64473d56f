rule_files: [../rules/availexporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: two workloads lose the database at 1m, and a third at 3m
    interval: 1m
    input_series:
      - series: 'avail_instances{namespace="shop", workload="orders", state="refusing"}'
        values: 0 1x3 0
      - series: 'avail_indicator_instances{namespace="shop", workload="orders", indicator="db", status="down"}'
        values: 0 1x3 0
      - series: 'avail_target_state_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1", state="refusing", reason="indicator_down"}'
        values: _ 60x3 stale
      - series: 'avail_target_unready_since_timestamp_seconds{namespace="shop", workload="orders", target="orders-1"}'
        values: _ 60x3 stale
      - series: 'avail_instances{namespace="shop", workload="orders", state="unknown"}'
        values: 0x5
      - series: 'avail_instances{namespace="shop", workload="billing", state="refusing"}'
        values: 0 1x3 0
      - series: 'avail_indicator_instances{namespace="shop", workload="billing", indicator="db", status="down"}'
        values: 0 1x3 0
      - series: 'avail_target_state_since_timestamp_seconds{namespace="shop", workload="billing", target="billing-1", state="refusing", reason="indicator_down"}'
        values: _ 60x3 stale
      - series: 'avail_target_unready_since_timestamp_seconds{namespace="shop", workload="billing", target="billing-1"}'
        values: _ 60x3 stale
      - series: 'avail_instances{namespace="shop", workload="billing", state="unknown"}'
        values: 0x5
      - series: 'avail_instances{namespace="shop", workload="search", state="refusing"}'
        values: 0 0 0 1x1 0
      - series: 'avail_indicator_instances{namespace="shop", workload="search", indicator="db", status="down"}'
        values: 0 0 0 1x1 0
      - series: 'avail_target_state_since_timestamp_seconds{namespace="shop", workload="search", target="search-1", state="refusing", reason="indicator_down"}'
        values: _ _ _ 180x1 stale
      - series: 'avail_target_unready_since_timestamp_seconds{namespace="shop", workload="search", target="search-1"}'
        values: _ _ _ 180x1 stale
      - series: 'avail_instances{namespace="shop", workload="search", state="unknown"}'
        values: 0x5
    alert_rule_test:
      - {eval_time: 3m, alertname: AvailSharedDependencyDown, exp_alerts: []}
      - eval_time: 4m
        alertname: AvailSharedDependencyDown
        exp_alerts:
          - exp_labels: {severity: critical, indicator: db}
            exp_annotations:
              summary: One dependency has cost several workloads their readiness.
              description: The indicator db is down in 3 workloads that have lost readiness.
              runbook_url: docs/runbooks/AvailSharedDependencyDown.md
      - {eval_time: 5m, alertname: AvailSharedDependencyDown, exp_alerts: []}
