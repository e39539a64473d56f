# Names and labels are those of Spring Boot 3.5 with Resilience4j 2.4, as the Spring fixture exposes them.
rule_files: [../rules/resilience.rules.yml]
evaluation_interval: 1m

tests:
  - name: 0.6% of calls unanswered, across two instances
    interval: 1m
    input_series:
      - series: 'http_client_requests_seconds_count{namespace="shop", job="orders", instance="a", client_name="billing", status="200"}'
        values: 0+494x40
      - series: 'http_client_requests_seconds_count{namespace="shop", job="orders", instance="b", client_name="billing", status="200"}'
        values: 0+500x40
      - series: 'http_client_requests_seconds_count{namespace="shop", job="orders", instance="a", client_name="billing", status="CLIENT_ERROR"}'
        values: 0+6x20 120x20
    alert_rule_test:
      - {eval_time: 10m, alertname: AvailClientTimeouts}
      - eval_time: 11m
        alertname: AvailClientTimeouts
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, job: orders, client_name: billing}
            exp_annotations:
              summary: Calls to a dependency time out or cannot connect.
              description: Too many calls from shop/orders to billing have got no response, for at least 10m.
              runbook_url: docs/runbooks/AvailClientTimeouts.md
      - {eval_time: 27m, alertname: AvailClientTimeouts}

  - name: a time limiter gives up on 0.6% in one cluster of two, off Kubernetes
    interval: 1m
    input_series:
      - series: 'resilience4j_timelimiter_calls_total{cluster="eu", job="orders", name="billing", kind="successful"}'
        values: 0+994x20
      - series: 'resilience4j_timelimiter_calls_total{cluster="eu", job="orders", name="billing", kind="timeout"}'
        values: 0+6x20
      - series: 'resilience4j_timelimiter_calls_total{cluster="us", job="orders", name="billing", kind="successful"}'
        values: 0+896x20
      - series: 'resilience4j_timelimiter_calls_total{cluster="us", job="orders", name="billing", kind="failed"}'
        values: 0+100x20
      - series: 'resilience4j_timelimiter_calls_total{cluster="us", job="orders", name="billing", kind="timeout"}'
        values: 0+4x20
    alert_rule_test:
      - eval_time: 15m
        alertname: AvailClientTimeouts
        exp_alerts:
          - exp_labels: {severity: warning, cluster: eu, job: orders, client_name: billing}
            exp_annotations:
              summary: Calls to a dependency time out or cannot connect.
              description: Too many calls from orders to billing have got no response, for at least 10m.
              runbook_url: docs/runbooks/AvailClientTimeouts.md

  - name: 0.4% unanswered beside many 500s, and one timeout on a quiet client
    interval: 1m
    input_series:
      - series: 'http_client_requests_seconds_count{job="orders", client_name="billing", status="500"}'
        values: 0+996x30
      - series: 'http_client_requests_seconds_count{job="orders", client_name="billing", status="CLIENT_ERROR"}'
        values: 0+4x30
      - series: 'http_client_requests_seconds_count{job="orders", client_name="mail", status="CLIENT_ERROR"}'
        values: 0x5 1x25
    promql_expr_test:
      - {eval_time: 30m, expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])'}

  - name: 85% of one retry's calls are retried, 75% of another's, and a third is idle
    interval: 1m
    input_series:
      - series: 'resilience4j_retry_calls_total{namespace="shop", job="orders", name="billing", kind="successful_without_retry"}'
        values: 0+15x40
      - series: 'resilience4j_retry_calls_total{namespace="shop", job="orders", name="billing", kind="successful_with_retry"}'
        values: 0+45x20 900x20
      - series: 'resilience4j_retry_calls_total{namespace="shop", job="orders", name="billing", kind="failed_with_retry"}'
        values: 0+40x20 800x20
      - series: 'resilience4j_retry_calls_total{namespace="shop", job="orders", name="stock", kind="failed_without_retry"}'
        values: 0+25x40
      - series: 'resilience4j_retry_calls_total{namespace="shop", job="orders", name="stock", kind="successful_with_retry"}'
        values: 0+75x40
      - series: 'resilience4j_retry_calls_total{namespace="shop", job="orders", name="mail", kind="failed_with_retry"}'
        values: 7x40
    alert_rule_test:
      - {eval_time: 10m, alertname: AvailRetryAmplification}
      - eval_time: 11m
        alertname: AvailRetryAmplification
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, job: orders, name: billing}
            exp_annotations:
              summary: Retries multiply the load on a dependency.
              description: The retry billing of shop/orders has made over 1.8 attempts a call for at least 10m.
              runbook_url: docs/runbooks/AvailRetryAmplification.md
      - {eval_time: 27m, alertname: AvailRetryAmplification}

  - name: one instance's breaker opens three times
    interval: 1m
    input_series:
      - series: 'resilience4j_circuitbreaker_state{namespace="shop", job="orders", instance="a", name="billing", state="closed"}'
        values: 1x4 0 1x8 0 1x8 0 1x20
      - series: 'resilience4j_circuitbreaker_state{namespace="shop", job="orders", instance="b", name="billing", state="closed"}'
        values: 1x46
    alert_rule_test:
      - {eval_time: 24m, alertname: AvailCircuitBreakerFlapping}
      - eval_time: 25m
        alertname: AvailCircuitBreakerFlapping
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, job: orders, name: billing}
            exp_annotations:
              summary: A circuit breaker keeps closing and opening again.
              description: The breaker billing has opened at least 3 times in 30m on one instance of shop/orders.
              runbook_url: docs/runbooks/AvailCircuitBreakerFlapping.md
      - {eval_time: 36m, alertname: AvailCircuitBreakerFlapping}

  - name: one outage opens the breakers of three instances, which keep trying half-open
    interval: 1m
    input_series:
      - series: 'resilience4j_circuitbreaker_state{job="orders", instance="a", name="billing", state="closed"}'
        values: 1x4 0x9 1x9
      - series: 'resilience4j_circuitbreaker_state{job="orders", instance="b", name="billing", state="closed"}'
        values: 1x4 0x9 1x9
      - series: 'resilience4j_circuitbreaker_state{job="orders", instance="c", name="billing", state="closed"}'
        values: 1x4 0x9 1x9
      - series: 'resilience4j_circuitbreaker_state{job="orders", instance="a", name="billing", state="open"}'
        values: 0x4 1 0 1 0 1 0 1 0 1 0x10
    promql_expr_test:
      - {eval_time: 24m, expr: 'count_over_time(ALERTS[1h])'}
