package rules

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

const (
	critical = "critical"
	warning  = "warning"
)

// scope lists the labels that, with the cluster label, tell one alert of a kind from the next.
type scope []string

var (
	perCluster   = scope{}
	perWorkload  = scope{"namespace", "workload"}
	perTarget    = scope{"namespace", "workload", "target"}
	perIndicator = scope{"namespace", "workload", "indicator"}
)

// alert declares one alert. Its expr and description may use the placeholders of Settings.expand.
type alert struct {
	name, severity string
	scope          scope
	// summary is fixed text, and description is a Prometheus template.
	summary, description string
	expr                 string

	// lasts, window and threshold are defaults; zero means that the alert has no such setting.
	// lasts becomes the rule's for, unless expr measures the time itself with $for.
	lasts, window time.Duration
	// threshold is taken for a ratio if it is below 1.
	threshold float64

	// yieldsTo names more specific alerts. While one of them fires for the same subject, this one does not.
	yieldsTo []string
	// mutedBy names pages that make this ticket needless. It still fires, but Alertmanager inhibits it.
	mutedBy []string
	// dashboard is the UID of the dashboard to link to.
	dashboard string

	disabled bool
	labels   map[string]string
}

// alerts are evaluated in this order, so that each sees the verdict of those it yields to.
var alerts = slices.Concat(exporterAlerts, outageAlerts, instanceAlerts, shutdownAlerts, indicatorAlerts)

func alertNamed(name string) (alert, bool) {
	for _, a := range slices.Concat(alerts, resilienceAlerts) {
		if a.name == name {
			return a, true
		}
	}
	return alert{}, false
}

func alertNames() (names []string) {
	for _, a := range slices.Concat(alerts, resilienceAlerts) {
		names = append(names, a.name)
	}
	slices.Sort(names)
	return names
}

func (a alert) tuned(t Tuning) alert {
	a.severity = cmp.Or(t.Severity, a.severity)
	a.labels = merged(a.labels, t.Labels)
	if t.Disabled != nil {
		a.disabled = *t.Disabled
	}
	if t.For != nil {
		a.lasts = time.Duration(*t.For)
	}
	if t.Window != nil {
		a.window = time.Duration(*t.Window)
	}
	if t.Threshold != nil {
		a.threshold = *t.Threshold
	}
	return a
}

// sharedScope returns the labels on which an alert meets the one named.
func (a alert) sharedScope(name string) scope {
	other, _ := alertNamed(name)
	return slices.DeleteFunc(slices.Clone(a.scope), func(label string) bool { return !slices.Contains(other.scope, label) })
}

func merged(sets ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}
