package deploys

import (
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

// atRoutesOf gives the failures that there would have been, had clients asked for the routes that they do of the new instances.
func (b background) atRoutesOf(own record.Counts) background {
	_, flakier := own.Sum().Shift()
	b.Failed = min(b.Total, int64(math.Round(float64(b.Failed)*flakier)))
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

// isBurst compares one of the counts with the others, since it may hold most of a short history.
func (b background) isBurst(c record.Count) bool {
	others := evidence.Requests{Total: b.Total - c.Total, Failed: max(b.Failed-c.Failed, 0)}
	return farExceeds(c.Requests, b.Share()) || c.Total > others.Total && belies(others, c.Requests)
}

// farExceeds reports whether more requests failed than is likely at some share.
func farExceeds(r evidence.Requests, share float64) bool {
	expected := share * float64(r.Total)
	return float64(r.Failed) > expected+2*math.Sqrt(expected)+1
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
