package dashboards

import (
	"fmt"
	"slices"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

var outages = fmt.Sprintf("%s == 0 and %s > 0\n  unless %s == 1\n  unless (%s > 0 and %s == 0)",
	instances("ready"), desired, agreed(of("avail_outage_excused")), instances("unknown"), instances(unexpectedStates+"|"+expectedStates))

// condition gives each workload its number on the conditions scale: that of the worst cause that applies.
func condition() string {
	causes := map[string][]string{
		"outage":   {outages},
		"degraded": {instances(unexpectedStates) + " > 0", of("avail_drain_budget_remaining_seconds") + " < 0"},
		"warning": {
			instances(".+") + " < " + desired + " unless " + deploying + " == 1",
			"increase(" + of("avail_target_drops_total") + "[15m]) > 2.5",
			"increase(" + of("avail_target_broken_total") + "[15m]) > 0",
			"time() - " + of("avail_last_shutdown_timestamp_seconds", `outcome=~"killed|late|aborted|failed"`) + " < 15 * 60",
			of("avail_indicator_instances", `status=~"down|degraded"`, `indicator!~"livenessState|readinessState"`) + " > 0",
		},
		"unseen":   {instances("unknown") + " > 0"},
		"changing": {instances(expectedStates) + " > 0", deploying + " == 1", of("avail_outage_excused") + " == 1"},
		"healthy":  {desired},
	}
	var parts []string
	for n, l := range slices.Backward(conditions) {
		for _, cause := range causes[l.word] {
			parts = append(parts, fmt.Sprintf("%d * group by (<workload>) (%s)", n+1, cause))
		}
	}
	return strings.Join(parts, "\nor ")
}

func fleet() board {
	inDeploy := func(expr string) string { return expr + " and " + deploying + " == 1" }
	return board{
		uid: "avail-fleet", title: "Fleet", description: "What is wrong now, worst first, and whether it was meant.",
		variables:   workloadVariables(false),
		annotations: []annotation{overrunMarks},
		lines: []line{
			{height: 4, panels: []panel{
				total("Outages", "Workloads that want an instance and have none ready, with nothing to excuse it.",
					"group by (<workload>) ("+outages+") or 0 * "+desired, red),
				unexpectedNow,
				expectedNow,
				total("Unknown", "Instances whose state the exporter cannot tell. They count as neither up nor down.", instances("unknown"), purple),
				total("Deploys", "Workloads whose deploy window is open.", deploying, blue),
				overrunsInRange,
			}},
			{height: 11, panels: []panel{
				{
					kind: rows, title: "Workloads, worst first", width: 15, unit: units.Short, levels: conditions, toWorkload: true,
					description: "Outage: none ready. Degraded: an instance is out and that was not meant, or a drain is over budget. " +
						"Warning: an instance is missing or an indicator is down; or, in the last 15 minutes, one flapped, broke or stopped badly. " +
						"Unseen: a state is unknown. Changing: a deploy, a start or an announced stop.",
					queries: []query{
						{"condition", condition()},
						{"ready", instances("ready")},
						{"desired", desired},
						{"not meant", instances(unexpectedStates)},
						{"meant", instances(expectedStates)},
						{"unknown", instances("unknown")},
					},
				},
				firingAlerts,
			}},
			{height: 9, panels: []panel{
				{
					kind: stack, title: "Out, not meant, by state", unit: units.Short, colours: states.colours(),
					description: "Instances that were refusing, broken or unreachable. A normal deploy leaves this flat.",
					queries:     []query{{"{{state}}", "sum by (state) (" + inState(unexpectedStates) + ")"}},
				},
				{
					kind: stack, title: "Out, as meant, by state", unit: units.Short, colours: states.colours(),
					description: "Instances that were starting, or draining or stopped after an announced stop.",
					queries:     []query{{"{{state}}", "sum by (state) (" + inState(expectedStates) + ")"}},
				},
				{
					kind: graph, title: "Drops", unit: units.Short, empty: "None",
					description: "Unannounced losses of readiness in the rate interval before each point, however short they were.",
					queries:     []query{{workloadLegend, "sum by (<workload>) (" + events(of("avail_target_drops_total"), lately, "target") + ") > 0"}},
				},
			}},
			{height: 9, panels: []panel{
				notReadyNow,
				{
					kind: rows, title: "Deploys under way", unit: units.Short, toWorkload: true, ascending: true, empty: "None",
					description: "Workloads whose deploy window is open, with how far their instances are.",
					queries: []query{
						{"ready", inDeploy(instances("ready"))},
						{"desired", inDeploy(desired)},
						{"starting", inDeploy(instances("starting"))},
						{"draining", inDeploy(instances("draining"))},
					},
				},
			}},
		},
	}
}
