package deploys

import (
	"cmp"
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

// Any service has bursts of failures. Those of a bad version last.

const (
	// failuresPerPart are enough for chance not to leave a part with under a quarter of them.
	failuresPerPart = 15
	// Where failures are few, they must be a noticeableShare that falls in scatteredMinutes, or fill most of longWatch.
	noticeableShare  = 0.05
	scatteredMinutes = 3
	longWatch        = 7 * lasting / 4
	// shortestSlot is just under the usual time between scrapes.
	shortestSlot                 = 14 * time.Second
	failuresPerSlot, fewestSlots = 3, 9
)

// failsThroughout tells steady failures from a few bursts: each part of the requests fails more than usual, and much as the others do.
// The more have failed, the finer the parts can be.
func (b background) failsThroughout(counts record.Counts) bool {
	sum, passed := counts.Sum(), int64(0)
	parts := make([]evidence.Requests, min(max(sum.Failed/failuresPerPart, 6), 32))
	for _, c := range counts.Where(func(c record.Count) bool { return c.Total > 0 }) {
		part := &parts[int64(len(parts))*(passed+c.Total/2)/sum.Total]
		*part, passed = part.Plus(c.Requests), passed+c.Total
	}
	return b.beyondChance(sum.Requests) && !slices.ContainsFunc(parts, func(r evidence.Requests) bool {
		return r.Total > 0 && r.Share() <= max(b.mostUsual(), sum.Share()/4)
	})
}

// isNoBurst takes failures that are spread over a count. The fewer they are, the longer they must last.
func (b background) isNoBurst(c record.Count) bool {
	length, several, noticeable := c.Length(c.Until), c.Failed >= failuresPerPart, c.Share() > noticeableShare
	switch {
	case mostFail(c), length >= lasting && c.Failed >= 3*failuresPerPart:
		return true
	case length < lasting && b.burstsRecur():
		return false
	}
	return (several || noticeable || b.Failed == 0) && !b.explains(c)
}

func mostFail(c record.Count) bool { return c.Share() > 0.5 && c.Total >= record.LeastRequests }

// lastingFailures returns the counts in which failures go on, and cannot be a burst. It is nil if there are none.
// Those at the start stand though they cease later. In doubt, only more time can tell.
func (b background) lastingFailures(counts record.Counts) (found record.Counts, inDoubt bool) {
	if len(counts) == 0 {
		return nil, false
	}
	first := func(length time.Duration) record.Counts {
		return counts[:len(counts)-len(counts.Since(counts[0].From.Add(length)))]
	}
	for _, start := range []record.Counts{first(2 * lasting), first(lasting + lasting/4)} {
		throughout := b.failsThroughout(start)
		if throughout && b.isNoBurst(start.Sum()) {
			return start, false
		}
		inDoubt = inDoubt || throughout && len(start) == len(counts)
	}
	for _, part := range []record.Counts{counts, first(2 * lasting), counts.Since(counts[len(counts)-1].Until.Add(-2 * lasting))} {
		mostly, maybe := b.failsMostOfTheTime(part)
		if mostly {
			return part, false
		}
		inDoubt = inDoubt || maybe
	}
	found, goesOn := b.laterFailures(counts)
	scattered, recent := b.scatteredFailures(counts)
	if found == nil && scattered {
		found = counts
	}
	return found, found == nil && (inDoubt || goesOn || recent)
}

// failsMostOfTheTime goes by the better half of the time, since bursts do not reach into that. Where failures are many, even its best part must have some.
// It is in doubt if they would be beyond chance, were they to go on for as long again.
func (b background) failsMostOfTheTime(counts record.Counts) (found, inDoubt bool) {
	slots, sum := bestFirst(counts), counts.Sum()
	better := slots[:len(slots)/2].Sum().Requests
	if sum.Length(sum.Until) < longWatch {
		return false, better.Failed > 0 && sum.Share() > b.mostUsual() && b.beyondChance(sum.Requests.Plus(sum.Requests))
	}
	best := slots[:len(slots)/min(max(int(sum.Failed/failuresPerPart), 2), 5)].Sum()
	return better.Share() > b.mostUsual() && b.beyondChance(better) && best.Share() > withoutBursts(counts).Share()/4, false
}

// bestFirst divides the time into slots, and orders them by their share of failures. The fewer have failed, the longer the slots must be.
func bestFirst(counts record.Counts) record.Counts {
	sum := counts.Sum()
	length := sum.Length(sum.Until)
	slots := counts.Every(max(shortestSlot, length/time.Duration(max(sum.Failed/failuresPerSlot, fewestSlots)))).Where(func(c record.Count) bool { return c.Total > 0 })
	slices.SortStableFunc(slots, func(a, b record.Count) int { return cmp.Compare(a.Share(), b.Share()) })
	return slots
}

// withoutBursts adds up the slots that went no worse than most.
func withoutBursts(counts record.Counts) evidence.Requests {
	slots := bestFirst(counts)
	if len(slots) == 0 {
		return evidence.Requests{}
	}
	median := slots[len(slots)/2].Share()
	return slots.Where(func(c record.Count) bool { return !farExceeds(c.Requests, median) }).Sum().Requests
}

// scatteredFailures finds those that are too few to show in each part of the requests, and fall in too many minutes for a burst.
func (b background) scatteredFailures(counts record.Counts) (found, inDoubt bool) {
	sum, least := counts.Sum(), max(b.mostUsual(), incidentShare/4)
	if sum.Until.Sub(sum.From) < time.Minute || sum.Share() <= least || !b.beyondChance(sum.Requests) {
		return false, false
	}
	var minutes record.Counts
	for _, c := range counts {
		if n := len(minutes) - 1; n >= 0 && c.From.Sub(minutes[n].From) < time.Minute {
			minutes[n] = minutes[n].Plus(c)
		} else if c.Failed > 0 {
			minutes = append(minutes, c)
		}
	}
	found = sum.Share() > noticeableShare && len(minutes.Where(func(c record.Count) bool { return c.Share() > least })) >= scatteredMinutes
	sum.Failed -= slices.MaxFunc(minutes, func(a, b record.Count) int { return cmp.Compare(a.Failed, b.Failed) }).Failed
	return found && !b.explains(sum), counts.Since(sum.Until.Add(-time.Minute)).Sum().Failed > 0
}

// laterFailures is lastingFailures for those that set in after a good start. They must last, or be most of the requests.
func (b background) laterFailures(counts record.Counts) (found record.Counts, inDoubt bool) {
	for _, stretch := range slices.Concat(counts.Failing(0.5), counts.Failing(max(b.mostUsual(), incidentShare/4))) {
		part := counts.Where(func(c record.Count) bool { return c.Until.After(stretch.From) && !c.Until.After(stretch.Until) })
		switch length := stretch.Length(stretch.Until); {
		case b.explains(stretch):
		case length >= 3*lasting/4 && stretch.Share() > 2*incidentShare && stretch.Failed >= 3*failuresPerPart:
			return part, false // Bursts that follow one another so closely are no chance.
		case !b.failsThroughout(part[min(1, len(part)-1):]): // They may have set in at the very end of the first count.
		case length >= lasting && stretch.Failed >= 3*failuresPerPart, mostFail(stretch) && length >= lasting/4:
			return part, false
		case length < lasting && stretch.Until.Equal(counts[len(counts)-1].Until):
			inDoubt = true
		}
	}
	return nil, inDoubt
}
