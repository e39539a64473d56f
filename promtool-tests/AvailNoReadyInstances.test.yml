rule_files: [../rules/availexporter.rules.yml]
evaluation_interval: 15s
tests:
  - name: the last instance goes at 1m, and one scrape is lost before the alert and one after
    interval: 15s
    input_series:
      - series: 'avail_instances{namespace="shop", workload="orders", state="ready"}'
        values: 1x3 0 stale 0x2 stale 0 1
      - series: 'avail_instances_desired{namespace="shop", workload="orders"}'
        values: 1x4 stale 1x2 stale 1 1
      - series: 'avail_outage_excused{namespace="shop", workload="orders"}'
        values: 0x4 stale 0x2 stale 0 0
    alert_rule_test:
      - {eval_time: 1m45s, alertname: AvailNoReadyInstances, exp_alerts: []}
      - eval_time: 2m
        alertname: AvailNoReadyInstances
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, workload: orders}
            exp_annotations:
              summary: A workload has no ready instance.
              description: shop/orders has had no ready instance for at least 1m, and nothing excuses it.
              runbook_url: docs/runbooks/AvailNoReadyInstances.md
      - eval_time: 2m15s
        alertname: AvailNoReadyInstances
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, workload: orders}
            exp_annotations:
              summary: A workload has no ready instance.
              description: shop/orders has had no ready instance for at least 1m, and nothing excuses it.
              runbook_url: docs/runbooks/AvailNoReadyInstances.md
      - {eval_time: 2m45s, alertname: AvailNoReadyInstances, exp_alerts: []}

  - name: an excuse runs out at 2m
    interval: 15s
    input_series:
      - series: 'avail_instances{namespace="shop", workload="orders", state="ready"}'
        values: 0x12
      - series: 'avail_instances_desired{namespace="shop", workload="orders"}'
        values: 2x12
      - series: 'avail_outage_excused{namespace="shop", workload="orders"}'
        values: 1x7 0x4
    alert_rule_test:
      - {eval_time: 2m45s, alertname: AvailNoReadyInstances, exp_alerts: []}
      - eval_time: 3m
        alertname: AvailNoReadyInstances
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, workload: orders}
            exp_annotations:
              summary: A workload has no ready instance.
              description: shop/orders has had no ready instance for at least 1m, and nothing excuses it.
              runbook_url: docs/runbooks/AvailNoReadyInstances.md

  - name: no instance is wanted
    interval: 15s
    input_series:
      - series: 'avail_instances{namespace="shop", workload="orders", state="ready"}'
        values: 0x8
      - series: 'avail_instances_desired{namespace="shop", workload="orders"}'
        values: 0x8
      - series: 'avail_outage_excused{namespace="shop", workload="orders"}'
        values: 0x8
    alert_rule_test:
      - {eval_time: 2m, alertname: AvailNoReadyInstances, exp_alerts: []}

  - name: every instance is unknown
    interval: 15s
    input_series:
      - series: 'avail_instances{namespace="shop", workload="orders", state="ready"}'
        values: 0x8
      - series: 'avail_instances{namespace="shop", workload="orders", state="unknown"}'
        values: 2x8
      - series: 'avail_instances_desired{namespace="shop", workload="orders"}'
        values: 2x8
      - series: 'avail_outage_excused{namespace="shop", workload="orders"}'
        values: 0x8
    alert_rule_test:
      - {eval_time: 2m, alertname: AvailNoReadyInstances, exp_alerts: []}

  - name: one replica still sees a ready instance
    interval: 15s
    input_series:
      - series: 'avail_instances{namespace="shop", workload="orders", state="ready", instance="a"}'
        values: 0x8
      - series: 'avail_instances{namespace="shop", workload="orders", state="ready", instance="b"}'
        values: 1x8
      - series: 'avail_instances_desired{namespace="shop", workload="orders", instance="a"}'
        values: 1x8
      - series: 'avail_outage_excused{namespace="shop", workload="orders", instance="a"}'
        values: 0x8
    alert_rule_test:
      - {eval_time: 2m, alertname: AvailNoReadyInstances, exp_alerts: []}

  - name: the exporter goes down during a dip
    interval: 15s
    input_series:
      - series: 'avail_instances{namespace="shop", workload="orders", state="ready"}'
        values: 1 0 stale
      - series: 'avail_instances_desired{namespace="shop", workload="orders"}'
        values: 1 1 stale
      - series: 'avail_outage_excused{namespace="shop", workload="orders"}'
        values: 0 0 stale
    alert_rule_test:
      - {eval_time: 1m30s, alertname: AvailNoReadyInstances, exp_alerts: []}
