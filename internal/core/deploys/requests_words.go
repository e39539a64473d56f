package deploys

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

const (
	// namedInstances bounds those that one finding names.
	namedInstances = 3
	// balancerLag is how long a balancer may go on sending to a port that has closed.
	balancerLag = 15 * time.Second
	// cutOffAtMost is how many requests a stop is taken to cut off, where it does not say.
	cutOffAtMost = 10

	whileReplaced = " while instances were replaced"
	afterStart    = "%s just after %s became ready. Let readiness wait until requests can be served"
	notCounted    = "the balancer's requests could not be counted: "
)

func (d *Deploy) checkRequests() Check {
	r, why := d.Requests, strings.TrimSuffix(d.RequestsUnseen, ".")
	switch {
	case r == nil && why == "":
		return Check{Requests, false, notObserved}
	case r == nil:
		return Check{Requests, false, notObserved + " (" + why + ")"}
	case why != "" && r.Own:
		return Check{Requests, false, notObserved + " at the balancer (" + why + "); " + d.requestsSoFar()}
	case why != "":
		return Check{Requests, false, "partly observed (" + why + "); " + d.requestsSoFar()}
	}
	// The service's own count is never all of it, since it misses refused connections.
	return Check{Requests, !r.Own && d.Phase.Settled(), d.requestsSoFar()}
}

// requestsSoFar does not let a count that may yet grow pass for the last word.
func (d *Deploy) requestsSoFar() string {
	switch {
	case d.Phase == Final, d.Phase == Watching && d.Target == "" && !findings(d.Findings).has(Errors):
		return d.Requests.String()
	case d.CountedTo.IsZero() || d.Requests.Own:
		return "so far " + d.Requests.String()
	}
	return fmt.Sprintf("so far %s; the count reaches only to %s UTC", d.Requests, d.CountedTo.UTC().Format(time.TimeOnly))
}

// whoCounts is cheap, as every scrape asks.
func whoCounts(w *record.Workload) evidence.Note {
	t := w.Traffic
	switch {
	case t != nil && t.Unread.Text != "":
		return t.Unread
	case t != nil:
		return evidence.Note{Code: t.Gap.Code, Text: strings.TrimSpace("They are counted by " + t.Counter + ". " + t.Gap.Text), Fix: t.Gap.Fix}
	}
	note := evidence.Note{
		Code: "no_traffic", Text: "No balancer is read. If the instances count their requests, a deploy goes by that.",
		Fix: "To see what clients get, set traffic.prometheus.url.",
	}
	if slices.ContainsFunc(w.Instances, func(i *record.Instance) bool { return i.Traffic != nil }) {
		note.Text = "They are counted only by the instances, which miss those that never reach them."
	}
	return note
}

func (r *RequestCounts) String() string {
	words := fmt.Sprintf("%d of %d failed", r.Failed, r.Total)
	if r.ExpectedFailed > 0 {
		words += fmt.Sprintf(" (%d expected)", r.ExpectedFailed)
	}
	if r.Hanging > 0 {
		words += fmt.Sprintf(" and %d more hang", r.Hanging)
	}
	if r.ClientErrors > 0 {
		words += fmt.Sprintf(" and %d more got a 4xx", r.ClientErrors)
	}
	if r.Missing > 0 {
		words += fmt.Sprintf(" and about %d more found no instance", r.Missing)
	}
	switch {
	case !r.Own:
		words += ", by " + r.Source
	case r.InFlightBefore != nil:
		words += ", by the service's own count, which misses those that were cut off or never reached it"
	default:
		words += ", by the service's own count, which misses those that hang, were cut off or never reached it"
	}
	switch {
	case r.WatchedTotal == nil:
	case *r.WatchedTotal == 0:
		words += "; none ended in the watch, so either none came or they hang"
	default:
		words += fmt.Sprintf("; then %d of %d in the watch", r.WatchedFailed, *r.WatchedTotal)
	}
	if r.MeanSecondsAfter > 0 {
		words += fmt.Sprintf("; mean time %s → %s", inMillis(r.MeanSecondsBefore), inMillis(r.MeanSecondsAfter))
	}
	return words
}

// yardstick names the version that the new one's errors are compared with.
func (h *history) yardstick() string {
	if h.rejectedFor(Errors) != nil {
		return "the last sound one"
	}
	return "the old"
}

