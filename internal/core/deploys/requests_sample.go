package deploys

import (
	"math"
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

// A process's lifetime count does not say when it failed or was slow, so it may hold an incident that is long over.
// The sample tells: those requests that the old version serves in the deploy, before it is asked to stop.

const (
	// FirstSample has room for three reads of an instance's counter, which show its rate.
	FirstSample = 5 * time.Second
	// LongestSample is how long a deploy may be held back for its sample.
	LongestSample = time.Minute

	// A sample is large enough once the lifetime's share would give it ampleFailures.
	ampleFailures = 16
	// leastSampledShare is the least share of failures over a lifetime that is worth holding a deploy back for.
	leastSampledShare = 0.005
)

// belies reports whether far fewer of some requests failed than of others, and they are too many for that to be chance.
func belies(some, others evidence.Requests) bool {
	return !bearsOut(some, others.Share()) && others.Share()*float64(some.Total) >= record.TellingFailures*float64(1+min(some.Failed, 2))
}

// bearsOut reports whether enough of some requests failed for a share to be plausible.
func bearsOut(r evidence.Requests, share float64) bool { return r.Share() > share/3 }

// needsSample reports whether the old version has yet to show its rate, or is doing better than over its life and LongestSample would show whether that is chance.
// A rollback is in too much of a hurry for the latter.
func (h *history) needsSample() bool {
	elapsed := h.now.Sub(h.From)
	if !h.Lasts() || elapsed >= LongestSample {
		return false
	}
	own := h.ownCounts()
	if elapsed < FirstSample {
		return own.lifetime.Total > 0
	}
	if h.isRollback() {
		return false
	}
	has := float64(own.sample.Total)
	canHave := (has + 2*math.Sqrt(has) + 2) * float64(LongestSample) / float64(elapsed)
	share := own.lifetime.Share()
	failedOnce := share >= leastSampledShare && !bearsOut(own.sample, share) && !h.balancerKnowsUsual()
	return failedOnce && share*has < ampleFailures && share*canHave >= record.TellingFailures ||
		wasSlowerOnce(own.lifetime, own.sample) && has < record.LeastRequests && canHave >= record.LeastRequests
}

// oldWatch is how the old version's requests went in the watch of the deploy that brought it. It is empty if we did not see that.
func (h *history) oldWatch() (r evidence.Requests) {
	if n := len(h.earlier) - 1; n >= 0 && h.earlier[n].To == h.Old.Version {
		if its := h.earlier[n].Requests; its != nil && its.WatchedTotal != nil {
			r = evidence.Requests{Total: *its.WatchedTotal, Failed: its.WatchedFailed, Seconds: its.MeanSecondsAfter * float64(*its.WatchedTotal)}
		}
	}
	return r
}

// early returns the counts from as long as a verdict can wait. What follows them is too far from the sample to be compared with it.
func (h *history) early(counts record.Counts) record.Counts {
	return counts.Where(func(c record.Count) bool { return c.From.Sub(h.settlesAt()) < 2*lasting })
}

// failuresOnTrust is lastingFailures for those, early in the watch, that only the old version's lifetime count excuses, by its share or its fewness.
// It leaves out those that the old version's sample or its own watch bears out.
func (h *history) failuresOnTrust() (found evidence.Requests, inDoubt bool) {
	own, early := h.ownCounts(), h.early(h.ownCounts().allNew)
	if h.balancerKnowsUsual() || h.rejectedFor(Errors) != nil {
		return found, false
	}
	steady, inDoubt := background{Requests: evidence.Requests{Total: 1e6}, counts: own.old.counts}.lastingFailures(early)
	if inDoubt {
		steady = early
	}
	failing := withoutBursts(steady)
	_, flakier := steady.Sum().Shift()
	failing.Failed = int64(math.Round(float64(failing.Failed) / flakier))
	if share := failing.Share(); share < leastSampledShare || bearsOut(own.sample, share) || bearsOut(h.oldWatch(), max(share, own.lifetime.Share())) {
		return found, false
	}
	if inDoubt {
		return found, !h.mayBeUsual(failing)
	}
	return failing, false
}

// mayBeUsual reports whether failures are few, and all that we know of the old version agrees with so many all day.
func (h *history) mayBeUsual(failing evidence.Requests) bool {
	own := h.ownCounts()
	hadIncident := farExceeds(own.lifetime, noticeableShare) && belies(failing, own.lifetime)
	didBetter := slices.ContainsFunc([]evidence.Requests{own.sample, h.oldWatch(), own.lifetime}, func(old evidence.Requests) bool { return belies(old, failing) })
	return !farExceeds(failing, noticeableShare) && !hadIncident && !didBetter
}

// mayHaveFailedBefore reports whether the failures could be those of an incident that began in the old version's time:
// that had some in its life, and too few requests in the deploy to show that they were over.
func (h *history) mayHaveFailedBefore(failing evidence.Requests) bool {
	own := h.ownCounts()
	over := failing.Share()*float64(own.sample.Total) >= float64(steadyRequests+2*own.sample.Failed)
	return own.lifetime.Failed >= failuresPerPart && !over && h.rejectedFor(Errors) == nil
}
