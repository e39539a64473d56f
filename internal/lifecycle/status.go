package lifecycle

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Snapshot advances to now and returns the whole fleet.
func (f *Fleet) Snapshot(now time.Time) Snapshot {
	f.Advance(now)
	snapshot := Snapshot{Time: now, Blind: f.blindness(), Workloads: make([]WorkloadStatus, 0, len(f.workloads))}
	for _, w := range f.workloads {
		if !w.dormant && w.RetiredAt.IsZero() {
			snapshot.Workloads = append(snapshot.Workloads, w.status(now))
		}
	}
	slices.SortFunc(snapshot.Workloads, func(a, b WorkloadStatus) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Workload, b.Workload))
	})
	return snapshot
}

func (w *workload) status(now time.Time) WorkloadStatus {
	s := WorkloadStatus{
		WorkloadID:    w.id,
		Labels:        w.Labels,
		Desired:       w.desired(),
		OutageExcused: w.outageExcused(now),
		Deploying:     w.Window.covers(now) || w.owner != nil && w.owner.Deploying,
		Version:       w.Window.Version,
		Instances:     make([]InstanceStatus, 0, len(w.instances)),
		LastShutdown:  maps.Clone(w.LastShutdown),
		Tally:         w.tally,
	}
	s.Transitions, s.Restarts, s.Shutdowns = maps.Clone(s.Transitions), maps.Clone(s.Restarts), maps.Clone(s.Shutdowns)
	s.Phases, s.Probes, s.Indicators = maps.Clone(s.Phases), maps.Clone(s.Probes), maps.Clone(s.Indicators)
	// The uses are in falling order.
	if n := slices.IndexFunc(w.BudgetUses, func(u budgetUse) bool { return now.Sub(u.At) < budgetMemory }); n >= 0 {
		s.BudgetUsed = new(w.BudgetUses[n].Ratio)
	}
	for _, i := range w.instances {
		if i.shown() {
			s.Instances = append(s.Instances, i.status(now))
		}
	}
	slices.SortFunc(s.Instances, func(a, b InstanceStatus) int { return cmp.Compare(a.Target, b.Target) })
	return s
}

func (i *instance) status(now time.Time) InstanceStatus {
	s := InstanceStatus{
		Target: i.Target, Job: i.Job,
		State: i.State, Reason: i.Reason, Since: i.Since, New: i.New,
		Drops: i.drops, Broken: i.broken, Restarts: i.restarts,
		History: i.history, Survey: i.survey, Findings: i.listing.Findings,
	}
	if len(s.History) == 0 {
		s.History = []Span{i.Span}
	}
	s.Survey.Gaps = slices.Concat(i.listing.Gaps, s.Survey.Gaps, i.gaps(now))
	if i.State.Down() {
		s.UnreadySince = i.UnreadySince
	}
	p := &i.probes
	observed := i.Presence == listed && i.Reason != ReasonBlind && i.State != Stopped
	if observed && (p.live == Yes || p.live == No) && now.Sub(p.liveAt) <= i.policy().StaleAfter {
		s.Live = new(p.live == Yes)
	}
	if observed && p.misses < missesToUnreachable && len(i.indicators) > 0 {
		s.Indicators = make([]Indicator, 0, len(i.indicators))
		for _, indicator := range i.indicators {
			s.Indicators = append(s.Indicators, indicator.at(now))
		}
	}
	if i.State == Draining {
		stop := i.announcedStop()
		s.Drain = &DrainStatus{Since: stop.Start, Platform: stop.platformBudget(), Phase: stop.phase()}
		if stop.DrainedAt.IsZero() {
			s.Drain.App, s.Drain.InFlight = stop.appBudget(), stop.InFlight
		}
	}
	return s
}

// gaps says what we cannot see of the instance, as far as only the state machine knows.
func (i *instance) gaps(now time.Time) []Note {
	if i.Presence == missing {
		return []Note{{
			Code: "left_discovery",
			Text: "It left discovery while down and unannounced, so it counts as missing and is not probed.",
			Fix:  "It goes when another instance replaces it, or after forget_after.",
		}}
	}
	if !i.IsPod || i.State != Ready || i.probes.heardAt.IsZero() {
		return nil
	}
	if verdict, reason := i.judgeProbes(now); verdict != Ready && reason != ReasonNoData {
		return []Note{{
			Code: "condition_only",
			Text: "Going by the pod's Ready condition alone: " + failures[reason] + ".",
			Fix:  "Let the exporter reach the probe's port through any network policy or mesh.",
		}}
	}
	return nil
}
