package deploys

import (
	"time"

	"github.com/availexporter/availexporter/internal/core/record"
)

// unreadLag is how far the counts may fall behind while Prometheus fails.
const unreadLag = time.Minute

// unseenRequests says why the balancer's count is missing or incomplete. That is a fault unless no balancer was expected to have one.
func (h *history) unseenRequests(v *view, phase Phase) (why string, fault bool) {
	t := h.workload.Traffic
	switch {
	case t == nil:
		return "", false
	case v != nil && h.coveredBy(v, phase):
		return "", false
	case t.Unread.Text != "":
		return t.Unread.Text, !t.NoBackend || record.Within(record.Background, t.Through, h.Opens)
	case !phase.Settled() && !h.countsCeased():
		return "", false
	}
	return "Prometheus lacks the scrapes of " + t.Counter + " for some of the deploy or its watch.", true
}

// countsCeased reports whether the balancer's count has fallen further behind the watch than a scrape explains.
func (h *history) countsCeased() bool {
	t := h.workload.Traffic
	lag := h.until.Sub(t.Through)
	return lag > record.ScrapeWait || lag > unreadLag && t.Unread.Text != ""
}

func (h *history) coveredBy(v *view, phase Phase) bool {
	reached := h.From
	for _, c := range v.counts {
		if c.From.After(reached) {
			return false
		}
		reached = c.Until
	}
	return !h.countsCeased() && (!phase.Settled() || !h.workload.Traffic.Through.Before(record.Earliest(h.settlesAt(), h.Closes)))
}
