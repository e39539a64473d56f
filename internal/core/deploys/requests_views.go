package deploys

import (
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/record"
)

// view is one counter's account of a deploy.
type view struct {
	counter string
	before  background
	// Of its counts, during holds those of the time in which instances were replaced, and after the rest.
	counts, during, after record.Counts
	// held are the counts, less the failures that the deploy inherited.
	held record.Counts
}

func (h *history) viewOf(counter string, before background, counts record.Counts) *view {
	counts = counts.Where(func(c record.Count) bool { return c.From.Before(h.settlesAt()) || !c.Until.After(h.until) })
	n := 0
	for n < len(counts) && counts[n].From.Before(h.settlesAt()) {
		n++
	}
	return &view{counter, before, counts, counts[:n], counts[n:], before.withoutInherited(counts)}
}

// inherit takes a share of failures to have been going on as the deploy began.
func (v *view) inherit(share float64) {
	v.before.inherited = max(v.before.inherited, share)
	v.held = v.before.withoutInherited(v.counts)
}

func (h *history) readBalancerBackground() background {
	t := h.workload.Traffic
	if t == nil {
		return background{}
	}
	return backgroundOf(h.markRestarts(t.Counts[:len(t.Counts)-len(t.Counts.Since(h.Opens))]))
}

// balancerKnowsUsual reports whether a balancer has counted enough before the deploy to make a sample needless.
func (h *history) balancerKnowsUsual() bool {
	return h.workload.Traffic.Current(h.Opens) && h.balancerBackground().Total >= spotless
}

// readBalancer returns nil unless a balancer counted some of the deploy.
func (h *history) readBalancer() *view {
	t := h.workload.Traffic
	if t == nil {
		return nil
	}
	counts := t.Counts.Since(h.Opens).Where(func(c record.Count) bool { return h.Closes.IsZero() || c.From.Before(h.Closes) })
	v := h.viewOf(t.Counter, h.balancerBackground(), counts)
	if len(v.during) == 0 {
		return nil
	}
	// An incident may have begun since the last scrape, and then only the instances show that it came first.
	if failing := h.ownCounts().sample; v.before.beyondChance(failing) {
		v.inherit(failing.Share())
	}
	h.leaveToLastDeploy(v)
	return v
}

// leaveToLastDeploy takes out the failures that are held against the deploy before, since one scrape may span both.
// If its version was at fault, they go on until that is replaced.
func (h *history) leaveToLastDeploy(v *view) {
	if len(h.earlier) == 0 {
		return
	}
	last := h.earlier[len(h.earlier)-1]
	_, why := last.LostRequests()
	shared := 0
	for failures := last.Timeline.Failures; why != nil && len(failures) > 0 && shared < len(v.held); shared++ {
		if record.Seconds(v.held[shared].Until.Sub(last.Start)) > failures[len(failures)-1].Until {
			break
		}
	}
	if shared > 0 && why.Version == NewVersion {
		v.inherit(v.counts[shared-1].Share())
	}
	for n, c := range v.held[:shared] {
		v.held[n].Failed = min(c.Failed, int64(v.before.expected(c.Requests)))
	}
}

// markRestarts has the time in which an instance was down or restarting count as a deploy, whose failures are no background.
func (h *history) markRestarts(before record.Counts) record.Counts {
	before = slices.Clone(before)
	mark := func(from, until time.Time) {
		for n, c := range before {
			before[n].Deploying = c.Deploying || c.Touches(from.Add(-h.policy.SettleTime), until.Add(balancerLag))
		}
	}
	for _, i := range h.workload.Instances {
		for _, s := range i.SpellsSince(h.Opens.Add(-record.Background)) {
			// A balancer has long ceased to send to one that stays down.
			if notServing(s) && s.From.Before(h.Opens) {
				mark(s.From, record.Earliest(s.Last(h.now), s.From.Add(lasting)))
			}
		}
		for _, r := range i.Runs {
			if r.Origin != record.Found && r.Served() && r.ReadyAt.Before(h.Opens) {
				mark(r.ReadyAt, r.ReadyAt)
			}
		}
	}
	return before
}
