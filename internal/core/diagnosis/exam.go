package diagnosis

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/lifecycle"
	"github.com/availexporter/availexporter/internal/core/record"
	"github.com/availexporter/availexporter/internal/core/wording"
)

const (
	// RecurringWindow is the time over which the spells of an outage, or of low capacity, are added up.
	RecurringWindow = 10 * time.Minute
	// quietTime without a spell ends a fault that recurs.
	quietTime = 3 * time.Minute
	// recoveryTime is how long a workload's fault goes on explaining others, as instances come back one by one.
	recoveryTime = quietTime + 10*time.Second
	// aftermath is how soon after a fault a drop or a restart is still part of it.
	aftermath = time.Minute
)

// exam is one look at a workload.
type exam struct {
	*lifecycle.WorkloadStatus
	Diagnosis
	now    time.Time
	shared Shared
	// levels are those that are remembered, and targets the instances that have had trouble in that time, by name.
	levels  []*record.Level
	targets []*target
	// fault is the one being looked for.
	fault *Fault
}

// target is the recent trouble under one name, which several pods may have had.
type target struct {
	name string
	// status is nil if it is no longer listed. records are those of the latest to have the name.
	status  *lifecycle.InstanceStatus
	records *record.Instance
	// down holds that one's spells down.
	down                                        []*record.Spell
	drops, freezes, broken, restarts, evictions events
	// brokeWidelyAt and stuckAt are when it was last part of those faults.
	brokeWidelyAt, stuckAt time.Time
}

func newExam(now time.Time, status *lifecycle.WorkloadStatus, shared Shared) *exam {
	from := now.Add(-record.Memory)
	e := &exam{WorkloadStatus: status, now: now, shared: shared, levels: status.Records.LevelsSince(from)}
	byName := map[string]*target{}
	for _, i := range status.Records.Instances {
		var found target
		t := cmp.Or(byName[i.Target], &found)
		if t.gather(i, from); t == &found && len(t.down)+len(t.freezes)+len(t.restarts)+len(t.evictions) > 0 {
			byName[i.Target] = new(found)
		}
	}
	if len(byName) == 0 {
		return e
	}
	widely := e.stretches(isBrokenWidely)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		t := byName[name]
		t.status = e.instance(name)
		t.brokeWidelyAt, t.stuckAt = e.whenBrokeWidely(t, widely), e.whenStuck(t)
		e.targets = append(e.targets, t)
	}
	return e
}

func (t *target) gather(i *record.Instance, from time.Time) {
	t.name, t.records, t.down = i.Target, i, nil
	for _, s := range i.SpellsSince(from) {
		if !s.State.Down() || s.Excuse.Kind != "" {
			continue
		}
		if t.down = append(t.down, s); !s.Booked || !s.Transition() {
			continue
		}
		happened := event{s.From, i.Target, i.RunAt(s.From).NewAt(s.From), wording.Because(s.State, s.Cause)}
		if s.State == evidence.Unreachable && s.Cause.Reason == evidence.ReasonTimeout && s.Cause.Status == 0 && !i.RecoveryFrom(s).IsZero() {
			happened.why = wording.Froze
		}
		if s.Drop {
			t.drops = append(t.drops, happened)
		}
		if s.State == evidence.Broken {
			t.broken = append(t.broken, happened)
		}
	}
	for _, f := range i.Freezes {
		t.freezes = append(t.freezes, event{at: f.Until, target: i.Target, why: wording.Froze})
	}
	for _, r := range i.Runs {
		switch end := r.End; {
		case !end.Counts() || end.Start().Before(from):
		case !end.Announced():
			t.restarts = append(t.restarts, event{end.Start(), i.Target, r.NewAt(end.Start()), wording.WhyRestarted(end)})
		case end.Stop.Unplanned:
			t.evictions = append(t.evictions, event{end.Start(), i.Target, r.NewAt(end.Start()), wording.Evicted})
		}
	}
}

// instance returns nil for a target that is not listed.
func (e *exam) instance(name string) *lifecycle.InstanceStatus {
	n, found := slices.BinarySearchFunc(e.Instances, name, func(i lifecycle.InstanceStatus, name string) int { return cmp.Compare(i.Target, name) })
	if !found {
		return nil
	}
	return &e.Instances[n]
}

