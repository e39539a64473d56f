package deploys

import (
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
	// warmRequests must have been served as well, since a JVM warms up by its work and not by the clock.
	warmRequests = 100
)

// speed compares the last minute watched with the time before.
type speed struct {
	before, after evidence.Requests
	// slower is set once that is no warm-up. While it is in doubt, more requests will tell.
	slower, inDoubt bool
}

// readSpeed goes by the balancer if that times requests. It is zero if nothing does.
func (h *history) readSpeed() (s speed) {
	before, counts := h.ownCounts().old.Requests, h.ownCounts().allNew
	if v := h.balancerView(); v != nil && v.before.Seconds > 0 {
		before, counts = v.before.Requests, v.held
	}
	// A dependency may have been slow before the deploy began.
	if old := h.ownCounts().oldServing; old.Total >= steadyRequests && isSlower(before.Mean(), old.Mean()) {
		before.Seconds = old.Mean() * float64(before.Total)
	}
	end := counts.Sum().Until
	minute := counts.Since(end.Add(-time.Minute))
	if s.before, s.after = h.usualTime(before), minute.Sum().Requests; s.before.Seconds == 0 || s.after.Seconds == 0 {
		return speed{}
	}
	if lastReady := h.lastReady(); h.Lasts() || lastReady.IsZero() || end.Sub(lastReady) < time.Minute || min(s.before.Total, s.after.Total) < record.LeastRequests {
		return s
	}
	slow := func(r evidence.Requests) bool { return isSlower(s.before.Mean(), r.Mean()) }
	first, second := minute[:len(minute)/2].Sum().Requests, minute[len(minute)/2:].Sum().Requests
	// A few long requests, such as exports, raise the mean of only some of the counts.
	if slices.ContainsFunc(minute, func(c record.Count) bool { return c.Total >= 2*steadyRequests && !slow(c.Requests) }) {
		s.inDoubt = slow(minute[len(minute)-1].Requests)
		return s
	}
	s.slower = counts.Sum().Total >= warmRequests && (first.Total == 0 || slow(first)) && slow(second) && second.Mean() >= warming*first.Mean()
	s.inDoubt = !s.slower && slow(second)
	return s
}

func (h *history) judgeSpeed(r *RequestCounts, all findings) findings {
	s := h.speed()
	r.MeanSecondsBefore, r.MeanSecondsAfter = math.Round(s.before.Mean()*1e4)/1e4, math.Round(s.after.Mean()*1e4)/1e4
	if s.slower {
		return all.add(Slower, NewVersion, slowerWords(s.before, s.after))
	}
	return all
}

func isSlower(before, after float64) bool {
	return after >= max(slowerFactor*before, before+slowerSeconds)
}
