package rules

import (
	"fmt"
	"strings"
)

// The pieces of PromQL and template that several alerts share.

// lasting holds once a 0/1 series has been 1 for $for. Unlike a rule's for, it is not reset by a lost scrape,
// and time without observations cannot complete it.
func lasting(series string) string {
	return fmt.Sprintf(`
%[1]s == 1
  and min_over_time(%[1]s[$for]) == 1
  and last_over_time(%[1]s[$hold] offset $for) == 1
# Once firing, it outlasts a lost scrape or a restart of the exporter.
or last_over_time(%[1]s[$hold]) == 1 and on ($scope) $firing`, series)
}

// held is a series or, while no replica sees all of its workload, its last value.
func held(series string) string {
	return fmt.Sprintf(`(
  %[1]s
  or last_over_time(%[1]s[$hold]) unless on ($workload) avail_instances{state="unknown"} == 0
)`, series)
}

// downFor selects the instances that a scrape showed to have been down for $for, and that now match.
func downFor(matchers string) string {
	return `target:avail_down_since:max <= on ($target) group_left ()
  max by ($target) (timestamp(avail_target_state_since_timestamp_seconds{` + matchers + `})) - $for_seconds`
}

// whileStillDown keeps an instance's alert firing through changes of state and reason.
var whileStillDown = `
# Once firing, it lasts for as long as the instance is down, in whatever state.
or ` + held("target:avail_down_since:max") + ` and on ($target) $firing`

// counted is a counter's rise within $window, plus room for a scrape before the first event and one after the last.
// increase() would extrapolate two events on a young series to three. Most counters are 0, and leaving them out saves the matching.
func counted(counter string) string {
	return fmt.Sprintf(`(last_over_time(%[1]s[$hold]) > 0) - min_over_time(%[1]s[$window_and_hold])`, counter)
}

// unlessSharedDependency outlasts that alert, as instances recover a little after their dependency.
const unlessSharedDependency = `
unless on ($workload) (
  last_over_time(workload_indicator:avail_down_and_unready:min[$hold])
  and on ($cluster, indicator) last_over_time(ALERTS{alertname="AvailSharedDependencyDown", alertstate="firing"}[$hold])
)`

const unlessLatelyBrokenWidely = `
unless on ($workload) last_over_time(ALERTS{alertname="AvailLivenessBrokenWidely", alertstate="firing"}[$window_and_hold])`

const (
	theWorkload = "{{ $labels.namespace }}/{{ $labels.workload }}"
	theInstance = "{{ $labels.target }} of " + theWorkload
)

// lookUp is a template that shows text for the first result of a query about the alert's subject, which replaces %s.
// What may change while an alert fires cannot be one of its labels, or the change would restart it.
func lookUp(query string, subject scope, text string) string {
	var matchers, values string
	for _, label := range append(scope{"$cluster"}, subject...) {
		matchers += ", " + label + "=%q"
		values += " $labels." + label
	}
	query = fmt.Sprintf(query, strings.TrimPrefix(matchers, ", "))
	return "{{ with printf `" + query + "`" + values + " | query }}{{ with first . }}" + text + "{{ end }}{{ end }}"
}

var itsState = lookUp(`avail_target_state_since_timestamp_seconds{%s, state!="unknown"}`, perTarget,
	` It is now {{ label "state" . }}: {{ label "reason" . }}.`)
