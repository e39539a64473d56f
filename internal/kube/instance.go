package kube

import (
	"cmp"
	"reflect"
	"time"

	"github.com/availexporter/availexporter/internal/lifecycle"
	"github.com/availexporter/availexporter/internal/target"
)

// ownerLag is how long news of a controller may trail the deletion that it explains. Watches keep no order between them.
const ownerLag = 3 * time.Second

// An instance is one pod over its life, and what the sink has been told of it.
type instance struct {
	pod   *pod
	owner ref
	// joined is set if it appeared after the first list, and gone once the API has it no more.
	joined, gone bool
	// wanted is nil unless it is to be watched. It is out of date while stale is set.
	wanted *description
	stale  bool
	// stop is nil until it is asked to stop.
	stop      *stop
	probeKill *kill

	listed    *target.Target
	announced lifecycle.StopAnnounced
	exited    bool
	// ends is the number of the application's ends that need no report.
	ends int
	// unfollow is set once its log is followed.
	unfollow func()
}

// stop is a pod's deletion or eviction.
type stop struct {
	// start is zero where not known. The deadline equals it where there is no budget.
	start, deadline time.Time
	reason          lifecycle.Reason
	noticedAt       time.Time
	peers           int
}

func newStop(now time.Time, p *pod, peers int) *stop {
	s := &stop{reason: lifecycle.ReasonStopRequested, noticedAt: now, peers: peers}
	if p.DeletionTimestamp != nil {
		s.deadline = p.DeletionTimestamp.Time // The deadline, despite its name.
		s.start = s.deadline.Add(-grace(p))
	}
	return s
}

func grace(p *pod) time.Duration {
	if p.DeletionTimestamp == nil || p.DeletionGracePeriodSeconds == nil {
		return 0
	}
	return time.Duration(*p.DeletionGracePeriodSeconds) * time.Second
}

// revise takes in a second deletion and a cause that came late. parent may be nil.
func (s *stop) revise(now time.Time, p *pod, parent *controller) {
	// Every pod's last deletion has no grace and rewrites the deadline, so only one with grace shortens it.
	if grace(p) > 0 && p.DeletionTimestamp.Time.Before(s.deadline) {
		s.deadline = p.DeletionTimestamp.Time
	}
	switch {
	case p.evicted:
		s.reason = lifecycle.ReasonEviction
	case s.reason == lifecycle.ReasonStopRequested && parent != nil && now.Sub(s.noticedAt) <= ownerLag:
		s.reason = parent.causeOfDeletion(p, s.peers)
	}
}

func (in *instance) live() bool { return in.stop == nil && !in.gone }

func (in *instance) over() bool { return in.gone || in.pod.finished }

// watched reports whether the sink should hear of the instance.
func (in *instance) watched() bool {
	switch {
	case in.wanted == nil, in.over() && in.listed == nil:
		return false
	case in.stop != nil:
		return in.wanted.app.hasRun // Without a process there is no shutdown to count.
	}
	return !in.gone
}

// tell brings the sink up to date.
func (in *instance) tell(sink target.Sink) {
	if in.listed != nil && (!in.watched() || in.listed.ID != in.wanted.ID) {
		in.unlist(sink, lifecycle.Unlisted{Disowned: true})
	}
	if !in.watched() || in.over() && in.listed == nil {
		return
	}
	if in.listed == nil {
		in.ends = in.wanted.app.ends
		in.list(sink)
	}
	// The explanation goes ahead of the loss of readiness that comes with it.
	if in.stop == nil {
		in.tellRestarts(sink)
	} else {
		in.tellStop(sink)
	}
	if in.over() {
		// A finished pod can stay for days, held by a finalizer or waiting to be collected.
		in.unlist(sink, lifecycle.Unlisted{})
	} else {
		in.list(sink)
	}
}

func (in *instance) list(sink target.Sink) {
	next := in.wanted.Target
	next.Listing.Joined = in.joined
	if in.listed != nil && in.listed.Listing.Pod.WasReady && !next.Listing.Pod.WasReady {
		next.Listing.Pod.WasReady = true
	}
	if !reflect.DeepEqual(in.listed, &next) {
		in.listed = &next
		sink.Upsert(next)
	}
}

func (in *instance) unlist(sink target.Sink, how lifecycle.Unlisted) {
	sink.Remove(in.listed.ID, how)
	if in.unfollow != nil {
		in.unfollow()
	}
	in.listed, in.announced, in.exited, in.unfollow = nil, lifecycle.StopAnnounced{}, false, nil
}

func (in *instance) report(sink target.Sink, at time.Time, fact lifecycle.Fact) {
	sink.Report(lifecycle.Evidence{About: in.listed.ID, Time: at, Source: lifecycle.FromPlatform, Fact: fact})
}

func (in *instance) tellStop(sink target.Sink) {
	app, s := in.wanted.app, in.stop
	var last end
	if app.down {
		last = *app.lastEnd
	}
	// A process that had crashed before the stop says nothing of how a stop goes.
	wasRestart := app.ends <= in.ends && (s.start.IsZero() || !last.finishedAt.After(s.start))
	if wasRestart || last.finishedAt.Before(s.start.Add(-clockSlack)) {
		last = end{}
	}

	announced := lifecycle.StopAnnounced{Reason: s.reason, Budget: max(s.deadline.Sub(s.start), 0)}
	if announced != in.announced {
		in.announced = announced
		// The kubelet tells of its own evictions only once they are over.
		in.report(sink, cmp.Or(s.start, last.finishedAt), announced)
	}
	if app.down && !in.exited {
		in.exited = true
		in.report(sink, last.finishedAt, lifecycle.Exited{Code: last.code, OOM: last.oom})
	}
}

func (in *instance) tellRestarts(sink target.Sink) {
	app := in.wanted.app
	for ; in.ends < app.ends; in.ends++ {
		var at time.Time
		reason := lifecycle.ReasonUnknown
		if app.lastEnd != nil {
			at = app.lastEnd.finishedAt
			if in.ends == app.ends-1 { // The status describes only the latest.
				reason = in.reasonForRestart(app)
			}
		}
		in.report(sink, at, lifecycle.Restarted{Reason: reason})
	}
}

func (in *instance) reasonForRestart(app *container) lifecycle.Reason {
	last, kill := app.lastEnd, in.probeKill
	switch {
	case last.oom:
		return lifecycle.ReasonOOM
	case kill != nil && kill.of.FieldPath == "spec.containers{"+app.name+"}" && kill.at.After(last.startedAt):
		return lifecycle.ReasonLiveness
	case last.code == nil, *last.code == 0, *last.code == 137, *last.code == 143:
		// It obeyed or was killed, and nothing says who asked.
		return lifecycle.ReasonUnknown
	}
	return lifecycle.ReasonCrash
}
