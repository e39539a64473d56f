package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

// instance is a target's records, with what we need only while we watch it.
type instance struct {
	*record.Instance
	workload *workload
	group    *group

	// What the sources have said.
	listing    evidence.Listed
	survey     evidence.Surveyed
	probes     readings
	indicators indicatorStates
	log        logState
	routes     evidence.Routes
	// claims are the application's own reasons for being unready or broken.
	claims map[evidence.Availability]string

	// spell is the present one. Until we can judge the instance, it is an unknown one that is not recorded.
	spell *record.Spell
	// unbooked spells may still be replaced. They are oldest first.
	unbooked []*record.Spell
	// joinedAt is zero if it was there at discovery's first sync.
	firstSeen, joinedAt time.Time
	// readyAt is when it last became ready, and restartedAt when we last heard of a restart by the platform.
	readyAt, restartedAt    time.Time
	drops, broken, restarts uint64
	trafficWrittenAt        time.Time
	// traits are those that the group's counts hold of it.
	traits uint16
	// judged is set once it has had its first state, which is no transition. foundReady lasts while that state is ready.
	judged, foundReady bool
}

func (w *workload) follow(now time.Time, r *record.Instance) *instance {
	// An instance that was let go of may have outlived its group.
	g := cmp.Or(w.findGroup(r.Job), &group{Group: &record.Group{Job: r.Job}, workload: w})
	i := &instance{Instance: r, workload: w, group: g, firstSeen: now, listing: evidence.Listed{Job: r.Job, Policy: g.Policy}}
	i.forgetState(now)
	w.instances, w.byTarget[r.Target] = append(w.instances, i), i
	if r.UID != "" {
		w.byUID[r.UID] = i
	}
	return i
}

// resume takes up the records from before our restart.
func (i *instance) resume(seenAt time.Time) {
	if i.Presence == record.Listed {
		i.Presence = record.Awaited
	}
	if i.Presence == record.Missing {
		i.group.missing = append(i.group.missing, i)
	}
	for _, s := range i.Spells {
		if s.State == evidence.Ready && s.Transition() && s.Previous != evidence.Unknown {
			i.readyAt = s.From
		}
	}
	i.endSpell(seenAt)
	i.unbooked = slices.DeleteFunc(slices.Clone(i.Spells), func(s *record.Spell) bool { return s.Booked })
	i.recount()
}

func (i *instance) id() evidence.InstanceID {
	return evidence.InstanceID{WorkloadID: i.workload.WorkloadID, Target: i.Target, UID: i.UID}
}

func (i *instance) policy() *evidence.Policy { return &i.listing.Policy }
func (i *instance) reason() evidence.Reason  { return i.spell.Cause.Reason }

// write notes a change to one of the instance's records.
func (i *instance) write(r record.Record) { i.note(r, record.Written) }

func (i *instance) note(r record.Record, fate record.Fate) {
	i.workload.fleet.book.Note(record.Change{Workload: i.workload.Workload, Instance: i.Instance, Record: r, Fate: fate})
}

func (i *instance) apply(m moment, fact evidence.Fact) {
	if m.source == evidence.FromLog {
		i.takeFromLog(m, fact)
	} else {
		i.log.noteSpeed(fact)
		i.take(m, fact)
	}
	i.update(m.now)
	i.probes.firstOfKind = false
}

// take is apply for a fact that needs no confirming.
func (i *instance) take(m moment, fact evidence.Fact) {
	switch fact := fact.(type) {
	case evidence.Probed:
		if i.reason() == evidence.ReasonMaintenance {
			fact.Indicators = nil
		}
		i.probed(m, fact)
	case evidence.IndicatorRead:
		if i.reason() != evidence.ReasonMaintenance {
			i.readIndicator(m, fact)
		}
	case evidence.RequestsCounted:
		i.countRequests(m, fact)
	case evidence.Surveyed:
		i.survey = fact
	case evidence.AvailabilityChanged:
		i.takeWord(m, fact.State)
		i.claim(fact)
	case evidence.MaintenanceStarted, evidence.MaintenanceFinished:
		i.maintain(m, fact)
	case evidence.Unlisted:
		i.unlist(m.now, fact)
	case evidence.Restarted:
		i.restarted(m, fact)
	default:
		i.learnOfEnd(m, fact)
	}
}

// lastKnownReady looks through a spell in which we could not tell, such as a 404 or our own restart.
func (i *instance) lastKnownReady() bool {
	s := i.spell
	return s.State == evidence.Ready || s.State == evidence.Unknown && i.Run().Served() && s.DownSince.IsZero() && !i.stopping()
}

// update brings the records and the counts up to date.
func (i *instance) update(now time.Time) {
	if i.Presence == record.Awaited {
		return
	}
	if i.Presence == record.Away && !i.Maintenance.Open(now) {
		i.depart(now)
	}
	i.reviewWord(now)
	i.reviewLines(now)
	i.reviewSilence(now)
	i.reviewDrain(now)
	if i.shown() {
		i.reviewState(now)
	} else {
		i.endSpell(now)
	}
	i.bookSpells(now)
	i.settleEnds(now)
	i.recount()
}

func (i *instance) reviewState(now time.Time) {
	i.reviewPresumedStop(now)
	state, reason := i.judge(now)
	state, reason = i.applyStandby(now, state, reason)
	if i.inMaintenance(now) {
		state, reason = i.judgeInMaintenance(state)
	} else if i.mayStopForDeploy(now) && i.looksLikeStop(now, state, reason) {
		i.stopForDeploy(now, now)
		state, reason = i.judge(now)
	}
	switch s := i.spell; {
	case s.ID == 0 && reason == evidence.ReasonNoData:
	case s.ID == 0, state != s.State, !s.Lasts():
		i.enter(now, state, reason)
	case state == evidence.Ready && i.Run().Starting():
		i.becomeReady(now, false) // What looked like a new process was ready at once.
	case state != evidence.Ready || (reason == evidence.ReasonMaintenance) != (s.Cause.Reason == evidence.ReasonMaintenance):
		i.revise(now, reason)
	case reason != evidence.ReasonMaintenance && i.statusDespiteReady() != s.Cause.Status:
		i.changeCause(now, s.Cause.Reason)
	}
}
