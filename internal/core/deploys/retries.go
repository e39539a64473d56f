package deploys

import (
	"cmp"
	"slices"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

// A deploy is compared with the time before it. On another try at a version that was found at fault, that time would excuse the fault.

// rejectedTries looks back as far as a try that was clean, or a deploy that left none of this version running.
// A quick fix or a rollback is another try too.
func (h *history) rejectedTries() (tries []*Deploy) {
	stillRan := slices.ContainsFunc(h.workload.Instances, func(i *record.Instance) bool {
		return h.New.Version != "" && h.wasReady(i) && i.RunAt(h.Opens).Version == h.New.Version && (i.LeftAt.IsZero() || i.LeftAt.After(h.Opens))
	})
	for _, d := range slices.Backward(h.earlier) {
		same := d.To == h.New.Version
		if isTry := same || record.Within(record.Background, d.Start, h.From); isTry && d.Result != Clean {
			tries = slices.Insert(tries, 0, d)
		} else if same || !stillRan {
			break
		}
	}
	return tries
}

func (h *history) isRollback() bool {
	order, ordered := compareVersions(h.New.Version, h.Old.Version)
	return h.New.Version != h.Old.Version && (ordered && order < 0 || slices.ContainsFunc(h.earlier, func(d *Deploy) bool { return d.From == h.New.Version }))
}

// rejectedFor returns the first try that held a kind of finding against its version, or nil. A rollback answers only for errors that it does not end.
func (h *history) rejectedFor(kind FindingKind) *Deploy {
	for _, d := range h.rejected {
		found := slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Kind == kind && f.Version == NewVersion })
		if found && (kind == Errors || d.To == h.New.Version || !h.isRollback()) {
			return d
		}
	}
	return nil
}

// addErrors holds failures against the new version, unless that is a rollback which they have outlasted.
func (h *history) addErrors(all findings, text string) findings {
	if d := h.rejectedFor(Errors); d != nil && d.To != h.New.Version && h.isRollback() {
		return all.add(Errors, "", "the rollback has not ended the failures: "+text)
	}
	return all.add(Errors, NewVersion, text)
}

// usualFailures is what to compare the version's failures with. retried is set if that is from before an earlier try.
func (h *history) usualFailures(before background) (usual background, retried bool) {
	if d := h.rejectedFor(Errors); d != nil && d.Requests != nil {
		return background{Requests: evidence.Requests{Total: d.Requests.Total, Failed: d.Requests.ExpectedFailed}}, true
	}
	return before.atRoutesOf(h.ownCounts().allNew), false
}

// usualInFlight is the same for how many requests an instance has in flight.
func (h *history) usualInFlight(before *int) *int {
	if d := h.rejectedFor(Errors); d != nil && d.Requests != nil {
		return cmp.Or(d.Requests.InFlightBefore, before)
	}
	return before
}

// usualTime is the same for how long requests take.
func (h *history) usualTime(before evidence.Requests) evidence.Requests {
	if d := h.rejectedFor(Slower); d != nil && d.Requests != nil {
		before.Seconds = d.Requests.MeanSecondsBefore * float64(before.Total)
	}
	return before
}

// judgeKept finds the faults that go on where an earlier try's process was left running.
func (h *history) judgeKept(p *part) (all findings) {
	r := p.RunAt(h.until)
	if r.Version != h.New.Version && !names(r.Reported, h.New.Version) {
		return nil
	}
	if name := h.indicatorStillDown(p); name != "" {
		all = all.add(IndicatorDown, NewVersion, p.Target+stillDown(name))
	}
	if usual, retried := h.usualFailures(background{}); retried && p.Traffic != nil {
		counts := p.Traffic.Counts.Since(h.From).Where(func(c record.Count) bool { return !c.From.Before(h.Opens) && !c.Until.After(h.until) })
		if failing, _ := usual.lastingFailures(counts); failing != nil {
			all = h.addErrors(all, h.newVersionFails(p.Target, failing.Sum().Requests, usual.Requests))
		}
	}
	return all
}

// indicatorStillDown names one that went down in an earlier try, and still is on this instance.
func (h *history) indicatorStillDown(p *part) string {
	d := h.rejectedFor(IndicatorDown)
	if d == nil || !h.now.After(h.settlesAt()) {
		return ""
	}
	for _, s := range h.workload.Indicators {
		// If it came to this instance only later, one beyond the canary may have shown it until then.
		shown := s.Target == p.Target && (!s.MovedAt.After(h.until) || h.Instances == 0)
		if shown && !s.Blamed && s.Status == evidence.IndicatorDown && !s.From.Before(d.Start) && s.Covers(h.until) {
			return s.Name
		}
	}
	return ""
}

func stillDown(indicator string) string {
	return " is ready, but " + indicator + " is down, as it has been since an earlier deploy"
}
