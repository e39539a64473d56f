package deploys

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

// The findings about requests.
const (
	RequestsLost FindingKind = "requests_lost"
	Errors       FindingKind = "errors"
	Slower       FindingKind = "slower"
)

const (
	// unreadWait is how long a verdict waits for a Prometheus that fails, and ownWait for the instances' own counts.
	unreadWait, ownWait = 30 * time.Second, 6 * time.Second
	// leastAtStops is how many failures it takes for their timing to tell them from a burst. Half do, if the instances did not answer them.
	leastAtStops = 8
)

// RequestCounts says what a deploy's clients got: while instances were replaced and, if failures went on, after that.
type RequestCounts struct {
	// Source names the counter. Own is set if that is the service's, which cannot show what never reached it.
	Source         string `json:"source"`
	Own            bool   `json:"own,omitempty"`
	Total          int64  `json:"total"`
	Failed         int64  `json:"failed"`
	ExpectedFailed int64  `json:"expected_failed"`
	// WatchedTotal and WatchedFailed are those that came after these, in the watch. The first is nil until that has been counted.
	WatchedTotal  *int64 `json:"watched_total,omitempty"`
	WatchedFailed int64  `json:"watched_failed,omitempty"`
	// Hanging have not ended, and are in none of the counts above. InFlightBefore is what they are compared with; nil if they cannot be seen.
	Hanging        int64 `json:"hanging,omitempty"`
	InFlightBefore *int  `json:"in_flight_before,omitempty"`
	// ClientErrors got a 4xx that the old version would not have given. They are counted only if most requests did.
	ClientErrors int64 `json:"client_errors,omitempty"`
	// Missing is an estimate of those that reached no instance, as none was ready. A balancer counts them as failed instead.
	Missing int64 `json:"missing,omitempty"`
	// CauseInDoubt is set if nothing tells whether the new version failed them, or else the stop before it or a dependency.
	CauseInDoubt bool `json:"cause_in_doubt,omitempty"`
	// ErrorsOnTrust is set if steady failures passed only because as many failed over the old version's life.
	ErrorsOnTrust bool `json:"errors_on_trust,omitempty"`
	// The means are zero where requests are not timed. That after the deploy is of the last minute watched.
	MeanSecondsBefore float64 `json:"mean_seconds_before,omitempty"`
	MeanSecondsAfter  float64 `json:"mean_seconds_after,omitempty"`
	// ShiftedToSlowRoutes is set if that explains a mean that has become much longer.
	ShiftedToSlowRoutes bool `json:"shifted_to_slow_routes,omitempty"`
}

// LostRequests counts those that hang, are missing or wrongly got a 4xx, and the failures beyond those expected, if a finding holds them against the deploy.
func (d *Deploy) LostRequests() (lost int64, why *Finding) {
	for _, kind := range []FindingKind{Errors, RequestsLost} {
		if n := slices.IndexFunc(d.Findings, func(f Finding) bool { return f.Kind == kind }); n >= 0 && d.Requests != nil {
			return max(max(d.Requests.Failed-d.Requests.ExpectedFailed, 0)+d.Requests.Hanging+d.Requests.ClientErrors+d.Requests.Missing, 1), &d.Findings[n]
		}
	}
	return 0, nil
}

// LatestLoss is LostRequests for the latest deploy that has lost any, and is not final.
func LatestLoss(now time.Time, w *record.Workload) (lost int64, why *Finding) {
	for _, open := range slices.Backward(w.Deploys) {
		if lost, why = readHistory(now, w, open, nil).judge(UnderWay).LostRequests(); why != nil {
			break
		}
	}
	return lost, why
}

