package deploys

import (
	"slices"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

// ownCounts are what the instances counted themselves.
type ownCounts struct {
	// view is nil unless a new instance has counted.
	*view
	// lifetime is what the old version counted before the deploy, and sample what it did in it, until it was asked to stop.
	lifetime, sample evidence.Requests
	// old has the lifetime's failures, or the sample's if they are clearly fewer or more.
	old background
	// oldInFlight is the most that one of its instances had in flight then; nil if none said.
	oldInFlight *int
	// new holds each new instance's counts, and allNew their sum.
	new    map[*record.Instance]record.Counts
	allNew record.Counts
	// each holds the counts that the view adds up, which tell better when a request failed.
	each record.Counts
}

func (h *history) readOwnCounts() *ownCounts {
	var before, during, allNew record.Counts
	own, counter := &ownCounts{new: map[*record.Instance]record.Counts{}}, ""
	for _, p := range h.parts {
		if p.Traffic == nil {
			continue
		}
		for _, c := range p.Traffic.Counts {
			switch r := p.RunAt(c.Until); {
			case c.Until.After(h.until):
			case slices.Contains(p.new, r):
				own.each = append(own.each, record.Count{Span: record.Span{From: record.Latest(c.From, r.StartedAt), Until: c.Until}, Requests: c.Requests})
				own.new[p.Instance], allNew, counter = append(own.new[p.Instance], c), append(allNew, c), p.Traffic.Counter
			case r != p.RunAt(h.Opens):
			case c.From.Before(h.Opens):
				before = append(before, c)
			default:
				if during, own.each = append(during, c), append(own.each, c); servedIn(r, c) {
					own.sample = own.sample.Plus(c.Requests)
				}
			}
		}
	}
	own.oldInFlight = mostInFlight(slices.Concat(before, during).Where(func(c record.Count) bool { return c.Until.After(h.Opens.Add(-hangTime)) }))
	own.lifetime = before.Sum().Requests
	own.old = background{Requests: own.lifetime, counts: record.Counts{{Span: record.Span{Until: h.Opens}, Requests: own.lifetime}}}
	if !h.balancerKnowsUsual() && belies(own.sample, own.lifetime) {
		own.old.Requests, own.old.tolerated = own.sample, min(own.lifetime.Share(), leastSampledShare)
	}
	if counter != "" {
		own.view, own.allNew = h.viewOf(counter, own.old, record.Combine(allNew, during)), record.Combine(allNew)
		if own.old.beyondChance(own.sample) {
			own.inherit(own.sample.Share())
		}
	}
	if r := own.sample; (r.Total >= record.LeastRequests || r.Failed >= steadyRequests) && farExceeds(r, own.old.Share()) {
		own.old.Requests = r
	}
	return own
}

// judgeOwnCount compares the counts of new instances with the old version's.
func (h *history) judgeOwnCount(who string, counts record.Counts, all findings) findings {
	usual, _ := h.usualFailures(h.ownCounts().old)
	if failing, _ := usual.lastingFailures(counts); failing != nil {
		return h.addErrors(all, h.newVersionFails(who, failing.Sum().Requests, usual.Requests))
	}
	return all
}

// failsAloneAtStart reports whether a new instance failed requests as it became ready, while another did not. A dependency's burst hits both.
func (h *history) failsAloneAtStart(usual background) bool {
	suspects := 0
	for _, p := range h.parts {
		start := h.ownCounts().new[p.Instance].Where(func(c record.Count) bool { return c.From.Before(p.readyAt.Add(balancerLag)) }).Sum()
		if usual.excess(start.Requests) < failuresPerPart || !usual.beyondChance(start.Requests) {
			continue
		}
		start.From = record.Latest(start.From, p.readyAt)
		if slices.ContainsFunc(h.parts, func(other part) bool { return h.servedWellBeside(other, start) }) {
			return true
		}
		if suspects++; suspects == listedInstances { // Each costs a look at all the others.
			break
		}
	}
	return false
}

// servedWellBeside reports whether an instance took a like load all through another's count, with few of its failures.
func (h *history) servedWellBeside(p part, failing record.Count) bool {
	if p.Traffic == nil || !h.isIn(p.Instance, failing.From, evidence.Ready) {
		return false
	}
	its := p.Traffic.Counts.Where(func(c record.Count) bool { return c.Touches(failing.From, failing.Until) }).Sum()
	covers := !its.From.After(failing.From) && !its.Until.Before(failing.Until) && p.RunAt(failing.From) == p.RunAt(its.Until)
	return covers && 2*its.Rate() >= failing.Rate() && 8*its.Failed <= failing.Failed
}
