package lifecycle

import "time"

// excuseWindow is how far into an outage an excuse may still arise. After that, a restart or a rollout is
// somebody's attempt at a repair, and must not silence the page.
const excuseWindow = 30 * time.Second

// outage is a spell in which a workload is wanted and has no ready instance.
type outage struct {
	Since time.Time `json:"since,omitzero"`
	// ExcusedFrom is when its excuse began to run, if it has one.
	ExcusedFrom time.Time `json:"excused_from,omitzero"`
	// FromZero is set while no instance is wanted, and through the start that follows.
	FromZero bool `json:"from_zero,omitempty"`
}

func (w *workload) reviewOutage(now time.Time) {
	before := w.Outage
	ready := w.first(func(i *instance) bool { return i.shown() && i.State == Ready }) != nil
	switch {
	case ready:
		w.Outage, w.HasServed, w.lastServing = outage{}, true, nil
	case w.desired() == 0:
		w.Outage = outage{FromZero: true}
	case w.unseen():
	default:
		w.Outage.Since = earliest(w.Outage.Since, now)
		// At first sight the instances come one by one, so an excuse from the first may not hold for all.
		if w.Outage.ExcusedFrom.IsZero() || !w.HasServed && now.Sub(w.Outage.Since) <= min(excuseWindow, w.Policy.SettleTime) {
			w.Outage.ExcusedFrom = w.findExcuse(now)
		}
	}
	if w.Outage != before {
		w.touch()
	}
}

// unseen reports whether the workload has instances and we can tell nothing of any.
func (w *workload) unseen() bool {
	shown := w.count((*instance).shown)
	return shown > 0 && shown == w.count(func(i *instance) bool { return i.shown() && i.State == Unknown })
}

// findExcuse returns when the outage's excuse began, or zero if it has none.
func (w *workload) findExcuse(now time.Time) time.Time {
	since := w.Outage.Since
	if stop := w.loneStop(); stop != nil && stop.Start.Sub(since) <= excuseWindow {
		return earliest(stop.Start, since)
	}
	switch {
	case now.Sub(since) > excuseWindow:
		return time.Time{}
	case w.Outage.FromZero:
		return since
	case w.owner != nil && w.owner.Recreate && w.owner.Deploying:
		if began := w.firstStart(); !w.HasServed && w.first((*instance).stopping) == nil && len(w.instances) > 0 {
			return earliest(began, since)
		}
		return since
	case !w.HasServed:
		return w.firstStart()
	}
	return time.Time{}
}

// loneStop returns the announced stop that took away the only instance.
func (w *workload) loneStop() *ending {
	wanted := w.desired()
	if w.owner == nil && w.Policy.MinInstances == 0 {
		// A replacement that is still on its way up does not make a second instance.
		wanted = w.count(func(i *instance) bool { return i.expected() && i.Start.Reason != ReasonStarted })
	}
	last := w.lastServing
	if last == nil {
		last = w.first((*instance).stopping)
	}
	if wanted > 1 || last == nil || len(last.Endings) == 0 {
		return nil
	}
	if e := last.Endings[len(last.Endings)-1]; e.Announced && (e.BackAt.IsZero() || e.BackAt.After(last.readySince)) {
		return e
	}
	return nil
}

// firstStart is when the oldest instance started, or zero if any is not known to be starting.
func (w *workload) firstStart() time.Time {
	if len(w.instances) == 0 && w.owner != nil {
		return w.owner.CreatedAt
	}
	var first time.Time
	for _, i := range w.instances {
		if i.startTime().IsZero() || i.Start.Since.IsZero() {
			return time.Time{}
		}
		first = earliest(first, i.startTime())
	}
	return first
}

func (w *workload) outageExcused(now time.Time) bool {
	return !w.Outage.ExcusedFrom.IsZero() && now.Sub(w.Outage.ExcusedFrom) < w.Policy.StartBudget
}