// awaitsRequests reports whether a count that could change the result is still due.
func (h *history) awaitsRequests() bool {
	waited, t := h.now.Sub(h.settlesAt()), h.workload.Traffic
	if waited > lasting+record.ScrapeWait || !h.Closes.IsZero() && h.now.Sub(h.Closes) > record.ScrapeWait {
		return false
	}
	due := record.Earliest(h.settlesAt(), h.Closes)
	switch {
	case t == nil, t.NoBackend:
	case t.Through.Before(due) && t.Unread.Text != "":
		return waited < unreadWait
	case t.Through.Before(due):
		return waited < record.ScrapeWait
	}
	if !h.Closes.IsZero() {
		return false
	}
	if h.silence().inDoubt || h.speed().inDoubt || h.hangs().inDoubt || h.clientErrors().inDoubt {
		return true
	}
	if v := h.balancerView(); v != nil && t.Current(h.now) {
		// One more scrape tells whether the failures go on.
		if _, inDoubt := h.failuresAfter(v); inDoubt || len(v.after) == 0 && v.before.beyondChance(v.held[max(0, len(v.during)-2):].Sum().Requests) {
			return true
		}
	}
	own := h.ownCounts()
	usual, _ := h.usualFailures(own.old)
	_, allInDoubt := usual.lastingFailures(own.allNew)
	_, trustInDoubt := h.failuresOnTrust()
	for _, p := range h.parts {
		_, inDoubt := usual.lastingFailures(own.new[p.Instance])
		if p.isNew() && p.Traffic.Current(h.now) && (inDoubt || allInDoubt || trustInDoubt || waited < ownWait && p.Traffic.Through.Before(due.Add(-time.Second))) {
			return true
		}
	}
	return false
}

// failuresAfter is lastingFailures for the time after the instances were replaced.
func (h *history) failuresAfter(v *view) (failing record.Counts, inDoubt bool) {
	after := v.held[len(v.during):]
	usual, retried := h.usualFailures(v.before)
	if retried {
		after = v.after
	}
	return usual.lastingFailures(after)
}

// judgeRequests fills in what clients got, and adds the findings about that.
func (h *history) judgeRequests(d *Deploy, all findings) findings {
	balancer, own := h.balancerView(), h.ownCounts()
	var fault bool
	if d.RequestsUnseen, fault = h.unseenRequests(balancer, d.Phase); fault && d.Phase.Settled() {
		all = all.add(NotSeen, "", notCounted+d.RequestsUnseen)
	}
	if t := h.workload.Traffic; t.Current(h.now) && d.Phase != Final {
		d.CountedTo = t.Through
	}
	d.atBalancer.missed = fault
	if !all.has(Errors) && len(own.new) > 1 { // Each may have too few requests to tell by itself.
		all = h.judgeOwnCount("its instances", own.allNew, all)
	}
	onTrust, _ := h.failuresOnTrust()
	if onTrust.Failed > 0 && !all.has(Errors) && !h.mayBeUsual(onTrust) {
		all = all.add(NotSeen, "", failsOnTrust(onTrust, own.lifetime))
	}
	known := len(all)
	v := cmp.Or(balancer, own.view)
	if v == nil {
		return all
	}
	all = h.judgeClientErrors(all)
	usual, _ := h.usualFailures(v.before)
	if v == balancer && !all.has(Errors) {
		if failing, _ := h.failuresAfter(v); failing != nil {
			all = h.failuresGoOn(all, failing.Sum(), usual.Requests)
		}
	}

	// A loss may outlast the last start by a moment.
	n := len(v.during)
	for n > 0 && n < len(v.held) && !all.has(Errors) && v.before.beyondChance(v.held[n-1].Requests) && v.before.beyondChance(v.held[n].Requests) && v.held[n].From.Sub(h.settlesAt()) < lasting {
		n++
	}
	inDoubt := false
	if replacing := v.held[:n]; h.lostInReplacing(v, replacing) {
		var causes findings
		if n := slices.IndexFunc(all, func(f Finding) bool { return f.Kind == Errors }); n >= 0 {
			causes = causes.add(RequestsLost, all[n].Version, v.failedBeyondExpected(replacing)+whileReplaced+" or just after, as the errors began")
		} else {
			causes, inDoubt = h.causesOfLoss(v, replacing, v != balancer)
		}
		all = all.merge(causes)
	}
	if v == balancer {
		d.atBalancer.findings, d.atBalancer.lastLoss = slices.Clone(all[known:]), v.lossy(v.held).Sum().Until
	}
	if all.has(Errors) {
		n = len(v.held)
	}
	counted := v.counts[:n]
	sum, held := counted.Sum(), v.held[:n].Sum()
	if d.addOutage(h.workload.FailingTime(h.From, record.Earliest(sum.Until, h.until), h.now)); sum.Total == 0 && h.hangs().on == nil {
		return all
	}
	if v != balancer {
		counted = own.each.Where(func(c record.Count) bool { return !c.Until.After(sum.Until) })
	}
	d.Timeline.Failures = h.failures(counted)
	d.Requests = &RequestCounts{
		Source: v.counter, Own: v != balancer, Total: sum.Total, Failed: sum.Failed,
		ExpectedFailed: min(sum.Total, int64(math.Round(v.before.expected(sum.Requests)))+sum.Failed-held.Failed),
	}
	if later := v.counts[n:]; len(later) > 0 {
		d.Requests.WatchedTotal, d.Requests.WatchedFailed = new(later.Sum().Total), later.Sum().Failed
	}
	if h.rejectedFor(Errors) != nil && all.has(Errors) {
		d.Requests.ExpectedFailed = int64(math.Round(usual.expected(sum.Requests)))
	}
	h.countHangs(d.Requests)
	d.Requests.ErrorsOnTrust = onTrust.Failed > 0 && !all.has(Errors) && !all.has(NotSeen)
	d.Requests.ClientErrors = h.clientErrors().excess(sum.Requests)
	d.Requests.CauseInDoubt = inDoubt || all.has(Errors) && (h.failedOnlyLater(v) || v != balancer && h.mayHaveFailedBefore(sum.Requests))
	return h.judgeSpeed(d.Requests, h.judgeMissing(d.Requests, all))
}

