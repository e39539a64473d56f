package ui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/lifecycle"
)

// condition is how a workload fares now, worst first. Unlike an alert, it does not wait to see whether a fault lasts.
type condition int

const (
	outage condition = iota
	degraded
	warning
	unseen
	changing
	healthy
)

func (c condition) String() string {
	return [...]string{"outage", "degraded", "warning", "unseen", "changing", "healthy"}[c]
}

// MarshalText gives the condition's name.
func (c condition) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// remark is one reason for a workload's condition.
type remark struct {
	Condition condition `json:"condition"`
	Text      string    `json:"text"`
}

const (
	// recently is how long a past fault still marks its workload.
	recently      = 15 * time.Minute
	flappingDrops = 3
	namesInRemark = 3
)

type remarks []remark

func (r *remarks) add(c condition, format string, args ...any) {
	*r = append(*r, remark{c, fmt.Sprintf(format, args...)})
}

func (r *remarks) name(c condition, what string, names []string) {
	if len(names) > 0 {
		r.add(c, "%s: %s", what, some(names, namesInRemark))
	}
}

// remarksOn returns what an engineer should know of a workload, worst first.
func remarksOn(w workload, now time.Time) []remark {
	r := remarks{}
	r.capacity(w)
	r.states(w)
	r.pastFaults(w, now)
	r.shutdowns(w, now)
	r.indicators(w)
	slices.SortStableFunc(r, func(a, b remark) int { return cmp.Compare(a.Condition, b.Condition) })
	return r
}

func (r *remarks) capacity(w workload) {
	listed := len(w.Instances)
	allUnknown := listed > 0 && w.states[lifecycle.Unknown] == listed
	switch {
	case w.Desired == 0: // Scaled to zero on purpose.
	case w.Ready() == 0 && w.OutageExcused:
		r.add(changing, "no instance is ready yet, as expected")
	case listed == 0:
		r.add(outage, "no instance is listed")
	case w.Ready() == 0 && !allUnknown:
		r.add(outage, "no instance is ready")
	case listed < w.Desired && !w.Deploying:
		r.add(warning, "%s missing", count(w.Desired-listed, "instance"))
	}
	if w.Deploying {
		r.add(changing, "deploy under way")
	}
}

func (r *remarks) states(w workload) {
	for _, state := range worstFirst {
		switch n := w.states[state]; {
		case n == 0 || state == lifecycle.Ready:
		case state.Down():
			r.add(degraded, "%d %s", n, state)
		case state == lifecycle.Unknown:
			r.add(unseen, "cannot tell the state of %s", count(n, "instance"))
		default:
			r.add(changing, "%d %s", n, state)
		}
	}
}

// pastFaults names the instances whose state now does not tell the whole story.
func (r *remarks) pastFaults(w workload, now time.Time) {
	var flapping, broke, dropped []string
	for _, i := range w.Shown {
		switch drops := recentDrops(i, now); {
		case drops >= flappingDrops:
			flapping = append(flapping, i.Target)
		case i.State != lifecycle.Broken && recentlyBroken(i, now):
			broke = append(broke, i.Target)
		case !i.State.Down() && drops > 0:
			dropped = append(dropped, i.Target)
		}
	}
	r.name(warning, "flapping", flapping)
	r.name(warning, "broken lately", broke)
	r.name(healthy, "dropped out lately", dropped)
}

// recentDrops leaves out falls that an announcement explained later, by capping them at the drops counted.
func recentDrops(i *lifecycle.InstanceStatus, now time.Time) uint64 {
	var falls uint64
	for n := 1; n < len(i.History); n++ {
		if span := i.History[n]; span.State.Down() && i.History[n-1].State == lifecycle.Ready && now.Sub(span.Since) < recently {
			falls++
		}
	}
	return min(falls, i.Drops)
}

func recentlyBroken(i *lifecycle.InstanceStatus, now time.Time) bool {
	for n := 1; n < len(i.History); n++ {
		if i.History[n-1].State == lifecycle.Broken && now.Sub(i.History[n].Since) < recently {
			return true
		}
	}
	return false
}

func (r *remarks) shutdowns(w workload, now time.Time) {
	overdue := 0
	for _, i := range w.Shown {
		if slices.ContainsFunc(budgets(i.Drain, now), budget.Overdue) {
			overdue++
		}
	}
	if overdue > 0 {
		r.add(degraded, "%s over budget", count(overdue, "drain"))
	}
	for _, outcome := range lifecycle.Outcomes {
		switch at, happened := w.LastShutdown[outcome]; {
		case !happened || now.Sub(at) >= recently:
		case outcome.Overrun():
			r.add(warning, "a shutdown overran %s ago (%s)", roughly(now.Sub(at)), outcome)
		case outcome == lifecycle.OutcomeFailed:
			r.add(warning, "a shutdown failed %s ago", roughly(now.Sub(at)))
		}
	}
}

func (r *remarks) indicators(w workload) {
	for _, status := range []lifecycle.IndicatorStatus{lifecycle.IndicatorDown, lifecycle.IndicatorDegraded} {
		names := map[string]bool{}
		for _, i := range w.Shown {
			// On the way up or down a failing check is normal, and with no answer it is old news.
			if i.State != lifecycle.Ready && i.State != lifecycle.Refusing && i.State != lifecycle.Broken {
				continue
			}
			for _, indicator := range i.Indicators {
				// These two only repeat the state.
				if indicator.Status == status && indicator.Name != "livenessState" && indicator.Name != "readinessState" {
					names[indicator.Name] = true
				}
			}
		}
		r.name(warning, "indicator "+string(status), slices.Sorted(maps.Keys(names)))
	}
}
