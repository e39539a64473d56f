package deploys

import (
	"fmt"
	"math"
	"time"

	"github.com/availexporter/availexporter/internal/core/record"
)

// A service cannot count the requests that came while no instance was ready. But they are missing from its rate.

const (
	// leastGap is longer than the lag between two instances' probes can make one seem.
	leastGap = 2 * time.Second
	// catchUp is how soon the requests that a balancer held back reach an instance that is ready again.
	catchUp = 5 * time.Second
)

func (h *history) judgeMissing(r *RequestCounts, all findings) findings {
	if !r.Own {
		return all
	}
	var length time.Duration
	for _, gap := range h.timesWithNoneReady() {
		if missing := h.missingIn(gap); missing > 0 {
			r.Missing, length = r.Missing+missing, length+gap.Until.Sub(gap.From)
		}
	}
	if r.Missing == 0 {
		return all
	}
	return all.add(RequestsLost, OldVersion, fmt.Sprintf(
		"no instance was ready for %s, and about %d requests reached none, going by the rate before and after. Keep one in service until another is ready",
		inSeconds(length.Seconds()), r.Missing))
}

// timesWithNoneReady returns those that began while instances were replaced, and are over.
func (h *history) timesWithNoneReady() (gaps []record.Span) {
	for _, l := range h.workload.LevelsSince(h.Opens) {
		switch n := len(gaps) - 1; {
		case l.Ready+l.Unknown > 0, l.Unseen, l.Until.IsZero(), l.From.Before(h.Opens), l.From.After(h.settlesAt()):
		case n >= 0 && gaps[n].Until.Equal(l.From):
			gaps[n].Until = l.Until
		default:
			gaps = append(gaps, l.Span)
		}
	}
	return gaps
}

// missingIn is zero unless most of a gap's requests are clearly missing, and did not come late either.
func (h *history) missingIn(gap record.Span) int64 {
	own, length, back := h.ownCounts(), gap.Until.Sub(gap.From), gap.Until.Add(catchUp)
	after := own.allNew.Where(func(c record.Count) bool { return c.From.After(back) && c.From.Sub(back) < time.Minute }).Sum()
	if length < leastGap || after.Total < record.LeastRequests {
		return 0
	}
	// The rate before is from few requests, and errs low.
	rate := min(1.5*h.oldRate(), after.Rate()) - h.mostCheckRate()
	got := own.each.Where(func(c record.Count) bool { return c.Until.After(gap.From) && !c.From.After(back) }).Sum()
	inGap, expected := rate*length.Seconds(), rate*got.Until.Sub(gap.From).Seconds()
	missing := min(inGap, expected-float64(got.Total))
	if rate <= 0 || missing < max(record.LeastRequests, inGap/2, 2*math.Sqrt(expected)) {
		return 0
	}
	return int64(missing)
}
