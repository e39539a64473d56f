package deploys

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

const (
	// deviations is how far chance may carry a count of failures, and burstRoom how much the next burst may outdo the worst so far.
	deviations = 4
	burstRoom  = 4
	// inheritedRoom is how much worse failures that were going on may get.
	inheritedRoom = 3
	// spotless is how many requests must all have succeeded for any two failures to be news.
	spotless = 300
	// failuresPerPart are enough for chance not to leave a part with under a quarter of them.
	failuresPerPart = 15
	// Where failures are few, they must be a noticeableShare, and last long or fall in scatteredMinutes.
	noticeableShare  = 0.05
	scatteredMinutes = 3
	// incidentShare and lasting tell an incident, which excuses nothing once it is over, from a burst.
	incidentShare = 0.1
	lasting       = 2 * time.Minute
)

// background is how a workload's requests went before a deploy.
type background struct {
	evidence.Requests
	counts record.Counts
	// inherited is the share that was failing as the deploy began, if the rest does not explain that. So it is with a rollback.
	inherited float64
	// tolerated is set where these are a sample that did better than the lifetime: it is a share that is no news all the same.
	tolerated float64
}

// backgroundOf leaves out what earlier deploys and incidents cost.
func backgroundOf(before record.Counts) background {
	incidents := before.Failing(incidentShare).Where(func(s record.Count) bool {
		return s.Deploying || s.Until.Sub(s.From) >= lasting && s.Failed >= record.LeastRequests
	})
	usual := before.Where(func(c record.Count) bool {
		return !c.Deploying && !slices.ContainsFunc(incidents, func(s record.Count) bool { return c.Until.After(s.From) && !c.Until.After(s.Until) })
	})
	if usual.Sum().Total == 0 {
		usual = before
	}
	b := background{Requests: usual.Sum().Requests, counts: usual}
	// One burst excuses another like it, but no steady share.
	if calm := b.calm(); calm.Total > 0 && !b.burstsRecur() {
		b.Requests = calm
	}
	if busy := before.Where(func(c record.Count) bool { return c.Total > 0 }); len(busy) > 0 && b.beyondChance(busy[len(busy)-1].Requests) {
		b.inherited = busy[len(busy)-1].Share()
	}
	return b
}

func (b background) expected(r evidence.Requests) float64 { return b.Share() * float64(r.Total) }

// mostUsual is the share that failures must exceed to count as going on.
func (b background) mostUsual() float64 { return max(2*b.Share(), b.tolerated) }

func (b background) excess(r evidence.Requests) int64 {
	return r.Failed - int64(math.Round(b.expected(r)))
}

// chance is how many failures above those expected can be luck. The fewer requests we know of, the more.
func (b background) chance(r evidence.Requests) float64 {
	failed, ratio := float64(b.Failed)+0.5, float64(r.Total)/float64(b.Total+10)
	if b.tolerated > 0 {
		failed += 2 // These requests were chosen for how few of them failed.
	} else if b.Failed == 0 && b.Total >= spotless {
		return 1
	}
	return 2 + deviations*math.Sqrt(failed*ratio*(1+ratio))
}

func (b background) beyondChance(r evidence.Requests) bool {
	return float64(r.Failed) > b.expected(r)+b.chance(r)
}

// worstBurst is the most that failures have exceeded both their usual share and chance, in a time of some length.
func (b background) worstBurst(length time.Duration) (worst float64) {
	for n, first := range b.counts {
		if first.Until.Sub(first.From) > max(length, lasting) { // Its failures may all have come at once.
			worst = max(worst, float64(first.Failed))
		}
		var sum evidence.Requests
		for _, c := range b.counts[n:] {
			if first.Failed == 0 || c.Until.Sub(first.Until) > length {
				break
			}
			sum = sum.Plus(c.Requests)
			worst = max(worst, float64(sum.Failed)-b.expected(sum)-2*math.Sqrt(b.expected(sum)))
		}
	}
	return worst
}

func (b background) isBurst(c record.Count) bool {
	return float64(c.Failed) > b.expected(c.Requests)+2*math.Sqrt(b.expected(c.Requests))+1
}

func (b background) bursts() record.Counts { return b.counts.Where(b.isBurst) }

// calm leaves out a single burst, and the failing counts beside it, within which it may have begun or ended.
func (b background) calm() evidence.Requests {
	burst := b.bursts().Sum()
	return b.counts.Where(func(c record.Count) bool {
		return !b.isBurst(c) && (c.Failed == 0 || !c.Touches(burst.From.Add(-time.Second), burst.Until.Add(time.Second)))
	}).Sum().Requests
}

// burstsRecur reports whether failures have exceeded chance at times too far apart for one burst.
func (b background) burstsRecur() bool {
	bursts := b.bursts()
	return len(bursts) > 1 && bursts[len(bursts)-1].From.Sub(bursts[0].Until) > time.Minute
}

// explains reports whether so many failures could have come with no deploy.
func (b background) explains(c record.Count) bool {
	return !b.beyondChance(c.Requests) || float64(c.Failed) <= b.expected(c.Requests)+burstRoom*b.worstBurst(c.Until.Sub(c.From))
}

// withoutInherited takes out the failures that go on from before the deploy, for as long as they do.
func (b background) withoutInherited(counts record.Counts) record.Counts {
	counts = slices.Clone(counts)
	for n := 0; b.inherited > 0 && n < len(counts) && (counts[n].Failed > 0 || counts[n].Total < record.LeastRequests); n++ {
		c := &counts[n]
		c.Failed = max(c.Failed-int64(math.Ceil(inheritedRoom*b.inherited*float64(c.Total))), min(c.Failed, int64(b.expected(c.Requests))))
	}
	return counts
}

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
	case mostFail(c), length >= lasting && c.Failed >= 3*failuresPerPart, length >= 7*lasting/4 && several && noticeable:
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
	start := counts[:len(counts)-len(counts.Since(counts[0].From.Add(lasting+lasting/4)))]
	for _, part := range []record.Counts{counts, start, counts.Since(counts[len(counts)-1].Until.Add(-2 * lasting))} {
		sum := part.Sum()
		if !b.failsThroughout(part) {
			continue
		}
		if b.isNoBurst(sum) {
			return part, false
		}
		inDoubt = true
	}
	found, goesOn := b.laterFailures(counts)
	scattered, recent := b.scatteredFailures(counts)
	if found == nil && scattered {
		found = counts
	}
	return found, found == nil && (inDoubt || goesOn || recent)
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

// laterFailures is lastingFailures for those that set in after a good start. Any service has bursts, so they must last, or be most of the requests.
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
