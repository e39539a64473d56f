package rules

import "time"

// indicatorAlerts are tickets about dependencies that have not cost any readiness yet.
var indicatorAlerts = []alert{
	{
		name: "AvailIndicatorDown", severity: warning, scope: perIndicator, dashboard: "avail-workload",
		summary:     "A health indicator is failing on instances that still take traffic.",
		description: "The indicator {{ $labels.indicator }} of " + theWorkload + " has been down or degraded for at least $for while readiness holds.",
		lasts:       10 * time.Minute,
		expr: `
last_over_time(workload_indicator:avail_failing_while_ready:min[$hold]) > 0
# Another instance's dip hides it for a moment.
or max_over_time(workload_indicator:avail_failing_while_ready:min[$hold]) > 0
  and on ($workload) avail_instances{state=~"refusing|broken"} > 0`,
	},
	{
		name: "AvailIndicatorSlow", severity: warning, scope: perIndicator, dashboard: "avail-workload",
		summary:     "A health indicator is slow or hangs.",
		description: "The indicator {{ $labels.indicator }} of " + theWorkload + " has taken over $thresholds, or timed out, for at least $for.",
		lasts:       5 * time.Minute, threshold: 1,
		expr: `
min by ($workload, $kept, indicator) (last_over_time(avail_indicator_slowest_seconds[$hold])) > $threshold
# One that is slow to fail is AvailIndicatorDown's.
unless on ($workload, indicator) workload_indicator:avail_failing_while_ready:min > 0`,
	},
}
