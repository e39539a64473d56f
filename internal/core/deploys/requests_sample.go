package deploys

import (
	"math"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

// A process's lifetime count does not say when it failed or was slow, so it may hold an incident that is long over.
// The sample tells: those requests that the old version serves in the deploy, before it is asked to stop.

// LongestSample is how long a deploy may be held back for its sample.
const LongestSample = time.Minute

const (
	// A sample tells something if the lifetime's share would give it tellingFailures, and enough if that would give it ampleFailures.
	tellingFailures, ampleFailures = 4, 16
	// leastSampledShare is the least share of failures over a lifetime that is worth holding a deploy back for.
	leastSampledShare = 0.005
)

// belies reports whether far fewer of some requests failed than of the lifetime's, and they are enough to show a share that it would excuse.
func belies(some, lifetime evidence.Requests) bool {
	return !bearsOut(some, lifetime.Share()) && lifetime.Share()*float64(some.Total) >= tellingFailures*float64(1+min(some.Failed, 2))
}

// bearsOut reports whether enough of some requests failed for a share to be plausible.
func bearsOut(r evidence.Requests, share float64) bool { return r.Share() > share/3 }

// needsSample reports whether the old version is doing better than over its life, and LongestSample would show whether that is chance.
// A rollback is in too much of a hurry.
func (h *history) needsSample() bool {
	elapsed := h.now.Sub(h.From)
	if !h.Lasts() || elapsed >= LongestSample || h.isRollback() {
		return false
	}
	own := h.ownCounts()
	has := float64(own.sample.Total)
	canHave := (has + 2*math.Sqrt(has) + 2) * float64(LongestSample) / float64(max(elapsed, time.Second))
	share := own.lifetime.Share()
	failedOnce := share >= leastSampledShare && !bearsOut(own.sample, share) && !h.workload.Traffic.Current(h.now)
	return failedOnce && share*has < ampleFailures && share*canHave >= tellingFailures ||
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
// Its sample or its own watch must bear them out, unless they are few and we did not see that watch.
func (h *history) failuresOnTrust(counts record.Counts) (found record.Counts, inDoubt bool) {
	own := h.ownCounts()
	if h.balancerView() != nil || h.rejectedFor(Errors) != nil {
		return nil, false
	}
	tolerable, watch := background{Requests: evidence.Requests{Total: 1e6, Failed: 1e6 * noticeableShare / 2}, counts: own.old.counts}, h.oldWatch()
	if belies(watch, own.lifetime) {
		tolerable.Requests = watch
	}
	found, inDoubt = tolerable.lastingFailures(h.early(counts))
	if share := max(found.Sum().Share(), 2*tolerable.Share()); bearsOut(own.sample, share) || bearsOut(watch, max(share, own.lifetime.Share())) {
		return nil, false
	}
	return found, inDoubt
}

// mayHaveFailedBefore reports whether the failures could be those of an incident that began in the old version's time:
// that had some in its life, and too few requests in the deploy to show that they were over.
func (h *history) mayHaveFailedBefore(failing evidence.Requests) bool {
	own := h.ownCounts()
	over := failing.Share()*float64(own.sample.Total) >= float64(steadyRequests+2*own.sample.Failed)
	return own.lifetime.Failed >= failuresPerPart && !over && h.rejectedFor(Errors) == nil
}
