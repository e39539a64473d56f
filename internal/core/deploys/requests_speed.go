package deploys

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

const (
	// Requests are slower if they take both so many times as long and so much longer.
	slowerFactor  = 3
	slowerSeconds = 0.1
	// warming is how far the time must fall within a minute for that to be a warm-up.
	warming = 0.75
	// warmRequests must have been that slow, since a JVM warms up by its work and not by the clock, and fewer may be long by chance.
	warmRequests = 100
)

// speed compares the last minute watched with the time before.
type speed struct {
	before, after evidence.Requests
	// slower is set once that is no warm-up. While it is in doubt, more requests will tell.
	slower, inDoubt bool
	// excused is set if they are slower only than in the old version's own watch, and its sample does not tell whether that was so before.
	excused bool
	// shifted is set if their mean is slower only because more of them go to routes that were slow before.
	shifted bool
}

// readSpeed goes by the balancer if that times requests. It is zero if nothing does.
// A slow spell raises the mean of all the time before, so the new version must also stand beside those of the old one's requests that it spared.
func (h *history) readSpeed() speed {
	own := h.ownCounts()
	before, counts, quick := own.lifetime, own.allNew, evidence.Requests{}
	if v := h.balancerView(); v != nil && v.before.Seconds > 0 {
		before, counts, quick = v.before.Requests, v.held, quickMajority(v.before.counts)
	}
	hidden := func(spared evidence.Requests, each ...record.Counts) bool {
		return len(each) > 0 && spared.Total >= record.LeastRequests && wasSlowerOnce(before, spared) && h.alwaysSlowerThan(spared, each)
	}
	s, instances := h.compareSpeed(before, counts), slices.Collect(maps.Values(own.new))
	switch watch := h.oldWatch(); {
	case s.slower:
	case hidden(quick, counts.Since(h.settlesAt())):
		return h.compareSpeed(quick, counts)
	case hidden(own.sample, instances...):
		return h.compareSpeed(own.sample, own.allNew)
	case before == own.lifetime && own.sample.Total < record.LeastRequests && hidden(watch, instances...):
		s.excused = h.compareSpeed(watch, counts).slower
	}
	return s
}

// quickMajority adds up the counts that took under half the mean time, if they hold most of the requests.
func quickMajority(counts record.Counts) evidence.Requests {
	all := counts.Sum()
	if quick := counts.Where(func(c record.Count) bool { return 2*c.Mean() < all.Mean() }).Sum(); 2*quick.Total > all.Total {
		return quick.Requests
	}
	return evidence.Requests{}
}

// alwaysSlowerThan looks at the new version's first requests, a few at a time.
// If the others only lack a service's rare long ones, so do many of these.
func (h *history) alwaysSlowerThan(some evidence.Requests, each []record.Counts) bool {
	for _, counts := range each {
		var few evidence.Requests
		for _, c := range h.early(counts) {
			if few = few.Plus(c.Requests); few.Total >= min(some.Total/4, record.LeastRequests) {
				if !isSlower(some.Mean(), few.Mean()) {
					return false
				}
				few = evidence.Requests{}
			}
		}
	}
	return true
}

func (h *history) compareSpeed(before evidence.Requests, counts record.Counts) (s speed) {
	// A dependency may have been slow before the deploy began.
	if old := h.ownCounts().sample; old.Total >= steadyRequests && isSlower(before.Mean(), old.Mean()) {
		before.Seconds = old.Mean() * float64(before.Total)
	}
	end := counts.Sum().Until
	minute := counts.Since(end.Add(-time.Minute))
	if s.before, s.after = h.usualTime(before), minute.Sum().Requests; s.before.Seconds == 0 || s.after.Seconds == 0 {
		return speed{}
	}
	shift, _ := h.ownCounts().allNew.Since(end.Add(-time.Minute)).Sum().Shift()
	usual := s.before.Mean() * shift
	slow := func(r evidence.Requests) bool { return isSlower(usual, r.Mean()) }
	s.shifted = isSlower(s.before.Mean(), s.after.Mean()) && !slow(s.after)
	lastReady := h.lastReady()
	if h.Lasts() || lastReady.IsZero() || end.Sub(lastReady) < time.Minute || min(s.before.Total, s.after.Total) < record.LeastRequests {
		return s
	}
	// A few long requests, such as exports, raise the mean of only some of the counts.
	if slices.ContainsFunc(minute, func(c record.Count) bool { return c.Total > 0 && !slow(c.Requests) }) {
		s.inDoubt = slow(minute[len(minute)-1].Requests)
		return s
	}
	first, second := minute[:len(minute)/2].Sum().Requests, minute[len(minute)/2:].Sum().Requests
	latest := s.after
	for n := len(counts) - len(minute) - 1; n >= 0 && latest.Total < warmRequests && counts[n].Until.After(lastReady); n-- {
		latest = latest.Plus(counts[n].Requests)
	}
	s.slower = latest.Total >= warmRequests && slow(latest) && second.Mean() >= warming*first.Mean()
	s.inDoubt = !s.slower && slow(second)
	return s
}

func (h *history) judgeSpeed(r *RequestCounts, all findings) findings {
	s := h.speed()
	r.MeanSecondsBefore, r.MeanSecondsAfter = math.Round(s.before.Mean()*1e4)/1e4, math.Round(s.after.Mean()*1e4)/1e4
	switch r.ShiftedToSlowRoutes = s.shifted; {
	case s.slower:
		return all.add(Slower, NewVersion, slowerWords(s.before, s.after))
	case s.excused:
		return all.add(NotSeen, "", fmt.Sprintf("requests take %s on average. The old version's took %s when it was new and %s over its life, and too few of its last ones were counted to tell which held",
			inMillis(s.after.Mean()), inMillis(h.oldWatch().Mean()), inMillis(s.before.Mean())))
	}
	return all
}

// wasSlowerOnce reports whether some of the old version's requests were so much quicker than all that the mean of all could hide a slow version.
func wasSlowerOnce(all, some evidence.Requests) bool {
	return all.Mean() > 2*max(some.Mean(), slowerSeconds/4)
}

func isSlower(before, after float64) bool {
	return after >= max(slowerFactor*before, before+slowerSeconds)
}