// failedOnlyLater reports failures that a dependency would explain as well: they began after a good start, and no old instance is left to compare with.
func (h *history) failedOnlyLater(v *view) bool {
	first := slices.IndexFunc(v.held, func(c record.Count) bool { return v.before.beyondChance(c.Requests) })
	if first <= len(v.during) || slices.ContainsFunc(h.parts, func(p part) bool { return p.untouched() }) {
		return false
	}
	good, later := v.held[len(v.during):first].Sum(), v.held[first:].Sum()
	atLaterShare := later.Share() * float64(good.Total)
	return atLaterShare >= failuresPerPart && float64(good.Failed) < atLaterShare/4
}

// lossy returns the counts in which clearly more failed than usual.
func (v *view) lossy(counts record.Counts) record.Counts {
	return counts.Where(func(c record.Count) bool { return float64(c.Failed) > 2*v.before.expected(c.Requests) })
}

// stopSpan is the time in which a stop can cost requests.
func (h *history) stopSpan(e *record.End) (from, until time.Time) {
	return e.Start(), record.Earliest(e.BackAt, record.Earliest(e.OverAt, h.now).Add(balancerLag))
}

// apartFromStops adds up the counts that none of the deploy's stops can have had a part in.
func (h *history) apartFromStops(counts record.Counts) evidence.Requests {
	return counts.Where(func(c record.Count) bool {
		return !slices.ContainsFunc(h.parts, func(p part) bool { return p.stop() != nil && c.Touches(h.stopSpan(p.stop())) })
	}).Sum().Requests
}

// lostInReplacing reports failures that the time before does not explain, or only by a burst that they do not look like.
func (h *history) lostInReplacing(v *view, counts record.Counts) bool {
	sum := counts.Sum()
	usual := v.before.atRoutesOf(h.ownCounts().allNew.Where(func(c record.Count) bool { return c.From.Before(sum.Until) }))
	return !usual.explains(sum) || usual.beyondChance(sum.Requests) && (v == h.balancerView() && h.followsStops(v, counts) || h.failsAloneAtStart(v.before))
}

// followsStops reports failures that came with the deploy's stops and at no other time, and that only a single burst would excuse.
// Each stop must have had some, unless the instances' counts show that they did not answer them.
func (h *history) followsStops(v *view, counts record.Counts) bool {
	sum := counts.Sum()
	lost := v.before.excess(sum.Requests)
	if lost < leastAtStops/2 || v.before.beyondChance(h.apartFromStops(counts)) || v.before.burstsRecur() {
		return false
	}
	if own := h.ownCounts(); own.view != nil {
		answered := own.counts.Where(func(c record.Count) bool { return c.From.Before(sum.Until) }).Sum()
		if 2*v.before.excess(answered.Requests) > lost {
			return false
		}
		burstWasOver := h.Opens.Sub(v.before.bursts().Sum().Until) > time.Minute
		if burstWasOver && !v.before.beyondChance(answered.Requests) {
			return true
		}
	}
	lossy := v.lossy(counts)
	return lost >= leastAtStops && !slices.ContainsFunc(h.parts, func(p part) bool {
		return p.stop() != nil && !slices.ContainsFunc(lossy, func(c record.Count) bool { return c.Touches(h.stopSpan(p.stop())) })
	})
}
