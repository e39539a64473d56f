package rules

import "time"

const overruns = `outcome=~"killed|late|aborted"`

// shutdownAlerts are tickets about drains that do not fit their budget.
var shutdownAlerts = []alert{
	{
		name: "AvailDrainStuck", severity: warning, scope: perTarget, dashboard: "avail-shutdowns",
		summary:     "An instance is still there long after its shutdown deadline.",
		description: theInstance + " should have been killed {{ $value | humanizeDuration }} ago, but it has not ended.",
		lasts:       2 * time.Minute,
		expr: `
(
  - max by ($target, $kept) (avail_drain_budget_remaining_seconds{budget="platform"}) >= $for_seconds
  # Once firing, it outlasts a lost scrape or a restart of the exporter.
  or - max by ($target, $kept) (last_over_time(avail_drain_budget_remaining_seconds{budget="platform"}[$hold]))
    and on ($target) $firing
    unless on ($workload) avail_instances{state="unknown"} == 0
)
# One replica that has seen it end is enough.
unless on ($workload) (
  avail_instances{state="draining"} == 0 and ignoring (state) avail_instances{state="unknown"} == 0
)`,
	},
	{
		name: "AvailShutdownOverrun", severity: warning, scope: perWorkload, dashboard: "avail-shutdowns",
		summary: "A shutdown outlasted its budget.",
		description: "An instance of " + theWorkload + " overran its shutdown budget within the last $window, so requests may have been lost." +
			lookUp(`topk(1, avail_last_shutdown_timestamp_seconds{%s, `+overruns+`})`, perWorkload, ` The outcome was {{ label "outcome" . }}.`),
		window: 15 * time.Minute,
		expr: `
time() - max by ($workload, $kept) (
  max_over_time(avail_last_shutdown_timestamp_seconds{` + overruns + `}[$window])
) < $window_seconds
# The end of a stuck drain is no news.
unless on ($workload) (
  last_over_time(ALERTS{alertname="AvailDrainStuck", alertstate="firing"}[$window_and_hold])
  unless ALERTS{alertname="AvailDrainStuck", alertstate="firing"}
)`,
	},
	{
		name: "AvailDrainBudgetLow", severity: warning, scope: perWorkload, dashboard: "avail-shutdowns",
		summary:     "A shutdown came close to its budget.",
		description: "A recent shutdown of " + theWorkload + " used {{ $value | humanizePercentage }} of its budget.",
		threshold:   0.8,
		yieldsTo:    []string{"AvailShutdownOverrun"},
		expr:        `max by ($workload, $kept) (last_over_time(avail_shutdown_budget_used_max_ratio[$hold])) > $threshold`,
	},
}
