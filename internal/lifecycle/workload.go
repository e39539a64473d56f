package lifecycle

import (
	"slices"
	"time"
)

// workload is a service and its instances, including those that left lately.
type workload struct {
	workloadMemory
	id    WorkloadID
	fleet *Fleet
	// instances are in the order in which they were listed.
	instances []*instance
	// byTarget holds the latest instance of each name.
	byTarget map[string]*instance
	owner    *Owned
	// ownerInDoubt is set from a reload until the new source names the owner again.
	ownerInDoubt bool
	// dormant hides a restored workload until discovery has had its say.
	dormant bool
	// lastServing is the instance that most lately stopped being ready.
	lastServing *instance
	// labelsFrom is the start time of the target that gave the labels.
	labelsFrom time.Time

	tally         Tally
	indicatorSeen map[string]time.Time
	indicatorsDue time.Time
}

func newWorkload(f *Fleet, id WorkloadID) *workload {
	return &workload{
		workloadMemory: workloadMemory{LastShutdown: map[Outcome]time.Time{}},
		id:             id,
		fleet:          f,
		byTarget:       map[string]*instance{},
		indicatorSeen:  map[string]time.Time{},
		tally: Tally{
			Transitions: map[Transition]uint64{},
			Restarts:    map[Reason]uint64{},
			Shutdowns:   map[Outcome]uint64{},
			Phases:      map[Phase]Total{},
			Probes:      map[Probe]ProbeTally{},
			Indicators:  map[string]IndicatorTally{},
		},
	}
}

func (w *workload) touch() { w.fleet.changed[w.id] = true }

func (w *workload) record(e Entry) {
	e.WorkloadID = w.id
	w.touch()
	if w.RetiredAt.IsZero() {
		w.fleet.record(e)
	}
}

func (w *workload) find(id InstanceID) *instance {
	if i := w.byTarget[id.Target]; i == nil || id.UID == "" || id.UID == i.UID {
		return i
	}
	return w.first(func(i *instance) bool { return i.UID == id.UID && i.Target == id.Target })
}

func (w *workload) first(match func(*instance) bool) *instance {
	if at := slices.IndexFunc(w.instances, match); at >= 0 {
		return w.instances[at]
	}
	return nil
}

func (w *workload) count(match func(*instance) bool) int {
	n := 0
	for _, i := range w.instances {
		if match(i) {
			n++
		}
	}
	return n
}

func (w *workload) own(now time.Time, owner Owned) {
	if owner.Job != "" {
		w.RetiredAt, w.dormant = time.Time{}, false
		if w.Job == "" || len(w.instances) == 0 {
			w.Job, w.Policy = owner.Job, owner.Policy
		}
	}
	if w.owner != nil && w.owner.Deploying != owner.Deploying {
		w.record(Entry{Time: now, Kind: EntryDeploy, Evidence: describeRollout(owner)})
	}
	w.owner, w.Owned, w.ownerInDoubt = &owner, true, false
}

// desired is how many instances should be ready.
func (w *workload) desired() int {
	if w.owner != nil {
		return w.owner.Desired
	}
	if w.Policy.MinInstances > 0 {
		return w.Policy.MinInstances
	}
	if n := w.count((*instance).shown); n > 0 || w.EmptiedOnPurpose {
		return n
	}
	return 1
}

// review follows up on whatever changed among the instances.
func (w *workload) review(now time.Time) {
	w.dismissLeavers(now)
	if w.dormant {
		return
	}
	w.reviewOutage(now)

	empty := w.first((*instance).shown) == nil
	switch {
	case !empty:
		w.VanishedAt = time.Time{}
	case w.VanishedAt.IsZero():
		w.VanishedAt = now
		w.touch()
	}
	retired := !w.RetiredAt.IsZero() && w.first(func(i *instance) bool { return i.Presence == listed }) == nil
	forgotten := empty && w.owner == nil && w.Policy.MinInstances == 0 && now.Sub(w.VanishedAt) >= w.Policy.ForgetAfter
	if retired || forgotten && w.first((*instance).uncounted) == nil {
		w.fleet.remove(w)
	}
}
