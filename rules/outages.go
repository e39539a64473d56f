package rules

import "time"

// outageAlerts page because a workload has lost, or is about to lose, its capacity.
var outageAlerts = []alert{
	{
		name: "AvailSharedDependencyDown", severity: critical, scope: scope{"indicator"}, dashboard: "avail-fleet",
		summary:     "One dependency has cost several workloads their readiness.",
		description: "The indicator {{ $labels.indicator }} is down in {{ $value }} workloads that have lost readiness.",
		lasts:       time.Minute, threshold: 3,
		expr: `
count by ($cluster, indicator) (
  workload_indicator:avail_down_and_unready:min
  and on ($workload) ` + indented(downFor(`state=~"refusing|broken"`)) + `
) >= $threshold
# Once firing, it outlasts a lost scrape or a restart of the exporter.
or count by ($cluster, indicator) ` + held("workload_indicator:avail_down_and_unready:min") + ` >= $threshold and on ($scope) $firing`,
	},
	{
		name: "AvailNoReadyInstances", severity: critical, scope: perWorkload, dashboard: "avail-workload",
		summary:     "A workload has no ready instance.",
		description: theWorkload + " has had no ready instance for at least $for, and nothing excuses it.",
		lasts:       time.Minute,
		expr:        lasting("workload:avail_outage:bool"),
	},
	{
		name: "AvailCapacityLow", severity: critical, scope: perWorkload, dashboard: "avail-workload",
		summary:     "Too few of a workload's instances are ready.",
		description: theWorkload + " has {{ $value | humanizePercentage }} of its desired instances ready, and has been short for at least $for.",
		lasts:       5 * time.Minute, window: 10 * time.Minute, threshold: 0.5,
		yieldsTo: []string{"AvailNoReadyInstances"},
		expr: `
last_over_time(workload:avail_capacity:ratio[$hold]) < $threshold
unless on ($workload) avail_outage_excused == 1
# Scaling up explains a shortfall, as long as capacity was not lost first.
unless on ($workload) (
  (
    workload:avail_instances_desired:min > min_over_time(workload:avail_instances_desired:min[$window])
    or workload:avail_instances_ready:max > min_over_time(workload:avail_instances_ready:max[$window])
      and on ($workload) avail_instances{state="starting"} > 0
  )
  unless workload:avail_instances_ready:max < $threshold * max_over_time(workload:avail_instances_ready:max[$window])
  unless on ($workload) $firing
)` + unlessSharedDependency,
	},
	{
		name: "AvailLivenessBrokenWidely", severity: critical, scope: perWorkload, dashboard: "avail-workload",
		summary: "Many instances of a workload fail liveness together.",
		description: "{{ $value | humanizePercentage }} of the instances of " + theWorkload + " were broken together within the last $window. " +
			"Its liveness check may include a shared dependency, which restarts cannot mend.",
		window: 5 * time.Minute, threshold: 0.5,
		expr: `max_over_time(workload:avail_broken_together:ratio[$window]) >= $threshold`,
	},
}
