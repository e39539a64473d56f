# Tests the rules that tuned.yml gives.
rule_files: [availexporter.rules.yml]
evaluation_interval: 1m
tests:
  - name: the first matching override wins, and the selector keeps other series out
    interval: 1m
    input_series:
      - series: 'avail_target_drops_total{job="availexporter", site="a&b", namespace="shop", workload="odd \"$1\" {{ name }} \\ $for", target="1", team="red"}'
        values: 0 2 2
      - series: 'avail_target_drops_total{job="availexporter", namespace="shop", workload="search", target="1"}'
        values: 0 9 9
      - series: 'avail_target_drops_total{job="availexporter", namespace="blog", workload="search", target="1"}'
        values: 0 3 3
      - series: 'avail_target_drops_total{job="availexporter", namespace="blog", workload="posts", target="1"}'
        values: 0 2 2
      - series: 'avail_target_drops_total{job="availexporter", env="test", namespace="blog", workload="drafts", target="1"}'
        values: 0 9 9
      - series: 'avail_target_drops_total{job="other", namespace="blog", workload="comments", target="1"}'
        values: 0 9 9
    alert_rule_test:
      - eval_time: 2m
        alertname: AvailReadinessFlapping
        exp_alerts:
          - exp_labels:
              {severity: critical, site: a&b, namespace: shop, workload: 'odd "$1" {{ name }} \ $for', target: "1", team: red, queue: platform, owner: '{{ $value }} "sre": #1'}
            exp_annotations:
              summary: An instance keeps losing readiness.
              description: '1 of shop/odd "$1" {{ name }} \ $for has lost readiness 2 times in about 5m, with no stop announced.'
              runbook_url: https://wiki.example/{{runbooks}}/AvailReadinessFlapping.md
              dashboard_url: https://grafana.example/grafana/d/avail-workload?from=now-1h&var-cluster=a%26b&var-namespace=shop&var-workload=odd+%22%241%22+%7B%7B+name+%7D%7D+%5C+%24for
          - exp_labels: {severity: warning, namespace: blog, workload: posts, target: "1", queue: platform, owner: '{{ $value }} "sre": #1'}
            exp_annotations:
              summary: An instance keeps losing readiness.
              description: 1 of blog/posts has lost readiness 2 times in about 5m, with no stop announced.
              runbook_url: https://wiki.example/{{runbooks}}/AvailReadinessFlapping.md
              dashboard_url: https://grafana.example/grafana/d/avail-workload?from=now-1h&var-namespace=blog&var-workload=posts

  - name: an override turns on a disabled alert, and the other disabled one stays off
    interval: 1m
    input_series:
      - series: 'avail_indicator_slowest_seconds{job="availexporter", namespace="shop", workload="search", indicator="db"}'
        values: 0.3x6
      - series: 'avail_indicator_slowest_seconds{job="availexporter", namespace="shop", workload="orders", indicator="db"}'
        values: 9x6
    promql_expr_test:
      - eval_time: 6m
        expr: count by (alertname, workload) (ALERTS{alertstate="firing"})
        exp_samples: [{labels: '{alertname="AvailIndicatorSlow", workload="search"}', value: 1}]

  - name: kept labels pass through the recording rules
    interval: 1m
    input_series:
      - series: 'avail_instances{job="availexporter", site="a", namespace="shop", workload="orders", team="red", state="ready"}'
        values: 0x6
      - series: 'avail_instances_desired{job="availexporter", site="a", namespace="shop", workload="orders", team="red"}'
        values: 1x6
      - series: 'avail_outage_excused{job="availexporter", site="a", namespace="shop", workload="orders", team="red"}'
        values: 0x6
      - series: 'avail_target_unready_since_timestamp_seconds{job="availexporter", site="a", namespace="shop", workload="orders", team="red", target="1"}'
        values: 0x6
      - series: 'avail_target_state_since_timestamp_seconds{job="availexporter", site="a", namespace="shop", workload="orders", team="red", target="1", state="refusing"}'
        values: 0x6
    promql_expr_test:
      - eval_time: 6m
        expr: count by (alertname, site, team) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="AvailNoReadyInstances", site="a", team="red"}', value: 1}
          - {labels: '{alertname="AvailUnexpectedRefusing", site="a", team="red"}', value: 1}
