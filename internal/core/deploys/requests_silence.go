package deploys

import (
	"math"
	"time"

	"github.com/availexporter/availexporter/internal/core/record"
)

// steadyRequests are the fewest that tell a rate, and missedRequests the fewest whose absence is no lull.
const steadyRequests, missedRequests = 5, 50

// mostChecks is how many health checks a second an instance is taken to get at most.
const mostChecks = 2

func (h *history) judgeSilence(all findings) findings {
	if why := h.silence().why; why != "" && !all.has(NotSeen) && !all.has(Errors) {
		return all.add(NotSeen, "", why)
	}
	return all
}

// silence is when requests cease to end early in the watch, though the old version's rate would have brought many.
type silence struct {
	// why says why that is no pass. It is in doubt until it has lasted a minute.
	why     string
	inDoubt bool
}

func (h *history) readSilence() silence {
	own, balancer := h.ownCounts().allNew, h.balancerView()
	if balancer != nil {
		// A balancer takes a 404 for an answer, so the instances' counts can still tell more.
		if found := h.silenceIn(balancer.counts, h.balancerRate, 0); found != (silence{}) || len(own) == 0 {
			return found
		}
	}
	checkRate := h.mostCheckRate()
	if checkRate > 0 {
		checkRate = min(checkRate, h.oldRate()/4)
	}
	return h.silenceIn(own, h.oldRate, checkRate)
}

// mostCheckRate is how many of the requests a second that the new instances count may be a balancer's health checks.
func (h *history) mostCheckRate() (rate float64) {
	for _, p := range h.parts {
		if p.isNew() && p.Traffic != nil && p.Traffic.WithProbes {
			rate += mostChecks
		}
	}
	return rate
}

// silenceIn takes requests that come at no more than checkRate for a balancer's health checks.
func (h *history) silenceIn(counts record.Counts, rate func() float64, checkRate float64) silence {
	lastReady, until := h.lastReady(), h.until
	why := "the old version counted its requests, and the new one gives no count: its metrics are gone, or no request has ended"
	if len(counts) > 0 {
		until, why = counts.Sum().Until, "requests ceased to be served after the deploy: none reaches the instances, or they hang or get 404"
	}
	from := record.Latest(lastReady, counts.Where(func(c record.Count) bool { return c.Rate() > checkRate }).Sum().Until)
	length := min(until.Sub(from), lasting)
	if h.Lasts() || lastReady.IsZero() || from.Sub(h.settlesAt()) > lasting || length < time.Minute/3 {
		return silence{}
	}
	if perSecond := rate(); length < time.Minute || perSecond*length.Seconds() < missedRequests {
		return silence{inDoubt: length < lasting && perSecond*min(2*length, lasting).Seconds() >= missedRequests}
	}
	return silence{why: why}
}

// balancerRate is the requests a second in the quietest of the last minutes before the deploy.
func (h *history) balancerRate() float64 {
	least := math.Inf(1)
	for n, until := range []time.Time{h.Opens, h.Opens.Add(-time.Minute), h.Opens.Add(-2 * time.Minute)} {
		minute := h.workload.Traffic.Counts.Where(func(c record.Count) bool {
			return !c.Until.After(h.Opens) && c.Touches(until.Add(-time.Minute), until)
		})
		if len(minute) == 0 && n == 0 {
			return 0
		} else if len(minute) > 0 {
			least = min(least, minute.Sum().Rate())
		}
	}
	return least
}

// oldRate is the requests a second that the replaced instances got: just before their stops if that tells, and else in their lives.
func (h *history) oldRate() float64 {
	var sum, known, replaced float64
	for _, p := range h.parts {
		if p.old == nil || p.Traffic == nil {
			continue
		}
		its := p.Traffic.Counts.Where(func(c record.Count) bool { return p.RunAt(c.Until) == p.old })
		life, lately := its.Sum(), its.Where(func(c record.Count) bool { return !c.From.Before(h.Opens) && servedIn(p.old, c) }).Sum()
		replaced++
		// A script may have taken it out of the balancer long before its stop.
		busy := its.Where(func(c record.Count) bool { return c.Total > 0 && servedIn(p.old, c) }).Sum()
		if end := record.Latest(busy.Until, lately.From.Add(FirstSample)); lately.Total >= steadyRequests && end.Before(lately.Until) {
			lately.Until = end
		}
		if !p.old.StartedAt.IsZero() && max(float64(lately.Total), life.Rate()*lately.Length(lately.Until).Seconds()) < steadyRequests {
			sum, known = sum+life.Rate(), known+1
		} else if !lately.Until.IsZero() {
			lately.Total -= int64(math.Sqrt(float64(lately.Total))) // So few may be more than usual by chance.
			sum, known = sum+lately.Rate(), known+1
		}
	}
	return sum / max(known, 1) * replaced
}

// servedIn reports whether a run had yet to be stopped at the end of a count.
func servedIn(r *record.Run, c record.Count) bool {
	return r.End == nil || c.Until.Before(r.End.Start())
}

func (h *history) lastReady() (at time.Time) {
	for _, p := range h.parts {
		at = record.Latest(at, p.readyAt)
	}
	return at
}
