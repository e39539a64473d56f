package rules

import "time"

// instanceAlerts are tickets about single instances, the most specific first.
var instanceAlerts = []alert{
	{
		name: "AvailDeployStuck", severity: warning, scope: perWorkload, dashboard: "avail-workload",
		summary:     "New instances do not get ready while the old ones serve.",
		description: theWorkload + " has {{ $value }} new instance(s) still not ready $for after their start budget ran out.",
		lasts:       2 * time.Minute,
		expr:        "count by ($workload, $kept) (\n  " + indented(held("target:avail_rollout_stuck:bool")) + " == 1\n)",
	},
	{
		name: "AvailLivenessBroken", severity: warning, scope: perTarget, dashboard: "avail-workload",
		summary:     "An instance says that it is broken.",
		description: theInstance + " has failed liveness for at least $for, or $threshold times in about $window." + itsState,
		lasts:       45 * time.Second, window: 30 * time.Minute, threshold: 2,
		yieldsTo: []string{"AvailLivenessBrokenWidely"},
		mutedBy:  []string{"AvailNoReadyInstances"},
		expr: `
max by ($target, $kept) (
  timestamp(avail_target_state_since_timestamp_seconds{state="broken"})
  - avail_target_state_since_timestamp_seconds{state="broken"}
) >= $for_seconds and on ($target) target:avail_down_since:max
or max by ($target, $kept) (
  ` + counted("avail_target_broken_total") + `
) >= $threshold` + unlessLatelyBrokenWidely + whileStillDown,
	},
	{
		name: "AvailRestartLoop", severity: warning, scope: perTarget, dashboard: "avail-workload",
		summary: "An instance keeps restarting.",
		description: theInstance + " has restarted {{ $value }} times in about $window." +
			lookUp(`topk(1, increase(avail_restarts_total{%s}[$window_and_hold]) > 0)`, perWorkload, ` The workload's commonest reason is {{ label "reason" . }}.`),
		window: 30 * time.Minute, threshold: 3,
		yieldsTo: []string{"AvailLivenessBroken"},
		mutedBy:  []string{"AvailNoReadyInstances"},
		expr: `
max by ($target, $kept) (
  ` + counted("avail_target_restarts_total") + `
) >= $threshold
# A new instance that cannot start beside the old ones is AvailDeployStuck's.
unless on ($target) last_over_time(target:avail_rollout_stuck:bool[$hold])
unless on ($target) max_over_time(target:avail_rollout_stuck:bool[$window_and_hold]) == 1` + unlessLatelyBrokenWidely,
	},
	{
		name: "AvailReadinessFlapping", severity: warning, scope: perTarget, dashboard: "avail-workload",
		summary:     "An instance keeps losing readiness.",
		description: theInstance + " has lost readiness {{ $value }} times in about $window, with no stop announced.",
		window:      15 * time.Minute, threshold: 3,
		yieldsTo: []string{"AvailLivenessBroken", "AvailRestartLoop"},
		mutedBy:  []string{"AvailNoReadyInstances"},
		expr: `
max by ($target, $kept) (
  ` + counted("avail_target_drops_total") + ` >= $threshold
  # A crash counts as a drop before it counts as a restart: wait to see whether this is a restart loop.
  unless (
    ` + counted("avail_target_restarts_total") + ` >= 2
    unless avail_target_ready == 1
  )
)` + unlessLatelyBrokenWidely,
	},
	{
		name: "AvailTrafficPortDown", severity: warning, scope: perTarget, dashboard: "avail-workload",
		summary:     "An instance reports good health, but its traffic port is dead.",
		description: theInstance + " has answered on its management port but not on its traffic port for at least $for." + itsState,
		lasts:       90 * time.Second,
		mutedBy:     []string{"AvailNoReadyInstances"},
		expr:        downFor(`reason="traffic_port_down"`) + whileStillDown,
	},
	stayedDown("AvailUnexpectedRefusing", "refusing", "AvailInstanceUnreachable", "An instance refuses traffic, and nothing excuses it."),
	stayedDown("AvailInstanceUnreachable", "unreachable", "AvailUnexpectedRefusing", "An instance does not answer, and nothing excuses it."),
	{
		name: "AvailTargetUnreadable", severity: warning, scope: perWorkload, dashboard: "avail-workload",
		summary: "The exporter cannot read a workload's health.",
		description: theWorkload + " has had instances of unknown health for at least $for, so an outage there would go unnoticed." +
			lookUp(`avail_target_state_since_timestamp_seconds{%s, state="unknown"}`, perWorkload, ` One is {{ label "target" . }}: {{ label "reason" . }}.`),
		lasts: 15 * time.Minute,
		expr: `
group by ($workload, $kept) (
  last_over_time(avail_target_state_since_timestamp_seconds{state="unknown", reason!="blind"}[$hold])
)
unless on ($workload) avail_instances{state="unknown"} == 0`,
	},
}

// stayedDown declares one of two twins. They share one timer, and whichever fires first keeps the ticket.
func stayedDown(name, state, twin, summary string) alert {
	return alert{
		name: name, severity: warning, scope: perTarget, dashboard: "avail-workload",
		summary:     summary,
		description: theInstance + " has been out of service for at least $for, with no stop announced." + itsState,
		lasts:       5 * time.Minute,
		yieldsTo:    []string{"AvailLivenessBroken", "AvailRestartLoop", "AvailTrafficPortDown", twin},
		mutedBy:     []string{"AvailNoReadyInstances", "AvailCapacityLow", "AvailLivenessBrokenWidely"},
		expr: downFor(`state="`+state+`"`) + `
unless on ($target) target:avail_rollout_stuck:bool` + unlessSharedDependency + whileStillDown,
	}
}
