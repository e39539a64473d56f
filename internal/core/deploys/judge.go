package deploys

import (
	"cmp"
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
	"github.com/availexporter/availexporter/internal/core/wording"
)

// listedInstances bounds the old instances that a deploy lists, and the new ones.
const listedInstances = 20

// outOfService are the findings of a new instance that can leave a workload with none ready.
var outOfService = []FindingKind{NotServing, LateStart, Drop, Restart}

// judge says what the records amount to so far. The result shares nothing with them.
func (h *history) judge(phase Phase) *Deploy {
	d := &Deploy{
		ID: h.Name, WorkloadID: h.workload.WorkloadID, From: h.Old.Version, To: h.New.Version, StartedBy: h.StartedBy, Start: h.From, End: h.Until, Phase: phase,
	}
	h.findCost(d)
	var all findings
	var old, started []judged
	for n := range h.parts {
		p, own := &h.parts[n], turn{}
		if p.old != nil {
			i := h.judgeOld(d, p)
			old, own.old, own.findings = append(old, i), []Instance{i.Instance}, own.findings.merge(i.findings)
		}
		if p.isNew() {
			i := h.judgeNew(d, p)
			started, own.new, own.findings = append(started, i), []Instance{i.Instance}, own.findings.merge(i.findings)
		}
		if p.untouched() && len(h.rejected) > 0 {
			own.findings = h.judgeKept(p)
		}
		if all = all.merge(own.findings); phase != Final && p.isNew() {
			own.target, own.over, own.confirmedUntil = p.Target, h.busyWith(p), h.confirmedUntil(p)
			d.ConfirmedUntil = record.Earliest(d.ConfirmedUntil, own.confirmedUntil)
			own.settled = h.now.Sub(own.over) > h.policy.SettleTime+time.Second
			own.began, own.counts = p.began(), p.Traffic.Current(h.now)
			d.turns = append(d.turns, own)
		}
	}
	d.Old, d.New, d.OldBuildRuns = worstOf(old), worstOf(started), h.oldBuildRuns()
	d.Timeline.Lines, d.Sampling = h.lines(d), d.Stopped+d.Started == 0 && h.needsSample()
	d.conclude(h.judgeSilence(h.judgeRequests(d, h.judgeWhole(d, all))))
	return d
}

// conclude gives a deploy its findings, worst first, and the result that follows from them.
func (d *Deploy) conclude(all findings) {
	d.Findings = append(findings{}, all...)
	slices.SortStableFunc(d.Findings, func(a, b Finding) int {
		return slices.Index(Results[:], a.Kind.Result()) - slices.Index(Results[:], b.Kind.Result())
	})
	if d.Result = ResultOf(d.Findings); !d.Phase.Settled() && d.Result != Failed && d.Result != Troubled {
		d.Result = Pending
	}
}

// findCost counts an instance that we cannot read as not ready, but leaves out the times in which we ourselves could not look.
func (h *history) findCost(d *Deploy) {
	for _, level := range h.workload.LevelsSince(h.From) {
		counted := level.Unknown == 0 && !level.Unseen || level.Unreadable > 0 && level.Length(h.now) > h.policy.SettleTime
		if counted && !level.From.After(h.until) && (d.LowestReady == nil || level.Ready < *d.LowestReady) {
			d.LowestReady, d.Desired = new(level.Ready), level.Desired
		}
	}
	d.UnseenSeconds = record.Seconds(h.workload.TimeIn(record.Unknown, h.From, h.until))
	d.addOutage(h.workload.TimeIn(record.Outage, h.From, h.until))
}

// addOutage leaves the figure out while it is zero only because we could never count.
func (d *Deploy) addOutage(length time.Duration) {
	if d.OutageSeconds != nil {
		*d.OutageSeconds += record.Seconds(length)
	} else if length > 0 || d.LowestReady != nil {
		d.OutageSeconds = new(record.Seconds(length))
	}
}