func (h *history) newVersionFails(target string, now, before evidence.Requests) string {
	text := fmt.Sprintf("the new version answers 5xx to %s of requests on %s", percent(now.Failed, now.Total), target)
	if before.Total > 0 {
		text += "; " + h.yardstick() + " did to " + percent(before.Failed, before.Total) + apartFromIncident(before, h.ownCounts().lifetime)
	}
	return text
}

// apartFromIncident owns up to the failures that were left out of what is usual.
func apartFromIncident(usual, all evidence.Requests) string {
	if farExceeds(all, 2*usual.Share()) {
		return ", apart from an earlier incident"
	}
	return ""
}

func failsOnTrust(now, lifetime evidence.Requests) string {
	return fmt.Sprintf("the new version answers 5xx to %s of requests. The old did to %d of %d over its life, and too few of its last ones were counted to tell whether that is usual",
		percent(now.Failed, now.Total), lifetime.Failed, lifetime.Total)
}

// failuresGoOn adds the finding for failures that only the balancer shows.
func (h *history) failuresGoOn(all findings, failing record.Count, before evidence.Requests) findings {
	text := percent(failing.Failed, failing.Total) + " of requests go on failing after the deploy"
	if before.Total > 0 {
		text += "; before it, " + percent(before.Failed, before.Total) + " did" + apartFromIncident(before, h.workload.Traffic.Counts.Where(func(c record.Count) bool { return !c.Until.After(h.Opens) }).Sum().Requests)
	}
	const check = "that the balancer has the instances back, and that they pass its health check"
	switch meanwhile := h.ownCounts().allNew.Since(failing.From); {
	case meanwhile.Sum().Failed*2 >= failing.Failed:
		return h.addErrors(all, text)
	case failing.Share() <= record.OutageShare: // The balancer has instances to send to.
		return h.addErrors(all, text+". If the new version logs no errors, it may cut connections or answer too late")
	case len(meanwhile) > 0:
		return all.add(Errors, "", text+". The instances did not fail them: check "+check)
	}
	return h.addErrors(all, text+". If the new version logs no errors, check "+check)
}

// causesOfLoss holds against the new version what its own counters show it to have failed, and ties the rest to the deploy's steps.
func (h *history) causesOfLoss(v *view, counts record.Counts, own bool) (causes findings, inDoubt bool) {
	sum, counted := counts.Sum(), h.ownCounts()
	var failing []string
	var answered int64
	for _, p := range h.parts {
		its := counted.new[p.Instance].Where(func(c record.Count) bool { return c.From.Before(sum.Until) }).Sum().Requests
		if its.Failed > 0 && v.before.beyondChance(its) {
			failing, answered = append(failing, p.Target), answered+v.before.excess(its)
		}
	}
	lost, failed := v.before.excess(sum.Requests), v.failedBeyondExpected(counts)
	if byOld := v.before.excess(counted.sample); 5*byOld >= lost && answered > 0 && 4*(answered+byOld) >= 3*lost {
		return causes.add(RequestsLost, "", failed+whileReplaced+". Both versions answered them with 5xx, so look for a dependency, or a migration"), false
	}
	if 4*answered > lost {
		causes = causes.add(RequestsLost, NewVersion, fmt.Sprintf(
			"%s, and the new version itself answered %d of them with 5xx, just after it started on %s. Let readiness wait until requests can be served",
			failed, min(answered, lost), nameSome(failing)))
		if sum.Failed -= answered; 4*answered >= 3*lost || !v.before.beyondChance(sum.Requests) {
			return causes, false
		}
		failed = fmt.Sprintf("%d other requests failed", lost-answered)
	}
	version, text := h.whyLost(v, counts, failed, own)
	// A scrape is too coarse to tell a stop from the start that follows it.
	inDoubt = version == OldVersion && counted.view == nil && !slices.ContainsFunc(v.lossy(counts), func(c record.Count) bool {
		return v.before.beyondChance(c.Requests) && !slices.ContainsFunc(h.parts, func(p part) bool { return !p.readyAt.IsZero() && c.Touches(p.readyAt, p.readyAt.Add(balancerLag)) })
	})
	if inDoubt {
		text += ". If that is so already, the new version failed them as it started: it has no count of its own to tell"
	}
	return causes.add(RequestsLost, version, text), inDoubt
}