// first returns nil if no instance is in the state.
func (e *exam) first(state evidence.State) *lifecycle.InstanceStatus {
	if n := slices.IndexFunc(e.Instances, func(i lifecycle.InstanceStatus) bool { return i.State == state }); n >= 0 {
		return &e.Instances[n]
	}
	return nil
}

func (e *exam) inMaintenance() bool {
	for n := range e.Instances {
		if e.Instances[n].Reason == evidence.ReasonMaintenance {
			return true
		}
	}
	return !e.MaintenanceUntil.IsZero()
}

func (t *target) isDown() bool { return !t.downSince().IsZero() }

// downSince is zero unless the instance is down, or is being stopped after a start that is overdue.
func (t *target) downSince() time.Time {
	if t.status != nil && t.status.State != evidence.Unknown {
		if s := t.status.Records.Spell(); s != nil && s.Lasts() {
			return s.DownSince
		}
	}
	return time.Time{}
}

// onlyDipped reports whether its only trouble was too brief for any alert, so that none needs to hear of its end.
func (t *target) onlyDipped(now time.Time) bool {
	return len(t.down)+len(t.restarts) == 1 && (len(t.down) == 0 || t.down[0].Length(now) < oneMoment)
}

// lastDown returns when it was last in a spell that matches, or zero.
func (t *target) lastDown(now time.Time, match func(*record.Spell) bool) time.Time {
	for _, s := range slices.Backward(t.down) {
		if match(s) {
			return s.Last(now)
		}
	}
	return time.Time{}
}

// longestDown returns the longest that spells which match have lasted without a break, since the instance went down.
func (t *target) longestDown(now time.Time, match func(*record.Spell) bool) (longest time.Duration) {
	latest := t.records.Spell()
	var since time.Time
	for _, s := range t.down {
		if t.status == nil || !s.DownSince.Equal(latest.DownSince) || !match(s) {
			since = time.Time{}
			continue
		}
		since = cmp.Or(since, s.From)
		longest = max(longest, s.Last(now).Sub(since))
	}
	return longest
}

// stillExplains reports whether a fault accounts for all the trouble that the instance has had since. Its drops and restarts stay counted that long.
func (t *target) stillExplains(now, fault time.Time) bool {
	last := t.lastDown(now, anySpell)
	last = record.Latest(last, record.Latest(t.restarts.last(), t.evictions.last()))
	return record.Within(RestartWindow+overhang, fault, now) && last.Sub(fault) <= aftermath
}

// whyDown takes a target that is down. While it is being stopped for another try, the last cause stands.
func (t *target) whyDown() string {
	if i := t.status; i.State.Down() || len(t.down) == 0 {
		return wording.Shortage(record.Shortage{State: i.State, Cause: i.Cause, Target: i.Target, Address: i.SilentAddress})
	}
	last := t.down[len(t.down)-1]
	return wording.Shortage(record.Shortage{State: last.State, Cause: last.Cause, Target: t.name})
}

// stretches returns when something held of the workload. A short gap in our sight does not part one.
func (e *exam) stretches(holds func(record.Census) bool) (found []record.Span) {
	goesOn := false
	for _, level := range e.levels {
		switch {
		case !holds(level.Census):
			goesOn = goesOn && level.Unseen && level.Length(e.now) <= record.LongestGap
		case goesOn:
			found[len(found)-1].Until = level.Until
		default:
			found, goesOn = append(found, level.Span), true
		}
	}
	return found
}

// lastOf is when the last of some spans ended, and zero if there are none.
func lastOf(spans []record.Span, now time.Time) time.Time {
	if len(spans) == 0 {
		return time.Time{}
	}
	return spans[len(spans)-1].Last(now)
}

// addUp returns the most that at least so many spans have filled of one window, since the last quiet time between two of them.
// So an alert on it does not flap. It also counts the spans in the latest window.
func addUp(spans []record.Span, least int, now time.Time) (most time.Duration, lately int) {
	for n, last := range slices.Backward(spans) {
		end, total, first := last.Last(now), time.Duration(0), n
		for ; first >= 0 && record.Within(RecurringWindow, spans[first].Last(now), end); first-- {
			total += spans[first].Overlap(end.Add(-RecurringWindow), end)
		}
		if lately = cmp.Or(lately, n-first); n-first >= least {
			most = max(most, total)
		}
		if n > 0 && last.From.Sub(spans[n-1].Until) >= quietTime {
			break
		}
	}
	return most, lately
}
