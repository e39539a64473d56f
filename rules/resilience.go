package rules

import "time"

const theJob = "{{ with $labels.namespace }}{{ . }}/{{ end }}{{ $labels.job }}"

var perResilienceInstance = scope{"namespace", "job", "name"}

// resilienceAlerts read the services' own metrics, and go into a rule file of their own.
// Those on a ratio last longer than their window, so that one bad moment on a quiet service cannot fire them.
var resilienceAlerts = []alert{
	{
		name: "AvailClientTimeouts", severity: warning, scope: scope{"namespace", "job", "client_name"}, dashboard: "avail-resilience",
		summary:     "Calls to a dependency time out or cannot connect.",
		description: "Too many calls from " + theJob + " to {{ $labels.client_name }} have got no response, for at least $for.",
		lasts:       10 * time.Minute, window: 5 * time.Minute, threshold: 0.005,
		expr: `
# Spring gives a timeout and a failed connection the same status.
sum by ($scope) (rate(http_client_requests_seconds_count{status=~"CLIENT_ERROR|IO_ERROR"}[$window]))
  / sum by ($scope) (rate(http_client_requests_seconds_count[$window])) > $threshold
or
sum by ($scope) (label_replace(rate(resilience4j_timelimiter_calls_total{kind="timeout"}[$window]), "client_name", "$1", "name", "(.*)"))
  / sum by ($scope) (label_replace(rate(resilience4j_timelimiter_calls_total[$window]), "client_name", "$1", "name", "(.*)")) > $threshold`,
	},
	{
		name: "AvailRetryAmplification", severity: warning, scope: perResilienceInstance, dashboard: "avail-resilience",
		summary:     "Retries multiply the load on a dependency.",
		description: "The retry {{ $labels.name }} of " + theJob + " has made over $threshold attempts a call for at least $for.",
		lasts:       10 * time.Minute, window: 5 * time.Minute, threshold: 1.8,
		expr: `
# A lower bound: Resilience4j counts the calls that were retried, not how often.
1 + sum by ($scope) (rate(resilience4j_retry_calls_total{kind=~".+_with_retry"}[$window]))
  / sum by ($scope) (rate(resilience4j_retry_calls_total[$window])) > $threshold`,
	},
	{
		name: "AvailCircuitBreakerFlapping", severity: warning, scope: perResilienceInstance, dashboard: "avail-resilience",
		summary:     "A circuit breaker keeps closing and opening again.",
		description: "The breaker {{ $labels.name }} has opened at least $threshold times in $window on one instance of " + theJob + ".",
		window:      30 * time.Minute, threshold: 3,
		expr: `
# The gauge falls when a closed breaker opens, but not while one goes between open and half-open.
max by ($scope) (resets(resilience4j_circuitbreaker_state{state="closed"}[$window])) >= $threshold`,
	},
}