// whyLost ties failures to what the deploy was doing when they came.
func (h *history) whyLost(v *view, counts record.Counts, failed string, own bool) (Version, string) {
	lossy, sum := v.lossy(counts), counts.Sum()
	perInstance := sum.Rate() / float64(max(len(h.parts), 1))
	inFlight := perInstance * cmp.Or(h.ownCounts().sample.Mean(), v.before.Mean())
	// lastLoss is zero if none came between two times.
	lastLoss := func(from, until time.Time) time.Time {
		return lossy.Where(func(c record.Count) bool { return c.Touches(from, until) }).Sum().Until
	}
	var stopped, cutOff, started []string
	var within time.Duration
	var abandoned int64
	advice := "Take it out of the balancer first"
	for _, p := range h.parts {
		if readyAt := p.readyAt; !readyAt.IsZero() && !lastLoss(readyAt, readyAt.Add(balancerLag)).IsZero() {
			started = append(started, p.Target)
		}
		e := p.stop()
		if e == nil {
			continue
		}
		last := lastLoss(h.stopSpan(e))
		if last.IsZero() {
			continue
		}
		if stopped, within = append(stopped, p.Target), last.Sub(e.Start()); e.Settled.Overrun() {
			cutOff, abandoned = append(cutOff, p.Target), abandoned+int64(max(e.AbandonedRequests(), cutOffAtMost))
		}
		if p.Vouches.Stops {
			advice = "Give it a preStop sleep that outlasts the balancer's delay"
		}
	}
	noneReady := func(l *record.Level) bool {
		return l.Ready+l.Unknown == 0 && !l.Unseen && l.Length(h.now) > h.policy.SettleTime && !lastLoss(l.From, l.Last(h.now)).IsZero()
	}
	switch {
	case slices.ContainsFunc(h.workload.LevelsSince(h.Opens), noneReady):
		return OldVersion, failed + " while no instance was ready. Keep one in service until another is ready"
	case len(cutOff) > 0 && v.before.excess(sum.Requests) <= abandoned:
		return OldVersion, fmt.Sprintf("%s ran out of time to drain: %s. Give the drain as long as the slowest request takes", nameSome(cutOff), failed)
	case own:
	case len(started) > 0 && 4*v.before.excess(h.apartFromStops(counts)) > 3*v.before.excess(sum.Requests):
		return NewVersion, fmt.Sprintf(afterStart, failed, nameSome(started))
	case len(stopped) > 0 && float64(v.before.excess(sum.Requests)) < max(min(cutOffAtMost, math.Floor(perInstance)), 1.5*inFlight*float64(len(stopped))):
		return OldVersion, fmt.Sprintf("%s as %s stopped. That is so few that they were likely in flight, and cut off: give the drain as long as the slowest request takes", failed, nameSome(stopped))
	case len(stopped) == 1:
		return OldVersion, fmt.Sprintf("%s closed its port while the balancer still sent to it: %s in the next %s. %s", stopped[0], failed, inSeconds(math.Ceil(within.Seconds())), advice)
	case len(stopped) > 1:
		return OldVersion, fmt.Sprintf("%s closed their ports while the balancer still sent to them: %s. %s", nameSome(stopped), failed, strings.Replace(advice, " it ", " each ", 1))
	case len(started) > 0:
		return NewVersion, fmt.Sprintf(afterStart, failed, nameSome(started))
	}
	return NewVersion, failed + whileReplaced
}

func (v *view) failedBeyondExpected(counts record.Counts) string {
	sum := counts.Sum().Requests
	if lost := v.before.excess(sum); lost < sum.Failed {
		return fmt.Sprintf("%d more requests than usual failed", lost)
	}
	return fmt.Sprintf("%d requests failed", sum.Failed)
}

func slowerWords(before, after evidence.Requests) string {
	return fmt.Sprintf("requests take %s on average in the last minute watched, and took %s before the deploy", inMillis(after.Mean()), inMillis(before.Mean()))
}

func nameSome(names []string) string {
	if len(names) > namedInstances {
		names = append(names[:namedInstances-1:namedInstances-1], fmt.Sprintf("%d more", len(names)-namedInstances+1))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return names[0]
}

func percent(part, total int64) string {
	switch share := 100 * float64(part) / float64(max(total, 1)); {
	case part == 0:
		return "none"
	case share < 0.01:
		return "under 0.01%"
	case share < 10:
		return fmt.Sprintf("%.2g%%", share)
	default:
		return fmt.Sprintf("%.0f%%", share)
	}
}

func inMillis(seconds float64) string {
	if seconds >= 0.9995 {
		return inSeconds(seconds)
	}
	return fmt.Sprintf("%.3g ms", 1000*seconds)
}