// judgeWhole adds the findings that are about no single instance.
func (h *history) judgeWhole(d *Deploy, all findings) findings {
	missed, watchedTo := h.missed()
	if !h.Lasts() {
		d.WatchedSeconds = record.Seconds(max(0, watchedTo.Sub(h.Until)))
	}
	if d.Phase.Settled() && missed == "" && d.Started > 0 && d.BecameReady == 0 && !all.has(NotServing) && !all.has(NotSeen) {
		all = all.add(NotServing, NewVersion, "no new instance became ready")
	}
	// A lone instance's restart is no fault, though it came too late for the window to excuse it.
	if o := h.outage(); o != nil && d.Started+d.Stopped > 0 && (len(h.parts) > 1 || !h.detached()) {
		version, why := h.whyNoneReady(o, all)
		all = all.add(Outage, version, "no instance was ready, with no excuse: "+why)
	}
	if all = h.judgeCompleteness(d, all); missed != "" && !all.has(NotSeen) {
		all = all.add(NotSeen, "", missed)
	}
	return all
}

// outage returns the first that the deploy answers for, or nil. It answers for none until the workload has served in its time.
func (h *history) outage() *record.Interruption {
	from := h.From.Add(-time.Nanosecond)
	for _, s := range h.workload.ServiceSince(from) {
		if s.From.After(from) || s.Status == record.Serving {
			break
		}
		from = s.Last(h.now)
	}
	for _, o := range h.workload.Outages(h.From, h.now) {
		// A shorter one may be only the lag of our probes behind a script that moves on as soon as an instance is ready.
		long := h.workload.TimeIn(record.Outage, o.From, o.Last(h.until)) > h.policy.SettleTime
		// If its excuse was lost only to earlier outages, the version that it brought is not to blame.
		first := h.workload.ServiceSince(o.From)[0]
		if long && o.From.After(from) && (!first.TooOften || first.Excuse.Kind == "") {
			return &o
		}
	}
	return nil
}

// whyNoneReady prefers what a new instance answers to the word that it is starting.
// Unless a new instance failed, the outage is the deploy's own doing, as when a script stops them all at once.
func (h *history) whyNoneReady(o *record.Interruption, all findings) (version Version, why string) {
	if slices.ContainsFunc(all, func(f Finding) bool { return f.Version == NewVersion && slices.Contains(outOfService, f.Kind) }) {
		version = NewVersion
	}
	for _, p := range h.parts {
		switch s := p.SpellAt(o.Last(h.until).Add(-time.Nanosecond)); {
		case s == nil:
		case s.State == evidence.Starting && turnsAway(s.Cause):
			return NewVersion, p.Target + " does not serve, because " + because(s)
		case s.State.Down() && !p.readyAt.IsZero() && p.readyAt.Before(s.From):
			version = NewVersion
		}
	}
	return version, wording.Shortage(o.Cause)
}

// missed says what we did not see of the deploy itself, if anything. A later gap in our sight only ends its watch.
func (h *history) missed() (what string, watchedTo time.Time) {
	lost := h.lostSight(h.From)
	switch {
	case h.Found && slices.ContainsFunc(h.parts, func(p part) bool { return !p.isNew() }), h.workload.Levels[0].From.Sub(h.From) > longestBlindness:
		what = "the deploy was under way before the exporter first saw it"
	case h.Ending == record.DeployAbandoned:
		what = "the workload left the exporter's sight before the deploy had settled"
	case !lost.IsZero() && !lost.After(h.settlesAt()):
		what = "for a while the exporter could not tell the state of every instance, or was not running"
	}
	return what, cmp.Or(h.lostSight(h.Last(h.now)), h.until)
}

// findings has one of each kind for each version.
type findings []Finding

func (all findings) add(kind FindingKind, version Version, text string) findings {
	if n := slices.IndexFunc(all, func(f Finding) bool { return f.Kind == kind && f.Version == version }); n >= 0 {
		all[n].Times++
		return all
	}
	return append(all, Finding{kind, version, 1, text})
}

func (all findings) merge(more findings) findings {
	for _, f := range more {
		all = all.add(f.Kind, f.Version, f.Text)
	}
	return all
}

func (all findings) has(kind FindingKind) bool {
	return slices.ContainsFunc(all, func(f Finding) bool { return f.Kind == kind })
}
