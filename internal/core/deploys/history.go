package deploys

import (
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

// longestBlindness is how long we may fail to see, as through a quick restart of our own, and still give a result.
const longestBlindness = 15 * time.Second

// history is what the records hold of one deploy.
type history struct {
	*record.Deploy
	workload *record.Workload
	policy   evidence.Policy
	now      time.Time
	// until is how far it has been watched.
	until time.Time
	parts []part
	// oldVersionCrashed is set if an instance dropped out or restarted shortly before the deploy.
	oldVersionCrashed bool
	// busyUntil is when its last stop or start was over, which is now if one goes on.
	busyUntil time.Time
	// earlier holds the workload's deploys before this one, oldest first, and rejected the last of them that tried its version in vain.
	earlier, rejected []*Deploy
	// tracksVersion is set if health is known to name the versions that deploys do.
	tracksVersion bool
	// These are worked out when first asked for.
	balancerView func() *view
	ownCounts    func() *ownCounts
	// balancerBackground is zero if no balancer is read.
	balancerBackground func() background
	hangs              func() hangs
	speed              func() speed
	silence            func() silence
	clientErrors       func() clientErrors
	firstStop          func() time.Time
}

// readHistory takes the workload's earlier deploys, oldest first.
func readHistory(now time.Time, w *record.Workload, d *record.Deploy, earlier []*Deploy) *history {
	h := &history{Deploy: d, workload: w, policy: policyOf(w), now: now, until: d.Watch().Last(now), busyUntil: d.Last(now)}
	// The next deploy opens a little early, for its first stop. A fault in that time is still this one's.
	if n := slices.Index(w.Deploys, d) + 1; n < len(w.Deploys) {
		h.until = record.Earliest(w.Deploys[n].From, d.Until.Add(WatchTime))
	}
	h.earlier = earlier
	h.balancerView, h.ownCounts, h.firstStop = once(h.readBalancer), once(h.readOwnCounts), once(h.findFirstStop)
	h.balancerBackground = once(h.readBalancerBackground)
	h.hangs, h.speed, h.silence, h.clientErrors = once(h.readHangs), once(h.readSpeed), once(h.readSilence), once(h.readClientErrors)
	h.rejected, h.tracksVersion = h.rejectedTries(), h.healthTracksVersion()
	restarted := func(r *record.Run) bool {
		return r.Origin == record.Restarted && r.StartedAt.Before(d.From) && record.Within(WatchTime, r.StartedAt, d.From)
	}
	h.oldVersionCrashed = h.anyRun(restarted) || slices.ContainsFunc(w.Instances, func(i *record.Instance) bool {
		return slices.ContainsFunc(i.SpellsSince(d.From.Add(-WatchTime)), func(s *record.Spell) bool { return s.Drop && s.From.Before(d.From) })
	})
	for _, i := range w.Instances {
		if (i.LeftAt.IsZero() || i.LeftAt.After(d.Opens) || d.Stopped(i.Run())) && i.Runs[0].StartedAt.Before(h.lastStart()) {
			h.parts = append(h.parts, h.partOf(i))
			h.busyUntil = record.Latest(h.busyUntil, h.busyWith(&h.parts[len(h.parts)-1]))
		}
	}
	if h.awaitsInstances() {
		h.busyUntil = record.Latest(h.busyUntil, record.Earliest(h.until, h.lastStart()))
	}
	if h.awaitsRestarts() {
		h.busyUntil = record.Latest(h.busyUntil, record.Earliest(h.until, h.busyUntil.Add(restartWait)))
	}
	// An outage that goes on may yet be long enough for a finding.
	if s := w.Spell(); s.Status == record.Outage && !s.Booked && !s.From.After(h.settlesAt()) {
		h.busyUntil = now
	}
	return h
}

// once is sync.OnceValue for the core, which takes no locks.
func once[T any](compute func() T) func() T {
	var value *T
	return func() T {
		if value == nil {
			value = new(compute())
		}
		return *value
	}
}

func (h *history) anyRun(match func(*record.Run) bool) bool {
	return slices.ContainsFunc(h.workload.Instances, func(i *record.Instance) bool { return slices.ContainsFunc(i.Runs, match) })
}

// policyOf gives the most patient settings of any job that lists a workload.
func policyOf(w *record.Workload) (p evidence.Policy) {
	for _, g := range w.Groups {
		p.SettleTime, p.StartBudget = max(p.SettleTime, g.Policy.SettleTime), max(p.StartBudget, g.Policy.StartBudget)
	}
	return p
}

// rollout reports whether a platform replaces the instances, and ends the deploy only once it has replaced all that it means to.
func (h *history) rollout() bool { return h.New.Revision != "" }

// lastStart is until when a process that we first see may be the deploy's. A script need not wait for its last one to listen.
func (h *history) lastStart() time.Time {
	return record.Earliest(h.Closes, h.Last(h.now).Add(h.policy.StartBudget))
}

func (h *history) settlesAt() time.Time { return h.busyUntil.Add(h.policy.SettleTime + time.Second) }

// pending reports whether the deploy's own stops and starts have yet to settle.
func (h *history) pending() bool { return !h.now.After(h.settlesAt()) || h.awaitsRequests() }

func (h *history) phase() Phase {
	switch {
	case h.Lasts():
		return UnderWay
	case h.pending():
		return Settling
	}
	return Watching
}

// lostSight returns when, after a time, we first could not tell some instance's state for too long. It is zero for never.
func (h *history) lostSight(from time.Time) time.Time {
	var since time.Time
	for _, level := range h.workload.LevelsSince(from) {
		switch {
		case !level.From.Before(h.until):
		case level.Unknown == 0 && !level.Unseen:
			since = time.Time{}
		default:
			if since = record.Earliest(since, record.Latest(level.From, from)); level.Last(h.until).Sub(since) > longestBlindness {
				return since
			}
		}
	}
	return time.Time{}
}
