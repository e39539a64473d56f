package deploys

import (
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

// A 4xx is the client's fault, unless it takes the place of the answers that the old version gave, as with a wrong path or key.

// clientErrors compares the new version's first minutes with the time before.
type clientErrors struct {
	// before and after are zero unless most requests get a 4xx that did not. In doubt, more of them will tell.
	before, after evidence.Requests
	inDoubt       bool
}

// excess is how many of some requests got a 4xx beyond the usual. It is zero unless that is a finding.
func (c clientErrors) excess(r evidence.Requests) int64 {
	if c.after.Total == 0 {
		return 0
	}
	return r.ClientErrors - int64(c.before.ClientErrorShare()*float64(r.Total))
}

// readClientErrors prefers the instances' counts, which show a canary's too.
func (h *history) readClientErrors() clientErrors {
	own := h.ownCounts()
	found := h.compareClientErrors(own.allNew, h.oldRate, own.lifetime, own.sample)
	if v := h.balancerView(); v != nil && found == (clientErrors{}) {
		lastMinute := h.workload.Traffic.Counts.Since(h.Opens.Add(-time.Minute)).Where(func(c record.Count) bool { return !c.Until.After(h.Opens) })
		return h.compareClientErrors(v.counts, h.balancerRate, v.before.Requests, lastMinute.Sum().Requests)
	}
	return found
}

func (h *history) compareClientErrors(counts record.Counts, rate func() float64, usual, latest evidence.Requests) clientErrors {
	lastReady := h.lastReady()
	first := counts.Since(lastReady).Where(func(c record.Count) bool { return !c.From.Before(lastReady) && c.From.Sub(lastReady) < lasting })
	sum := first.Sum()
	if lastReady.IsZero() || sum.ClientErrorShare() <= 0.5 || first[len(first)/2:].Sum().ClientErrorShare() <= 0.5 {
		return clientErrors{}
	}
	if d := h.rejectedFor(Errors); d != nil && d.Requests != nil && d.Requests.ClientErrors > 0 {
		usual, latest = evidence.Requests{}, evidence.Requests{}
	}
	if 3*max(usual.ClientErrorShare(), latest.ClientErrorShare()) > sum.ClientErrorShare() {
		return clientErrors{}
	}
	// A scanner's requests come on top of the others.
	length := sum.Until.Sub(sum.From)
	expected := rate() * length.Seconds()
	if missing := expected - float64(sum.Total-sum.ClientErrors); length < lasting/4 || missing < max(expected/2, record.LeastRequests) {
		return clientErrors{inDoubt: length < lasting && missing > expected/2}
	}
	return clientErrors{before: usual, after: sum.Requests}
}

func (h *history) judgeClientErrors(all findings) findings {
	found := h.clientErrors()
	if found.after.Total == 0 {
		return all
	}
	return h.addErrors(all, percent(found.after.ClientErrors, found.after.Total)+
		" of requests get a 4xx in place of the answer that they got before. Check the new version's paths, host names and authentication")
}
