package lifecycle

import (
	"slices"
	"time"
)

// presence is an instance's standing with discovery.
type presence string

const (
	listed presence = "listed"
	// missing instances left unannounced while down, as when a registry evicts the dead. They still count.
	missing presence = "missing"
	// departed instances are hidden, but take evidence of how they ended.
	departed presence = "departed"
	// restored instances wait, hidden, for discovery to list them again.
	restored presence = "restored"
)

func (i *instance) shown() bool { return i.Presence == listed || i.Presence == missing }

func (i *instance) expected() bool { return i.shown() || i.Presence == restored }

func (w *workload) list(now time.Time, id InstanceID, listing Listed) {
	i := w.find(id)
	known := i != nil
	if !known {
		i = newInstance(w, id, now)
		w.instances = append(w.instances, i)
	}
	arrived := i.Presence != listed
	if holder := w.byTarget[id.Target]; holder != nil && holder != i && holder.shown() {
		holder.depart(now)
	}
	w.byTarget[id.Target] = i
	i.listing, i.Job, i.IsPod, i.Static = listing, listing.Job, listing.Pod != nil, listing.Static

	if arrived {
		i.arrive(now, known)
		w.dormant, w.EmptiedOnPurpose = false, false
		w.replaceMissing()
	}
	// The pods of a deleted owner may be listed after its deletion, so only a newer one brings the workload back.
	if !known && listing.Joined && (!i.IsPod || !listing.StartedAt.Before(w.RetiredAt.Truncate(time.Second))) {
		w.RetiredAt = time.Time{}
	}
	if started := i.startTime(); !started.Before(w.labelsFrom) || len(w.instances) == 1 {
		w.Job, w.Policy, w.Labels, w.labelsFrom = listing.Job, listing.Policy, listing.Labels, started
	}
	i.update(now)
}

// startTime is zero where the instance was there at our first sync and the platform does not say since when.
func (i *instance) startTime() time.Time {
	if !i.listing.StartedAt.IsZero() {
		return i.listing.StartedAt
	}
	return i.joinedAt
}

func (i *instance) arrive(now time.Time, known bool) {
	wasRestored := i.Presence == restored
	i.Presence, i.LeftAt = listed, time.Time{}
	if wasRestored {
		i.State, i.Reason, i.Since = Unknown, ReasonNoData, now
		if e := i.openEnding(); e != nil && now.Sub(e.Start) > excuseWindow {
			e.Gone = true // It has had time to go and come back unseen.
		}
		return
	}
	if i.listing.Joined {
		i.joinedAt, i.sighted = now, true
	}
	switch {
	case known && !i.IsPod:
		i.probes.forget()
		if e := i.openEnding(); e != nil {
			e.comeBack(now)
			i.New = i.New || e.Announced
		}
		i.beginStart(now, ReasonRestarted)
	case i.IsPod && i.listing.Pod.WasReady, i.startTime().IsZero():
	default:
		i.New = true
		i.beginStart(i.startTime(), ReasonStarted)
	}
}

func (i *instance) unlist(now time.Time, how Unlisted) {
	w := i.workload
	dead := i.State.Down() || i.State == Starting || i.State == Ready && i.probes.refused()
	switch {
	case how.Disowned:
		i.depart(now)
		if w.owner == nil && w.first((*instance).expected) == nil {
			w.fleet.remove(w)
		}
	case i.Presence != listed:
	case i.lastKnownReady() && i.mayStopForDeploy(now):
		i.stopForDeploy(now, now)
		i.depart(now)
	case dead && !i.IsPod && !i.stopping() && !i.mayStopForDeploy(now):
		i.Presence, i.LeftAt = missing, now
		w.replaceMissing()
	default:
		i.depart(now)
	}
}

func (i *instance) depart(now time.Time) {
	if i.State == Ready {
		i.workload.lastServing = i
	}
	i.Presence, i.LeftAt = departed, now
	if e := i.announcedStop(); e != nil {
		i.workload.EmptiedOnPurpose = i.IsPod || e.Reason == ReasonScaleDown
	}
}

// replaceMissing pairs each missing instance with one that joined after it went down.
func (w *workload) replaceMissing() {
	for _, lost := range w.instances {
		if lost.Presence != missing {
			continue
		}
		wentDown := earliest(lost.UnreadySince, lost.LeftAt)
		heir := w.first(func(i *instance) bool { return i.Presence == listed && !i.isHeir && !i.joinedAt.Before(wentDown) })
		if heir != nil {
			heir.isHeir, lost.Presence = true, departed
		}
	}
}

func (w *workload) dismissLeavers(now time.Time) {
	w.discard(func(i *instance) bool {
		switch i.Presence {
		case missing:
			return now.Sub(i.LeftAt) >= i.policy().ForgetAfter
		case departed:
			return now.Sub(i.LeftAt) >= i.policy().StartBudget && !i.uncounted()
		}
		return false
	})
}

func (w *workload) discard(match func(*instance) bool) {
	w.instances = slices.DeleteFunc(w.instances, func(i *instance) bool {
		if !match(i) {
			return false
		}
		if w.byTarget[i.Target] == i {
			delete(w.byTarget, i.Target)
		}
		w.touch()
		return true
	})
}

func (w *workload) synced(now time.Time, redefined bool) {
	for _, i := range w.instances {
		if i.Presence == restored {
			i.Presence = listed
			i.unlist(now, Unlisted{Disowned: i.Static})
		}
	}
	if redefined {
		w.discard(func(i *instance) bool { return i.Presence == missing })
	}
	if w.ownerInDoubt {
		w.owner, w.ownerInDoubt = nil, false
	}
	ownerDeleted := w.Owned && w.owner == nil
	w.dormant, w.Owned = false, w.owner != nil
	if (redefined || ownerDeleted) && w.owner == nil && w.first((*instance).shown) == nil {
		w.fleet.remove(w)
		return
	}
	w.review(now)
}

// earliest ignores zero times.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
