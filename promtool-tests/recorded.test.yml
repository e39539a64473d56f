# Recorded from the real exporter by internal/replay. `make generate` records it again.
rule_files:
  - ../rules/availexporter.rules.yml
evaluation_interval: 15s
tests:
  - name: row 1/rolling deploy/kubernetes
    interval: 15s
    input_series:
      - series: avail_drain_budget_remaining_seconds{budget="app", instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _x19 26 11 stale _x42
      - series: avail_drain_budget_remaining_seconds{budget="app", instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _x33 33.7 19.3 stale _x28
      - series: avail_drain_budget_remaining_seconds{budget="platform", instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _x19 50.7 35.7 stale _x42
      - series: avail_drain_budget_remaining_seconds{budget="platform", instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _x33 58.7 43.7 stale _x28
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x62
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x62
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x62
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x62
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x62
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x62
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x62
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x62
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x62
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x62
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x62
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x62
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x62
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x62
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x62
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x62
      - series: avail_indicator_slowest_seconds{indicator="db", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x2 0+0x61
      - series: avail_indicator_slowest_seconds{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x19 0+0x44
      - series: avail_indicator_slowest_seconds{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x2 0+0x61
      - series: avail_indicator_slowest_seconds{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x19 0+0x44
      - series: avail_instances_desired{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 2+0x62
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="broken", workload="orders"}
        values: _ 0+0x62
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="draining", workload="orders"}
        values: _ 0+0x17 1+0x1 0+0x11 1+0x1 0+0x28
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="ready", workload="orders"}
        values: _ 2+0x62
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="refusing", workload="orders"}
        values: _ 0+0x62
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="starting", workload="orders"}
        values: _ 0+0x5 1+0x11 0+0x1 1+0x11 0+0x30
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="stopped", workload="orders"}
        values: _ 0+0x62
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unknown", workload="orders"}
        values: _ 0+0x62
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unreachable", workload="orders"}
        values: _ 0+0x62
      - series: avail_last_shutdown_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", outcome="clean", workload="orders"}
        values: _x21 310+0x14 528+0x27
      - series: avail_outage_excused{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 0+0x62
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="crash", workload="orders"}
        values: _ 0+0x62
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="liveness", workload="orders"}
        values: _ 0+0x62
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="oom", workload="orders"}
        values: _ 0+0x62
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="unknown", workload="orders"}
        values: _ 0+0x62
      - series: avail_shutdown_budget_used_max_ratio{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x21 0.733+0x42
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x19 stale _x42
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x33 stale _x28
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _x7 0+0x56
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-4", workload="orders"}
        values: _x21 0+0x42
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x19 stale _x42
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x33 stale _x28
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _x7 0+0x56
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-4", workload="orders"}
        values: _x21 0+0x42
      - series: avail_target_new{instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _x7 1+0x11 stale _x44
      - series: avail_target_new{instance="replica-0", job="availexporter", namespace="shop", target="orders-4", workload="orders"}
        values: _x21 1+0x11 stale _x30
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 1+0x17 0+0x1 stale _x42
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 1+0x31 0+0x1 stale _x28
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _x7 0+0x11 1+0x44
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-4", workload="orders"}
        values: _x21 0+0x11 1+0x30
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x19 stale _x42
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x33 stale _x28
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _x7 0+0x56
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-4", workload="orders"}
        values: _x21 0+0x42
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="deploy", state="draining", target="orders-1", workload="orders"}
        values: _x19 276+0x1 stale _x42
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="deploy", state="draining", target="orders-2", workload="orders"}
        values: _x33 495+0x1 stale _x28
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-1", workload="orders"}
        values: _ 10+0x17 stale _x44
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-2", workload="orders"}
        values: _ 10+0x31 stale _x30
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="started", state="ready", target="orders-3", workload="orders"}
        values: _x19 276+0x44
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="started", state="ready", target="orders-4", workload="orders"}
        values: _x33 494+0x30
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="started", state="starting", target="orders-3", workload="orders"}
        values: _x7 91+0x11 stale _x44
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="started", state="starting", target="orders-4", workload="orders"}
        values: _x21 309+0x11 stale _x30
      - series: availexporter_blind{cause="all_timeouts", instance="replica-0", job="availexporter"}
        values: _ 0+0x62
      - series: availexporter_blind{cause="local_error", instance="replica-0", job="availexporter"}
        values: _ 0+0x62
      - series: availexporter_blind{cause="watch_lost", instance="replica-0", job="availexporter"}
        values: _ 0+0x62
      - series: availexporter_build_info{instance="replica-0", job="availexporter"}
        values: _ 1+0x62
      - series: availexporter_config_last_reload_successful{instance="replica-0", job="availexporter"}
        values: _ 1+0x62
      - series: availexporter_shard_index{instance="replica-0", job="availexporter"}
        values: _ 0+0x62
      - series: availexporter_shards{instance="replica-0", job="availexporter"}
        values: _ 1+0x62
      - series: availexporter_storage_healthy{instance="replica-0", job="availexporter"}
        values: _ 1+0x62
      - series: availexporter_targets_invalid{instance="replica-0", job="availexporter"}
        values: _ 0+0x62
    promql_expr_test:
      - eval_time: 15m45s
        expr: min_over_time(timestamp(ALERTS{alertstate="firing"})[1h:15s])
        exp_samples: []
      - eval_time: 15m45s
        expr: timestamp(ALERTS{alertstate="firing"})
        exp_samples: []
  - name: row 1/Recreate deploy/kubernetes
    interval: 15s
    input_series:
      - series: avail_drain_budget_remaining_seconds{budget="app", instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _x6 31.2 16.2 stale _x39
      - series: avail_drain_budget_remaining_seconds{budget="app", instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _x6 31.2 16.2 stale _x39
      - series: avail_drain_budget_remaining_seconds{budget="app", instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _x6 31.2 16.2 stale _x39
      - series: avail_drain_budget_remaining_seconds{budget="platform", instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _x6 56.2 41.2 stale _x39
      - series: avail_drain_budget_remaining_seconds{budget="platform", instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _x6 56.2 41.2 stale _x39
      - series: avail_drain_budget_remaining_seconds{budget="platform", instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _x6 56.2 41.2 stale _x39
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 3+0x4 0+0x13 3+0x27
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 3+0x4 0+0x13 3+0x27
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 3+0x4 0+0x13 3+0x27
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 3+0x4 0+0x13 3+0x27
      - series: avail_indicator_slowest_seconds{indicator="db", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 0+0x4 stale _x13 0+0x27
      - series: avail_indicator_slowest_seconds{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x20 0+0x27
      - series: avail_indicator_slowest_seconds{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 0+0x4 stale _x13 0+0x27
      - series: avail_indicator_slowest_seconds{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x20 0+0x27
      - series: avail_instances_desired{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 3+0x46
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="broken", workload="orders"}
        values: _ 0+0x46
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="draining", workload="orders"}
        values: _ 0+0x4 3+0x1 0+0x39
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="ready", workload="orders"}
        values: _ 3+0x4 0+0x13 3+0x27
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="refusing", workload="orders"}
        values: _ 0+0x46
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="starting", workload="orders"}
        values: _ 0+0x6 3+0x11 0+0x27
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="stopped", workload="orders"}
        values: _ 0+0x46
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unknown", workload="orders"}
        values: _ 0+0x46
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unreachable", workload="orders"}
        values: _ 0+0x46
      - series: avail_last_shutdown_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", outcome="clean", workload="orders"}
        values: _x8 120+0x39
      - series: avail_outage_excused{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 0+0x4 1+0x13 0+0x27
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="crash", workload="orders"}
        values: _ 0+0x46
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="liveness", workload="orders"}
        values: _ 0+0x46
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="oom", workload="orders"}
        values: _ 0+0x46
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="unknown", workload="orders"}
        values: _ 0+0x46
      - series: avail_shutdown_budget_used_max_ratio{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x8 0.733+0x39
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x6 stale _x39
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x6 stale _x39
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _ 0+0x6 stale _x39
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-4", workload="orders"}
        values: _x8 0+0x39
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-5", workload="orders"}
        values: _x8 0+0x39
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-6", workload="orders"}
        values: _x8 0+0x39
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x6 stale _x39
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x6 stale _x39
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _ 0+0x6 stale _x39
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-4", workload="orders"}
        values: _x8 0+0x39
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-5", workload="orders"}
        values: _x8 0+0x39
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-6", workload="orders"}
        values: _x8 0+0x39
      - series: avail_target_new{instance="replica-0", job="availexporter", namespace="shop", target="orders-4", workload="orders"}
        values: _x8 1+0x11 stale _x27
      - series: avail_target_new{instance="replica-0", job="availexporter", namespace="shop", target="orders-5", workload="orders"}
        values: _x8 1+0x11 stale _x27
      - series: avail_target_new{instance="replica-0", job="availexporter", namespace="shop", target="orders-6", workload="orders"}
        values: _x8 1+0x11 stale _x27
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 1+0x4 0+0x1 stale _x39
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 1+0x4 0+0x1 stale _x39
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _ 1+0x4 0+0x1 stale _x39
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-4", workload="orders"}
        values: _x8 0+0x11 1+0x27
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-5", workload="orders"}
        values: _x8 0+0x11 1+0x27
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-6", workload="orders"}
        values: _x8 0+0x11 1+0x27
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x6 stale _x39
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x6 stale _x39
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _ 0+0x6 stale _x39
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-4", workload="orders"}
        values: _x8 0+0x39
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-5", workload="orders"}
        values: _x8 0+0x39
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-6", workload="orders"}
        values: _x8 0+0x39
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="deploy", state="draining", target="orders-1", workload="orders"}
        values: _x6 86+0x1 stale _x39
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="deploy", state="draining", target="orders-2", workload="orders"}
        values: _x6 87+0x1 stale _x39
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="deploy", state="draining", target="orders-3", workload="orders"}
        values: _x6 87+0x1 stale _x39
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-1", workload="orders"}
        values: _ 5+0x4 stale _x41
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-2", workload="orders"}
        values: _ 5+0x4 stale _x41
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-3", workload="orders"}
        values: _ 5+0x4 stale _x41
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="started", state="ready", target="orders-4", workload="orders"}
        values: _x20 300+0x27
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="started", state="ready", target="orders-5", workload="orders"}
        values: _x20 300+0x27
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="started", state="ready", target="orders-6", workload="orders"}
        values: _x20 300+0x27
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="started", state="starting", target="orders-4", workload="orders"}
        values: _x8 115+0x11 stale _x27
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="started", state="starting", target="orders-5", workload="orders"}
        values: _x8 115+0x11 stale _x27
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="started", state="starting", target="orders-6", workload="orders"}
        values: _x8 115+0x11 stale _x27
      - series: availexporter_blind{cause="all_timeouts", instance="replica-0", job="availexporter"}
        values: _ 0+0x46
      - series: availexporter_blind{cause="local_error", instance="replica-0", job="availexporter"}
        values: _ 0+0x46
      - series: availexporter_blind{cause="watch_lost", instance="replica-0", job="availexporter"}
        values: _ 0+0x46
      - series: availexporter_build_info{instance="replica-0", job="availexporter"}
        values: _ 1+0x46
      - series: availexporter_config_last_reload_successful{instance="replica-0", job="availexporter"}
        values: _ 1+0x46
      - series: availexporter_shard_index{instance="replica-0", job="availexporter"}
        values: _ 0+0x46
      - series: availexporter_shards{instance="replica-0", job="availexporter"}
        values: _ 1+0x46
      - series: availexporter_storage_healthy{instance="replica-0", job="availexporter"}
        values: _ 1+0x46
      - series: availexporter_targets_invalid{instance="replica-0", job="availexporter"}
        values: _ 0+0x46
    promql_expr_test:
      - eval_time: 11m45s
        expr: min_over_time(timestamp(ALERTS{alertstate="firing"})[1h:15s])
        exp_samples: []
      - eval_time: 11m45s
        expr: timestamp(ALERTS{alertstate="firing"})
        exp_samples: []
  - name: row 1/announced restart of a lone instance/systemd
    interval: 15s
    input_series:
      - series: avail_drain_budget_remaining_seconds{budget="app", instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _x7 16.2 stale _x39
      - series: avail_drain_budget_remaining_seconds{budget="platform", instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _x7 46.2 stale _x39
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 1+0x5 0+0x12 1+0x27
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 1+0x5 0+0x12 1+0x27
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 1+0x5 0+0x12 1+0x27
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x46
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 1+0x5 0+0x12 1+0x27
      - series: avail_indicator_slowest_seconds{indicator="db", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x3 0+0x3 stale _x12 0+0x27
      - series: avail_indicator_slowest_seconds{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x20 0+0x27
      - series: avail_indicator_slowest_seconds{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x3 0+0x3 stale _x12 0+0x27
      - series: avail_indicator_slowest_seconds{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x20 0+0x27
      - series: avail_instances_desired{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 1+0x46
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="broken", workload="orders"}
        values: _ 0+0x46
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="draining", workload="orders"}
        values: _ 0+0x5 1 0+0x39
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="ready", workload="orders"}
        values: _ 1+0x5 0+0x12 1+0x27
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="refusing", workload="orders"}
        values: _ 0+0x46
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="starting", workload="orders"}
        values: _ 0+0x13 1+0x4 0+0x27
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="stopped", workload="orders"}
        values: _ 0+0x6 1+0x6 0+0x32
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unknown", workload="orders"}
        values: _ 0+0x46
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unreachable", workload="orders"}
        values: _ 0+0x46
      - series: avail_last_shutdown_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", outcome="exited", workload="orders"}
        values: _x8 120+0x39
      - series: avail_outage_excused{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 0+0x5 1+0x12 0+0x27
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="crash", workload="orders"}
        values: _ 0+0x46
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="liveness", workload="orders"}
        values: _ 0+0x46
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="oom", workload="orders"}
        values: _ 0+0x46
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="unknown", workload="orders"}
        values: _ 0+0x46
      - series: avail_shutdown_budget_used_max_ratio{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x8 0.767+0x39
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x46
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x46
      - series: avail_target_new{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _x15 1+0x4 stale _x27
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 1+0x5 0+0x12 1+0x27
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x46
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="exited", state="stopped", target="orders-1", workload="orders"}
        values: _x8 114+0x6 stale _x32
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-1", workload="orders"}
        values: _ 11+0x5 stale _x40
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="restarted", state="starting", target="orders-1", workload="orders"}
        values: _x15 223+0x4 stale _x27
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="started", state="ready", target="orders-1", workload="orders"}
        values: _x20 295+0x27
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="stop_requested", state="draining", target="orders-1", workload="orders"}
        values: _x7 91 stale _x39
      - series: availexporter_blind{cause="all_timeouts", instance="replica-0", job="availexporter"}
        values: _ 0+0x46
      - series: availexporter_blind{cause="local_error", instance="replica-0", job="availexporter"}
        values: _ 0+0x46
      - series: availexporter_blind{cause="watch_lost", instance="replica-0", job="availexporter"}
        values: _ 0+0x46
      - series: availexporter_build_info{instance="replica-0", job="availexporter"}
        values: _ 1+0x46
      - series: availexporter_config_last_reload_successful{instance="replica-0", job="availexporter"}
        values: _ 1+0x46
      - series: availexporter_shard_index{instance="replica-0", job="availexporter"}
        values: _ 0+0x46
      - series: availexporter_shards{instance="replica-0", job="availexporter"}
        values: _ 1+0x46
      - series: availexporter_storage_healthy{instance="replica-0", job="availexporter"}
        values: _ 1+0x46
      - series: availexporter_targets_invalid{instance="replica-0", job="availexporter"}
        values: _ 0+0x46
    promql_expr_test:
      - eval_time: 11m45s
        expr: min_over_time(timestamp(ALERTS{alertstate="firing"})[1h:15s])
        exp_samples: []
      - eval_time: 11m45s
        expr: timestamp(ALERTS{alertstate="firing"})
        exp_samples: []
  - name: row 3/changes state and reason/probes only
    interval: 15s
    input_series:
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x72
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x72
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x72
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x4 1+0x11 2+0x16 1+0x27 2+0x10
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x72
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x72
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x72
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x4 1+0x11 2+0x16 1+0x27 2+0x10
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x72
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x72
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x72
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x4 1+0x11 2+0x16 1+0x27 2+0x10
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x72
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x16 1+0x16 0+0x38
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x72
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x4 1+0x56 2+0x10
      - series: avail_indicator_slowest_seconds{indicator="db", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x2 0+0x71
      - series: avail_indicator_slowest_seconds{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x2 0+0x71
      - series: avail_indicator_slowest_seconds{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x63 0+0x10
      - series: avail_instances_desired{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 2+0x72
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="broken", workload="orders"}
        values: _ 0+0x72
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="draining", workload="orders"}
        values: _ 0+0x72
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="ready", workload="orders"}
        values: _ 2+0x4 1+0x56 2+0x10
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="refusing", workload="orders"}
        values: _ 0+0x16 1+0x16 0+0x38
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="starting", workload="orders"}
        values: _ 0+0x72
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="stopped", workload="orders"}
        values: _ 0+0x72
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unknown", workload="orders"}
        values: _ 0+0x72
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unreachable", workload="orders"}
        values: _ 0+0x4 1+0x11 0+0x16 1+0x27 0+0x10
      - series: avail_outage_excused{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 0+0x72
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="crash", workload="orders"}
        values: _ 0+0x72
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="liveness", workload="orders"}
        values: _ 0+0x72
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="oom", workload="orders"}
        values: _ 0+0x72
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="unknown", workload="orders"}
        values: _ 0+0x72
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x72
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x72
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x5 1+0x66
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x72
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 1+0x4 0+0x56 1+0x10
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 1+0x72
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x72
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x72
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="connection_reset", state="unreachable", target="orders-1", workload="orders"}
        values: _x6 88+0x11 stale _x55
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-1", workload="orders"}
        values: _ 4+0x4 stale _x67
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-2", workload="orders"}
        values: _ 5+0x72
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="recovered", state="ready", target="orders-1", workload="orders"}
        values: _x63 934+0x10
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="self_reported", state="refusing", target="orders-1", workload="orders"}
        values: _x18 266+0x16 stale _x38
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="timeout", state="unreachable", target="orders-1", workload="orders"}
        values: _x35 520+0x27 stale _x10
      - series: avail_target_unready_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _x6 88+0x56 stale _x10
      - series: availexporter_blind{cause="all_timeouts", instance="replica-0", job="availexporter"}
        values: _ 0+0x72
      - series: availexporter_blind{cause="local_error", instance="replica-0", job="availexporter"}
        values: _ 0+0x72
      - series: availexporter_blind{cause="watch_lost", instance="replica-0", job="availexporter"}
        values: _ 0+0x72
      - series: availexporter_build_info{instance="replica-0", job="availexporter"}
        values: _ 1+0x72
      - series: availexporter_config_last_reload_successful{instance="replica-0", job="availexporter"}
        values: _ 1+0x72
      - series: availexporter_shard_index{instance="replica-0", job="availexporter"}
        values: _ 0+0x72
      - series: availexporter_shards{instance="replica-0", job="availexporter"}
        values: _ 1+0x72
      - series: availexporter_storage_healthy{instance="replica-0", job="availexporter"}
        values: _ 1+0x72
      - series: availexporter_targets_invalid{instance="replica-0", job="availexporter"}
        values: _ 0+0x72
    promql_expr_test:
      - eval_time: 18m15s
        expr: min_over_time(timestamp(ALERTS{alertstate="firing"})[1h:15s])
        exp_samples:
          - labels: '{alertname="AvailUnexpectedRefusing", alertstate="firing", namespace="shop", severity="warning", target="orders-1", workload="orders"}'
            value: 390
      - eval_time: 18m15s
        expr: timestamp(ALERTS{alertstate="firing"})
        exp_samples: []
  - name: row 4/the new version crashes on start/kubernetes
    interval: 15s
    input_series:
      - series: avail_drain_budget_remaining_seconds{budget="app", instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _x55 23.2 stale _x15
      - series: avail_drain_budget_remaining_seconds{budget="platform", instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _x55 48.2 stale _x15
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x70
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x70
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x70
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x32 3 2+0x36
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x70
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x32 1 0+0x36
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x70
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x70
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x70
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x70
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x70
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x32 3 2+0x36
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x70
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x32 1 0+0x36
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x70
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x70
      - series: avail_indicator_slowest_seconds{indicator="db", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x2 0+0x69
      - series: avail_indicator_slowest_seconds{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x2 0+0x69
      - series: avail_instances_desired{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 2+0x70
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="broken", workload="orders"}
        values: _ 0+0x70
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="draining", workload="orders"}
        values: _ 0+0x53 1 0+0x15
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="ready", workload="orders"}
        values: _ 2+0x70
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="refusing", workload="orders"}
        values: _ 0+0x24 1+0x28 0+0x16
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="starting", workload="orders"}
        values: _ 0+0x4 1+0x19 0+0x45
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="stopped", workload="orders"}
        values: _ 0+0x70
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unknown", workload="orders"}
        values: _ 0+0x70
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unreachable", workload="orders"}
        values: _ 0+0x70
      - series: avail_last_shutdown_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", outcome="clean", workload="orders"}
        values: _x56 833+0x15
      - series: avail_outage_excused{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 0+0x70
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="crash", workload="orders"}
        values: _ 0+0x5 1+0x1 2+0x2 3+0x3 4+0x6 5+0x11 6+0x36
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="liveness", workload="orders"}
        values: _ 0+0x70
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="oom", workload="orders"}
        values: _ 0+0x70
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="unknown", workload="orders"}
        values: _ 0+0x70
      - series: avail_shutdown_budget_used_max_ratio{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x56 0.266+0x15
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x70
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x70
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _x6 0+0x49 stale _x15
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x70
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x70
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _x6 0+0x49 stale _x15
      - series: avail_target_new{instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _x6 1+0x49 stale _x15
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 1+0x70
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 1+0x70
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _x6 0+0x49 stale _x15
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x70
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x70
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _x6 0 1+0x1 2+0x2 3+0x3 4+0x6 5+0x11 6+0x20 stale _x15
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="deploy", state="draining", target="orders-3", workload="orders"}
        values: _x55 814 stale _x15
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-1", workload="orders"}
        values: _ 3+0x70
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-2", workload="orders"}
        values: _ 3+0x70
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="start_timeout", state="refusing", target="orders-3", workload="orders"}
        values: _x26 384+0x28 stale _x16
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="started", state="starting", target="orders-3", workload="orders"}
        values: _x6 84+0x19 stale _x45
      - series: avail_target_unready_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", target="orders-3", workload="orders"}
        values: _x26 384+0x28 stale _x16
      - series: availexporter_blind{cause="all_timeouts", instance="replica-0", job="availexporter"}
        values: _ 0+0x70
      - series: availexporter_blind{cause="local_error", instance="replica-0", job="availexporter"}
        values: _ 0+0x70
      - series: availexporter_blind{cause="watch_lost", instance="replica-0", job="availexporter"}
        values: _ 0+0x70
      - series: availexporter_build_info{instance="replica-0", job="availexporter"}
        values: _ 1+0x70
      - series: availexporter_config_last_reload_successful{instance="replica-0", job="availexporter"}
        values: _ 1+0x70
      - series: availexporter_shard_index{instance="replica-0", job="availexporter"}
        values: _ 0+0x70
      - series: availexporter_shards{instance="replica-0", job="availexporter"}
        values: _ 1+0x70
      - series: availexporter_storage_healthy{instance="replica-0", job="availexporter"}
        values: _ 1+0x70
      - series: availexporter_targets_invalid{instance="replica-0", job="availexporter"}
        values: _ 0+0x70
    promql_expr_test:
      - eval_time: 17m45s
        expr: min_over_time(timestamp(ALERTS{alertstate="firing"})[1h:15s])
        exp_samples:
          - labels: '{alertname="AvailDeployStuck", alertstate="firing", namespace="shop", severity="warning", workload="orders"}'
            value: 510
      - eval_time: 17m45s
        expr: timestamp(ALERTS{alertstate="firing"})
        exp_samples: []
  - name: row 5/three short drops in 15m/probes only
    interval: 15s
    input_series:
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x84
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x84
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x84
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x84
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x84
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x84
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x84
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x84
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x84
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x84
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x84
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x84
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x84
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x34 1 0+0x48
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x84
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x34 1 2+0x48
      - series: avail_indicator_slowest_seconds{indicator="db", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x2 0+0x83
      - series: avail_indicator_slowest_seconds{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x2 0+0x83
      - series: avail_indicator_slowest_seconds{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x37 0+0x48
      - series: avail_instances_desired{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 2+0x84
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="broken", workload="orders"}
        values: _ 0+0x84
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="draining", workload="orders"}
        values: _ 0+0x84
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="ready", workload="orders"}
        values: _ 2+0x34 1 2+0x48
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="refusing", workload="orders"}
        values: _ 0+0x34 1 0+0x48
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="starting", workload="orders"}
        values: _ 0+0x84
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="stopped", workload="orders"}
        values: _ 0+0x84
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unknown", workload="orders"}
        values: _ 0+0x84
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unreachable", workload="orders"}
        values: _ 0+0x84
      - series: avail_outage_excused{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 0+0x84
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="crash", workload="orders"}
        values: _ 0+0x84
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="liveness", workload="orders"}
        values: _ 0+0x84
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="oom", workload="orders"}
        values: _ 0+0x84
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="unknown", workload="orders"}
        values: _ 0+0x84
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x84
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x84
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x5 1+0x29 2+0x28 3+0x19
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x84
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 1+0x34 0 1+0x48
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 1+0x84
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x84
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x84
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-1", workload="orders"}
        values: _ 10+0x5 stale _x78
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-2", workload="orders"}
        values: _ 11+0x84
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="recovered", state="ready", target="orders-1", workload="orders"}
        values: _x7 96+0x28 stale 542+0x28 986+0x19
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="self_reported", state="refusing", target="orders-1", workload="orders"}
        values: _x36 536 stale _x48
      - series: avail_target_unready_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _x36 536 stale _x48
      - series: availexporter_blind{cause="all_timeouts", instance="replica-0", job="availexporter"}
        values: _ 0+0x84
      - series: availexporter_blind{cause="local_error", instance="replica-0", job="availexporter"}
        values: _ 0+0x84
      - series: availexporter_blind{cause="watch_lost", instance="replica-0", job="availexporter"}
        values: _ 0+0x84
      - series: availexporter_build_info{instance="replica-0", job="availexporter"}
        values: _ 1+0x84
      - series: availexporter_config_last_reload_successful{instance="replica-0", job="availexporter"}
        values: _ 1+0x84
      - series: availexporter_shard_index{instance="replica-0", job="availexporter"}
        values: _ 0+0x84
      - series: availexporter_shards{instance="replica-0", job="availexporter"}
        values: _ 1+0x84
      - series: availexporter_storage_healthy{instance="replica-0", job="availexporter"}
        values: _ 1+0x84
      - series: availexporter_targets_invalid{instance="replica-0", job="availexporter"}
        values: _ 0+0x84
    promql_expr_test:
      - eval_time: 21m15s
        expr: min_over_time(timestamp(ALERTS{alertstate="firing"})[1h:15s])
        exp_samples:
          - labels: '{alertname="AvailReadinessFlapping", alertstate="firing", namespace="shop", severity="warning", target="orders-1", workload="orders"}'
            value: 990
      - eval_time: 21m15s
        expr: timestamp(ALERTS{alertstate="firing"})
        exp_samples: []
  - name: row 7/liveness includes the database/kubernetes
    interval: 15s
    input_series:
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x38
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x5 2+0x4 0+0x27
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x38
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x5 0+0x12 2+0x19
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x38
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x38
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x38
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x10 0+0x7 2+0x19
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x38
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x38
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x38
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x10 0+0x7 2+0x19
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x38
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x38
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x38
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x10 0+0x7 2+0x19
      - series: avail_indicator_slowest_seconds{indicator="db", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x2 0+0x4 stale _x12 0+0x19
      - series: avail_indicator_slowest_seconds{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x20 0+0x19
      - series: avail_indicator_slowest_seconds{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x2 0+0x4 stale _x12 0+0x19
      - series: avail_indicator_slowest_seconds{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x20 0+0x19
      - series: avail_instances_desired{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 2+0x38
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="broken", workload="orders"}
        values: _ 0+0x5 2+0x4 0+0x27
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="draining", workload="orders"}
        values: _ 0+0x38
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="ready", workload="orders"}
        values: _ 2+0x5 0+0x12 2+0x19
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="refusing", workload="orders"}
        values: _ 0+0x38
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="starting", workload="orders"}
        values: _ 0+0x10 2+0x7 0+0x19
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="stopped", workload="orders"}
        values: _ 0+0x38
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unknown", workload="orders"}
        values: _ 0+0x38
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unreachable", workload="orders"}
        values: _ 0+0x38
      - series: avail_outage_excused{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 0+0x38
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="crash", workload="orders"}
        values: _ 0+0x38
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="liveness", workload="orders"}
        values: _ 0+0x10 2+0x27
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="oom", workload="orders"}
        values: _ 0+0x38
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="unknown", workload="orders"}
        values: _ 0+0x38
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x5 1+0x32
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x5 1+0x32
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x5 1+0x32
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x5 1+0x32
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 1+0x5 0+0x12 1+0x19
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 1+0x5 0+0x12 1+0x19
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x10 1+0x27
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x10 1+0x27
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-1", workload="orders"}
        values: _ 8+0x5 stale _x32
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-2", workload="orders"}
        values: _ 8+0x5 stale _x32
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="indicator_down", state="broken", target="orders-1", workload="orders"}
        values: _x7 97+0x4 stale _x27
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="indicator_down", state="broken", target="orders-2", workload="orders"}
        values: _x7 92+0x4 stale _x27
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="restarted", state="starting", target="orders-1", workload="orders"}
        values: _x12 169+0x7 stale _x19
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="restarted", state="starting", target="orders-2", workload="orders"}
        values: _x12 169+0x7 stale _x19
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="started", state="ready", target="orders-1", workload="orders"}
        values: _x20 294+0x19
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="started", state="ready", target="orders-2", workload="orders"}
        values: _x20 294+0x19
      - series: avail_target_unready_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _x7 97+0x4 stale _x27
      - series: avail_target_unready_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _x7 92+0x4 stale _x27
      - series: availexporter_blind{cause="all_timeouts", instance="replica-0", job="availexporter"}
        values: _ 0+0x38
      - series: availexporter_blind{cause="local_error", instance="replica-0", job="availexporter"}
        values: _ 0+0x38
      - series: availexporter_blind{cause="watch_lost", instance="replica-0", job="availexporter"}
        values: _ 0+0x38
      - series: availexporter_build_info{instance="replica-0", job="availexporter"}
        values: _ 1+0x38
      - series: availexporter_config_last_reload_successful{instance="replica-0", job="availexporter"}
        values: _ 1+0x38
      - series: availexporter_shard_index{instance="replica-0", job="availexporter"}
        values: _ 0+0x38
      - series: availexporter_shards{instance="replica-0", job="availexporter"}
        values: _ 1+0x38
      - series: availexporter_storage_healthy{instance="replica-0", job="availexporter"}
        values: _ 1+0x38
      - series: availexporter_targets_invalid{instance="replica-0", job="availexporter"}
        values: _ 0+0x38
    promql_expr_test:
      - eval_time: 9m45s
        expr: min_over_time(timestamp(ALERTS{alertstate="firing"})[1h:15s])
        exp_samples:
          - labels: '{alertname="AvailLivenessBrokenWidely", alertstate="firing", namespace="shop", severity="critical", workload="orders"}'
            value: 105
          - labels: '{alertname="AvailNoReadyInstances", alertstate="firing", namespace="shop", severity="critical", workload="orders"}'
            value: 165
      - eval_time: 9m45s
        expr: timestamp(ALERTS{alertstate="firing"})
        exp_samples: []
  - name: row 8/three crashes in quick succession/systemd
    interval: 15s
    input_series:
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x32
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x32
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x32
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x4 1+0x2 2+0x3 1+0x2 2+0x2 1+0x2 2+0x11
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x32
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x32
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x32
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x4 1+0x2 2+0x3 1+0x2 2+0x2 1+0x2 2+0x11
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x32
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x32
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x32
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x4 1+0x2 2+0x3 1+0x2 2+0x2 1+0x2 2+0x11
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x32
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x32
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x32
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x4 1+0x2 2+0x3 1+0x2 2+0x2 1+0x2 2+0x11
      - series: avail_indicator_slowest_seconds{indicator="db", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x2 0+0x31
      - series: avail_indicator_slowest_seconds{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x9 0+0x3 stale _x8 0+0x11
      - series: avail_indicator_slowest_seconds{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x2 0+0x31
      - series: avail_indicator_slowest_seconds{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x9 0+0x3 stale _x8 0+0x11
      - series: avail_instances_desired{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 2+0x32
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="broken", workload="orders"}
        values: _ 0+0x32
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="draining", workload="orders"}
        values: _ 0+0x32
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="ready", workload="orders"}
        values: _ 2+0x4 1+0x2 2+0x3 1+0x2 2+0x2 1+0x2 2+0x11
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="refusing", workload="orders"}
        values: _ 0+0x32
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="starting", workload="orders"}
        values: _ 0+0x6 1 0+0x5 1 0+0x4 1 0+0x11
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="stopped", workload="orders"}
        values: _ 0+0x32
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unknown", workload="orders"}
        values: _ 0+0x32
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unreachable", workload="orders"}
        values: _ 0+0x4 1+0x1 0+0x4 1+0x1 0+0x3 1+0x1 0+0x12
      - series: avail_outage_excused{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 0+0x32
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="crash", workload="orders"}
        values: _ 0+0x4 1+0x6 2+0x6 3+0x13
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="liveness", workload="orders"}
        values: _ 0+0x32
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="oom", workload="orders"}
        values: _ 0+0x32
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="unknown", workload="orders"}
        values: _ 0+0x32
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x32
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x32
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x4 1+0x6 2+0x6 3+0x13
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x32
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 1+0x4 0+0x2 1+0x3 0+0x2 1+0x2 0+0x2 1+0x11
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 1+0x32
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x4 1+0x6 2+0x6 3+0x13
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x32
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="exited", state="unreachable", target="orders-1", workload="orders"}
        values: _x6 84+0x1 stale _x4 184+0x1 stale _x3 284+0x1 stale _x12
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-1", workload="orders"}
        values: _ 3+0x4 stale _x27
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-2", workload="orders"}
        values: _ 4+0x32
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="restarted", state="starting", target="orders-1", workload="orders"}
        values: _x8 113 stale _x5 213 stale _x4 313 stale _x11
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="started", state="ready", target="orders-1", workload="orders"}
        values: _x9 125+0x3 stale _x2 225+0x2 stale _x2 325+0x11
      - series: avail_target_unready_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _x6 84+0x1 stale _x4 184+0x1 stale _x3 284+0x1 stale _x12
      - series: availexporter_blind{cause="all_timeouts", instance="replica-0", job="availexporter"}
        values: _ 0+0x32
      - series: availexporter_blind{cause="local_error", instance="replica-0", job="availexporter"}
        values: _ 0+0x32
      - series: availexporter_blind{cause="watch_lost", instance="replica-0", job="availexporter"}
        values: _ 0+0x32
      - series: availexporter_build_info{instance="replica-0", job="availexporter"}
        values: _ 1+0x32
      - series: availexporter_config_last_reload_successful{instance="replica-0", job="availexporter"}
        values: _ 1+0x32
      - series: availexporter_shard_index{instance="replica-0", job="availexporter"}
        values: _ 0+0x32
      - series: availexporter_shards{instance="replica-0", job="availexporter"}
        values: _ 1+0x32
      - series: availexporter_storage_healthy{instance="replica-0", job="availexporter"}
        values: _ 1+0x32
      - series: availexporter_targets_invalid{instance="replica-0", job="availexporter"}
        values: _ 0+0x32
    promql_expr_test:
      - eval_time: 8m15s
        expr: min_over_time(timestamp(ALERTS{alertstate="firing"})[1h:15s])
        exp_samples:
          - labels: '{alertname="AvailRestartLoop", alertstate="firing", namespace="shop", severity="warning", target="orders-1", workload="orders"}'
            value: 300
      - eval_time: 8m15s
        expr: timestamp(ALERTS{alertstate="firing"})
        exp_samples:
          - labels: '{alertname="AvailRestartLoop", alertstate="firing", namespace="shop", severity="warning", target="orders-1", workload="orders"}'
            value: 495
  - name: row 9/gives up on its requests and is then killed/kubernetes
    interval: 15s
    input_series:
      - series: avail_drain_budget_remaining_seconds{budget="app", instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _x7 24.5 9.48 stale _x17
      - series: avail_drain_budget_remaining_seconds{budget="platform", instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _x7 49.5 34.5 19.5 4.46 stale _x15
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x25
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x25
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x25
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x5 1+0x19
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x25
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x25
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x25
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x5 1+0x19
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x25
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x25
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x25
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x5 1+0x19
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x25
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x25
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x25
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x5 1+0x19
      - series: avail_indicator_slowest_seconds{indicator="db", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x3 0+0x23
      - series: avail_indicator_slowest_seconds{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x3 0+0x23
      - series: avail_instances_desired{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 2+0x25
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="broken", workload="orders"}
        values: _ 0+0x25
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="draining", workload="orders"}
        values: _ 0+0x5 1+0x3 0+0x15
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="ready", workload="orders"}
        values: _ 2+0x5 1+0x19
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="refusing", workload="orders"}
        values: _ 0+0x25
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="starting", workload="orders"}
        values: _ 0+0x25
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="stopped", workload="orders"}
        values: _ 0+0x25
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unknown", workload="orders"}
        values: _ 0+0x25
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unreachable", workload="orders"}
        values: _ 0+0x25
      - series: avail_last_shutdown_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", outcome="aborted", workload="orders"}
        values: _x9 135+0x17
      - series: avail_last_shutdown_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", outcome="killed", workload="orders"}
        values: _x11 155+0x15
      - series: avail_outage_excused{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 0+0x25
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="crash", workload="orders"}
        values: _ 0+0x25
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="liveness", workload="orders"}
        values: _ 0+0x25
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="oom", workload="orders"}
        values: _ 0+0x25
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="unknown", workload="orders"}
        values: _ 0+0x25
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x9 stale _x15
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x25
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x9 stale _x15
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x25
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 1+0x5 0+0x3 stale _x15
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 1+0x25
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x9 stale _x15
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x25
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="deploy", state="draining", target="orders-1", workload="orders"}
        values: _x7 95+0x3 stale _x15
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-1", workload="orders"}
        values: _ 14+0x5 stale _x19
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-2", workload="orders"}
        values: _ 14+0x25
      - series: availexporter_blind{cause="all_timeouts", instance="replica-0", job="availexporter"}
        values: _ 0+0x25
      - series: availexporter_blind{cause="local_error", instance="replica-0", job="availexporter"}
        values: _ 0+0x25
      - series: availexporter_blind{cause="watch_lost", instance="replica-0", job="availexporter"}
        values: _ 0+0x25
      - series: availexporter_build_info{instance="replica-0", job="availexporter"}
        values: _ 1+0x25
      - series: availexporter_config_last_reload_successful{instance="replica-0", job="availexporter"}
        values: _ 1+0x25
      - series: availexporter_shard_index{instance="replica-0", job="availexporter"}
        values: _ 0+0x25
      - series: availexporter_shards{instance="replica-0", job="availexporter"}
        values: _ 1+0x25
      - series: availexporter_storage_healthy{instance="replica-0", job="availexporter"}
        values: _ 1+0x25
      - series: availexporter_targets_invalid{instance="replica-0", job="availexporter"}
        values: _ 0+0x25
    promql_expr_test:
      - eval_time: 6m30s
        expr: min_over_time(timestamp(ALERTS{alertstate="firing"})[1h:15s])
        exp_samples:
          - labels: '{alertname="AvailShutdownOverrun", alertstate="firing", namespace="shop", severity="warning", workload="orders"}'
            value: 135
      - eval_time: 6m30s
        expr: timestamp(ALERTS{alertstate="firing"})
        exp_samples:
          - labels: '{alertname="AvailShutdownOverrun", alertstate="firing", namespace="shop", severity="warning", workload="orders"}'
            value: 390
  - name: row 12/the exporter restarts in mid-outage/kubernetes
    interval: 15s
    input_series:
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x7 stale _ 2+0x11 stale 2+0x26
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x7 stale _ 2+0x11 stale 2+0x26
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x7 stale _ 2+0x11 stale 2+0x26
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="orders"}
        values: _ 0+0x5 2+0x1 stale _ 2+0x11 stale 2+0x14 0+0x11
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="orders"}
        values: _ 2+0x5 0+0x1 stale _ 0+0x11 stale 0+0x14 2+0x11
      - series: avail_indicator_slowest_seconds{indicator="db", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x2 0+0x4 stale _x31 0+0x11
      - series: avail_indicator_slowest_seconds{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x2 0+0x4 stale _x31 0+0x11
      - series: avail_indicator_slowest_seconds{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _x39 0+0x11
      - series: avail_instances_desired{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 2+0x7 stale _ 2+0x11 stale 2+0x26
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="broken", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="draining", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="ready", workload="orders"}
        values: _ 2+0x5 0+0x1 stale _ 0+0x11 stale 0+0x14 2+0x11
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="refusing", workload="orders"}
        values: _ 0+0x5 2+0x1 stale _ 2+0x11 stale 2+0x14 0+0x11
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="starting", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="stopped", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unknown", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unreachable", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_outage_excused{instance="replica-0", job="availexporter", namespace="shop", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="crash", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="liveness", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="oom", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="unknown", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x5 1+0x1 stale _ 0+0x11 stale 0+0x26
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x5 1+0x1 stale _ 0+0x11 stale 0+0x26
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 1+0x5 0+0x1 stale _ 0+0x11 stale 0+0x14 1+0x11
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 1+0x5 0+0x1 stale _ 0+0x11 stale 0+0x14 1+0x11
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-1", workload="orders"}
        values: _ 11+0x5 stale _x43
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="orders-2", workload="orders"}
        values: _ 11+0x5 stale _x43
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="recovered", state="ready", target="orders-1", workload="orders"}
        values: _x39 577+0x11
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="recovered", state="ready", target="orders-2", workload="orders"}
        values: _x39 577+0x11
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="self_reported", state="refusing", target="orders-1", workload="orders"}
        values: _x7 93+0x1 stale _ 151+0x11 stale 351+0x14 stale _x11
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="self_reported", state="refusing", target="orders-2", workload="orders"}
        values: _x7 92+0x1 stale _ 151+0x11 stale 351+0x14 stale _x11
      - series: avail_target_unready_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", target="orders-1", workload="orders"}
        values: _x7 93+0x1 stale _ 93+0x11 stale 351+0x14 stale _x11
      - series: avail_target_unready_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", target="orders-2", workload="orders"}
        values: _x7 92+0x1 stale _ 92+0x11 stale 351+0x14 stale _x11
      - series: availexporter_blind{cause="all_timeouts", instance="replica-0", job="availexporter"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: availexporter_blind{cause="local_error", instance="replica-0", job="availexporter"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: availexporter_blind{cause="watch_lost", instance="replica-0", job="availexporter"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: availexporter_build_info{instance="replica-0", job="availexporter"}
        values: _ 1+0x7 stale _ 1+0x11 stale 1+0x26
      - series: availexporter_config_last_reload_successful{instance="replica-0", job="availexporter"}
        values: _ 1+0x7 stale _ 1+0x11 stale 1+0x26
      - series: availexporter_shard_index{instance="replica-0", job="availexporter"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
      - series: availexporter_shards{instance="replica-0", job="availexporter"}
        values: _ 1+0x7 stale _ 1+0x11 stale 1+0x26
      - series: availexporter_storage_healthy{instance="replica-0", job="availexporter"}
        values: _ 1+0x7 stale _ 1+0x11 stale 1+0x26
      - series: availexporter_targets_invalid{instance="replica-0", job="availexporter"}
        values: _ 0+0x7 stale _ 0+0x11 stale 0+0x26
    promql_expr_test:
      - eval_time: 12m30s
        expr: min_over_time(timestamp(ALERTS{alertstate="firing"})[1h:15s])
        exp_samples:
          - labels: '{alertname="AvailNoReadyInstances", alertstate="firing", namespace="shop", severity="critical", workload="orders"}'
            value: 165
          - labels: '{alertname="AvailUnexpectedRefusing", alertstate="firing", namespace="shop", severity="warning", target="orders-1", workload="orders"}'
            value: 405
          - labels: '{alertname="AvailUnexpectedRefusing", alertstate="firing", namespace="shop", severity="warning", target="orders-2", workload="orders"}'
            value: 405
      - eval_time: 12m30s
        expr: timestamp(ALERTS{alertstate="firing"})
        exp_samples: []
  - name: row 16/a database that three workloads need/probes only
    interval: 15s
    input_series:
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="bystander"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="bystander"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service0"}
        values: _ 0+0x4 1+0x31 0+0x7
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service1"}
        values: _ 0+0x4 1+0x27 0+0x11
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service2"}
        values: _ 0+0x4 1+0x27 0+0x11
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="bystander"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="bystander"}
        values: _ 1+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service0"}
        values: _ 1+0x4 0+0x31 1+0x7
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service1"}
        values: _ 1+0x4 0+0x27 1+0x11
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service2"}
        values: _ 1+0x4 0+0x27 1+0x11
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="bystander"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="bystander"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="bystander"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="bystander"}
        values: _ 1+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service0"}
        values: _ 1+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service1"}
        values: _ 1+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service2"}
        values: _ 1+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="bystander"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="bystander"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="bystander"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="bystander"}
        values: _ 1+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service0"}
        values: _ 1+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service1"}
        values: _ 1+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service2"}
        values: _ 1+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="bystander"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="bystander"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="bystander"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="bystander"}
        values: _ 1+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service0"}
        values: _ 1+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service1"}
        values: _ 1+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service2"}
        values: _ 1+0x44
      - series: avail_indicator_slowest_seconds{indicator="db", instance="replica-0", job="availexporter", namespace="shop", workload="bystander"}
        values: _x2 0+0x43
      - series: avail_indicator_slowest_seconds{indicator="db", instance="replica-0", job="availexporter", namespace="shop", workload="service0"}
        values: _x3 0+0x2 stale _x31 0+0x7
      - series: avail_indicator_slowest_seconds{indicator="db", instance="replica-0", job="availexporter", namespace="shop", workload="service1"}
        values: _x3 0+0x2 stale _x27 0+0x11
      - series: avail_indicator_slowest_seconds{indicator="db", instance="replica-0", job="availexporter", namespace="shop", workload="service2"}
        values: _x3 0+0x2 stale _x27 0+0x11
      - series: avail_indicator_slowest_seconds{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", workload="bystander"}
        values: _x2 0+0x43
      - series: avail_indicator_slowest_seconds{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", workload="service0"}
        values: _x3 0+0x2 stale _x31 0+0x7
      - series: avail_indicator_slowest_seconds{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", workload="service1"}
        values: _x3 0+0x2 stale _x27 0+0x11
      - series: avail_indicator_slowest_seconds{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", workload="service2"}
        values: _x3 0+0x2 stale _x27 0+0x11
      - series: avail_indicator_slowest_seconds{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", workload="service0"}
        values: _x38 0+0x7
      - series: avail_indicator_slowest_seconds{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", workload="service1"}
        values: _x34 0+0x11
      - series: avail_indicator_slowest_seconds{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", workload="service2"}
        values: _x34 0+0x11
      - series: avail_instances_desired{instance="replica-0", job="availexporter", namespace="shop", workload="bystander"}
        values: _ 1+0x44
      - series: avail_instances_desired{instance="replica-0", job="availexporter", namespace="shop", workload="service0"}
        values: _ 1+0x44
      - series: avail_instances_desired{instance="replica-0", job="availexporter", namespace="shop", workload="service1"}
        values: _ 1+0x44
      - series: avail_instances_desired{instance="replica-0", job="availexporter", namespace="shop", workload="service2"}
        values: _ 1+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="broken", workload="bystander"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="broken", workload="service0"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="broken", workload="service1"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="broken", workload="service2"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="draining", workload="bystander"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="draining", workload="service0"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="draining", workload="service1"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="draining", workload="service2"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="ready", workload="bystander"}
        values: _ 1+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="ready", workload="service0"}
        values: _ 1+0x4 0+0x31 1+0x7
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="ready", workload="service1"}
        values: _ 1+0x4 0+0x27 1+0x11
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="ready", workload="service2"}
        values: _ 1+0x4 0+0x27 1+0x11
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="refusing", workload="bystander"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="refusing", workload="service0"}
        values: _ 0+0x4 1+0x31 0+0x7
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="refusing", workload="service1"}
        values: _ 0+0x4 1+0x27 0+0x11
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="refusing", workload="service2"}
        values: _ 0+0x4 1+0x27 0+0x11
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="starting", workload="bystander"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="starting", workload="service0"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="starting", workload="service1"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="starting", workload="service2"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="stopped", workload="bystander"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="stopped", workload="service0"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="stopped", workload="service1"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="stopped", workload="service2"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unknown", workload="bystander"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unknown", workload="service0"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unknown", workload="service1"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unknown", workload="service2"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unreachable", workload="bystander"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unreachable", workload="service0"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unreachable", workload="service1"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unreachable", workload="service2"}
        values: _ 0+0x44
      - series: avail_outage_excused{instance="replica-0", job="availexporter", namespace="shop", workload="bystander"}
        values: _ 0+0x44
      - series: avail_outage_excused{instance="replica-0", job="availexporter", namespace="shop", workload="service0"}
        values: _ 0+0x44
      - series: avail_outage_excused{instance="replica-0", job="availexporter", namespace="shop", workload="service1"}
        values: _ 0+0x44
      - series: avail_outage_excused{instance="replica-0", job="availexporter", namespace="shop", workload="service2"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="crash", workload="bystander"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="crash", workload="service0"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="crash", workload="service1"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="crash", workload="service2"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="liveness", workload="bystander"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="liveness", workload="service0"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="liveness", workload="service1"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="liveness", workload="service2"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="oom", workload="bystander"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="oom", workload="service0"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="oom", workload="service1"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="oom", workload="service2"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="unknown", workload="bystander"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="unknown", workload="service0"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="unknown", workload="service1"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="unknown", workload="service2"}
        values: _ 0+0x44
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="bystander-1", workload="bystander"}
        values: _ 0+0x44
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="service0-1", workload="service0"}
        values: _ 0+0x44
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="service1-1", workload="service1"}
        values: _ 0+0x44
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="service2-1", workload="service2"}
        values: _ 0+0x44
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="bystander-1", workload="bystander"}
        values: _ 0+0x44
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="service0-1", workload="service0"}
        values: _ 0+0x5 1+0x38
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="service1-1", workload="service1"}
        values: _ 0+0x5 1+0x38
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="service2-1", workload="service2"}
        values: _ 0+0x5 1+0x38
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="bystander-1", workload="bystander"}
        values: _ 1+0x44
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="service0-1", workload="service0"}
        values: _ 1+0x4 0+0x31 1+0x7
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="service1-1", workload="service1"}
        values: _ 1+0x4 0+0x27 1+0x11
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="service2-1", workload="service2"}
        values: _ 1+0x4 0+0x27 1+0x11
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="bystander-1", workload="bystander"}
        values: _ 0+0x44
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="service0-1", workload="service0"}
        values: _ 0+0x44
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="service1-1", workload="service1"}
        values: _ 0+0x44
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="service2-1", workload="service2"}
        values: _ 0+0x44
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="bystander-1", workload="bystander"}
        values: _ 7+0x44
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="service0-1", workload="service0"}
        values: _ 8+0x4 stale _x39
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="service1-1", workload="service1"}
        values: _ 8+0x4 stale _x39
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="service2-1", workload="service2"}
        values: _ 7+0x4 stale _x39
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="indicator_down", state="refusing", target="service0-1", workload="service0"}
        values: _x6 88+0x31 stale _x7
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="indicator_down", state="refusing", target="service1-1", workload="service1"}
        values: _x6 88+0x27 stale _x11
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="indicator_down", state="refusing", target="service2-1", workload="service2"}
        values: _x6 89+0x27 stale _x11
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="recovered", state="ready", target="service0-1", workload="service0"}
        values: _x38 568+0x7
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="recovered", state="ready", target="service1-1", workload="service1"}
        values: _x34 508+0x11
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="recovered", state="ready", target="service2-1", workload="service2"}
        values: _x34 509+0x11
      - series: avail_target_unready_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", target="service0-1", workload="service0"}
        values: _x6 88+0x31 stale _x7
      - series: avail_target_unready_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", target="service1-1", workload="service1"}
        values: _x6 88+0x27 stale _x11
      - series: avail_target_unready_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", target="service2-1", workload="service2"}
        values: _x6 89+0x27 stale _x11
      - series: availexporter_blind{cause="all_timeouts", instance="replica-0", job="availexporter"}
        values: _ 0+0x44
      - series: availexporter_blind{cause="local_error", instance="replica-0", job="availexporter"}
        values: _ 0+0x44
      - series: availexporter_blind{cause="watch_lost", instance="replica-0", job="availexporter"}
        values: _ 0+0x44
      - series: availexporter_build_info{instance="replica-0", job="availexporter"}
        values: _ 1+0x44
      - series: availexporter_config_last_reload_successful{instance="replica-0", job="availexporter"}
        values: _ 1+0x44
      - series: availexporter_shard_index{instance="replica-0", job="availexporter"}
        values: _ 0+0x44
      - series: availexporter_shards{instance="replica-0", job="availexporter"}
        values: _ 1+0x44
      - series: availexporter_storage_healthy{instance="replica-0", job="availexporter"}
        values: _ 1+0x44
      - series: availexporter_targets_invalid{instance="replica-0", job="availexporter"}
        values: _ 0+0x44
    promql_expr_test:
      - eval_time: 11m15s
        expr: min_over_time(timestamp(ALERTS{alertstate="firing"})[1h:15s])
        exp_samples:
          - labels: '{alertname="AvailNoReadyInstances", alertstate="firing", namespace="shop", severity="critical", workload="service0"}'
            value: 150
          - labels: '{alertname="AvailNoReadyInstances", alertstate="firing", namespace="shop", severity="critical", workload="service1"}'
            value: 150
          - labels: '{alertname="AvailNoReadyInstances", alertstate="firing", namespace="shop", severity="critical", workload="service2"}'
            value: 150
          - labels: '{alertname="AvailSharedDependencyDown", alertstate="firing", indicator="db", severity="critical"}'
            value: 150
      - eval_time: 11m15s
        expr: timestamp(ALERTS{alertstate="firing"})
        exp_samples: []
  - name: row 19/every target times out/probes only
    interval: 15s
    input_series:
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service0"}
        values: _ 1+0x5 0+0x27 1+0x10
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service1"}
        values: _ 1+0x5 0+0x27 1+0x10
      - series: avail_indicator_instances{indicator="db", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service2"}
        values: _ 1+0x5 0+0x27 1+0x10
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service0"}
        values: _ 1+0x5 0+0x27 1+0x10
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service1"}
        values: _ 1+0x5 0+0x27 1+0x10
      - series: avail_indicator_instances{indicator="livenessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service2"}
        values: _ 1+0x5 0+0x27 1+0x10
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service0"}
        values: _ 1+0x5 0+0x27 1+0x10
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service1"}
        values: _ 1+0x5 0+0x27 1+0x10
      - series: avail_indicator_instances{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service2"}
        values: _ 1+0x5 0+0x27 1+0x10
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="degraded", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="down", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service0"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service1"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="unknown", workload="service2"}
        values: _ 0+0x44
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service0"}
        values: _ 1+0x5 0+0x27 1+0x10
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service1"}
        values: _ 1+0x5 0+0x27 1+0x10
      - series: avail_indicator_instances{indicator="readinessState", instance="replica-0", job="availexporter", namespace="shop", status="up", workload="service2"}
        values: _ 1+0x5 0+0x27 1+0x10
      - series: avail_indicator_slowest_seconds{indicator="db", instance="replica-0", job="availexporter", namespace="shop", workload="service0"}
        values: _x3 0+0x3 stale _x27 0+0x10
      - series: avail_indicator_slowest_seconds{indicator="db", instance="replica-0", job="availexporter", namespace="shop", workload="service1"}
        values: _x3 0+0x3 stale _x27 0+0x10
      - series: avail_indicator_slowest_seconds{indicator="db", instance="replica-0", job="availexporter", namespace="shop", workload="service2"}
        values: _x3 0+0x3 stale _x27 0+0x10
      - series: avail_indicator_slowest_seconds{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", workload="service0"}
        values: _x3 0+0x3 stale _x27 0+0x10
      - series: avail_indicator_slowest_seconds{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", workload="service1"}
        values: _x3 0+0x3 stale _x27 0+0x10
      - series: avail_indicator_slowest_seconds{indicator="mail", instance="replica-0", job="availexporter", namespace="shop", workload="service2"}
        values: _x3 0+0x3 stale _x27 0+0x10
      - series: avail_instances_desired{instance="replica-0", job="availexporter", namespace="shop", workload="service0"}
        values: _ 1+0x44
      - series: avail_instances_desired{instance="replica-0", job="availexporter", namespace="shop", workload="service1"}
        values: _ 1+0x44
      - series: avail_instances_desired{instance="replica-0", job="availexporter", namespace="shop", workload="service2"}
        values: _ 1+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="broken", workload="service0"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="broken", workload="service1"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="broken", workload="service2"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="draining", workload="service0"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="draining", workload="service1"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="draining", workload="service2"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="ready", workload="service0"}
        values: _ 1+0x5 0+0x27 1+0x10
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="ready", workload="service1"}
        values: _ 1+0x5 0+0x27 1+0x10
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="ready", workload="service2"}
        values: _ 1+0x5 0+0x27 1+0x10
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="refusing", workload="service0"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="refusing", workload="service1"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="refusing", workload="service2"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="starting", workload="service0"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="starting", workload="service1"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="starting", workload="service2"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="stopped", workload="service0"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="stopped", workload="service1"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="stopped", workload="service2"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unknown", workload="service0"}
        values: _ 0+0x5 1+0x27 0+0x10
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unknown", workload="service1"}
        values: _ 0+0x5 1+0x27 0+0x10
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unknown", workload="service2"}
        values: _ 0+0x5 1+0x27 0+0x10
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unreachable", workload="service0"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unreachable", workload="service1"}
        values: _ 0+0x44
      - series: avail_instances{instance="replica-0", job="availexporter", namespace="shop", state="unreachable", workload="service2"}
        values: _ 0+0x44
      - series: avail_outage_excused{instance="replica-0", job="availexporter", namespace="shop", workload="service0"}
        values: _ 0+0x44
      - series: avail_outage_excused{instance="replica-0", job="availexporter", namespace="shop", workload="service1"}
        values: _ 0+0x44
      - series: avail_outage_excused{instance="replica-0", job="availexporter", namespace="shop", workload="service2"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="crash", workload="service0"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="crash", workload="service1"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="crash", workload="service2"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="liveness", workload="service0"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="liveness", workload="service1"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="liveness", workload="service2"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="oom", workload="service0"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="oom", workload="service1"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="oom", workload="service2"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="unknown", workload="service0"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="unknown", workload="service1"}
        values: _ 0+0x44
      - series: avail_restarts_total{instance="replica-0", job="availexporter", namespace="shop", reason="unknown", workload="service2"}
        values: _ 0+0x44
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="service0-1", workload="service0"}
        values: _ 0+0x44
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="service1-1", workload="service1"}
        values: _ 0+0x44
      - series: avail_target_broken_total{instance="replica-0", job="availexporter", namespace="shop", target="service2-1", workload="service2"}
        values: _ 0+0x44
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="service0-1", workload="service0"}
        values: _ 0+0x44
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="service1-1", workload="service1"}
        values: _ 0+0x44
      - series: avail_target_drops_total{instance="replica-0", job="availexporter", namespace="shop", target="service2-1", workload="service2"}
        values: _ 0+0x44
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="service0-1", workload="service0"}
        values: _ 1+0x5 stale _x27 1+0x10
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="service1-1", workload="service1"}
        values: _ 1+0x5 stale _x27 1+0x10
      - series: avail_target_ready{instance="replica-0", job="availexporter", namespace="shop", target="service2-1", workload="service2"}
        values: _ 1+0x5 stale _x27 1+0x10
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="service0-1", workload="service0"}
        values: _ 0+0x44
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="service1-1", workload="service1"}
        values: _ 0+0x44
      - series: avail_target_restarts_total{instance="replica-0", job="availexporter", namespace="shop", target="service2-1", workload="service2"}
        values: _ 0+0x44
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="blind", state="unknown", target="service0-1", workload="service0"}
        values: _x7 93+0x27 stale _x10
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="blind", state="unknown", target="service1-1", workload="service1"}
        values: _x7 93+0x27 stale _x10
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="blind", state="unknown", target="service2-1", workload="service2"}
        values: _x7 93+0x27 stale _x10
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="service0-1", workload="service0"}
        values: _ 7+0x5 stale _x38
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="service1-1", workload="service1"}
        values: _ 7+0x5 stale _x38
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="first_seen", state="ready", target="service2-1", workload="service2"}
        values: _ 6+0x5 stale _x38
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="recovered", state="ready", target="service0-1", workload="service0"}
        values: _x35 515+0x10
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="recovered", state="ready", target="service1-1", workload="service1"}
        values: _x35 515+0x10
      - series: avail_target_state_since_timestamp_seconds{instance="replica-0", job="availexporter", namespace="shop", reason="recovered", state="ready", target="service2-1", workload="service2"}
        values: _x35 516+0x10
      - series: availexporter_blind{cause="all_timeouts", instance="replica-0", job="availexporter"}
        values: _ 0+0x5 1+0x27 0+0x10
      - series: availexporter_blind{cause="local_error", instance="replica-0", job="availexporter"}
        values: _ 0+0x44
      - series: availexporter_blind{cause="watch_lost", instance="replica-0", job="availexporter"}
        values: _ 0+0x44
      - series: availexporter_build_info{instance="replica-0", job="availexporter"}
        values: _ 1+0x44
      - series: availexporter_config_last_reload_successful{instance="replica-0", job="availexporter"}
        values: _ 1+0x44
      - series: availexporter_shard_index{instance="replica-0", job="availexporter"}
        values: _ 0+0x44
      - series: availexporter_shards{instance="replica-0", job="availexporter"}
        values: _ 1+0x44
      - series: availexporter_storage_healthy{instance="replica-0", job="availexporter"}
        values: _ 1+0x44
      - series: availexporter_targets_invalid{instance="replica-0", job="availexporter"}
        values: _ 0+0x44
    promql_expr_test:
      - eval_time: 11m15s
        expr: min_over_time(timestamp(ALERTS{alertstate="firing"})[1h:15s])
        exp_samples:
          - labels: '{alertname="AvailExporterBlind", alertstate="firing", severity="critical"}'
            value: 195
      - eval_time: 11m15s
        expr: timestamp(ALERTS{alertstate="firing"})
        exp_samples: []
