package deploys

import (
	"fmt"
	"math"
	"time"

	"github.com/availexporter/availexporter/internal/core/record"
)

// A request is counted when it ends, so those that never do show only in the gauge of requests in flight.

const (
	// hangTime is how long the gauge must stay high, and leastHanging by how much, over all the new instances.
	hangTime     = 30 * time.Second
	leastHanging = 10
)

// hangs compares the requests that stay in flight on the new version with the old one's, which may hold streams open.
type hangs struct {
	// on holds the new instances that kept clearly more in flight, once they have leastHanging between them.
	on map[*record.Instance]int
	// before is the most that an old instance had in flight; nil if none could be read.
	before *int
	// inDoubt is set while they are too few or too recent.
	inDoubt bool
}

func (h *history) readHangs() hangs {
	own := h.ownCounts()
	found, usual := hangs{on: map[*record.Instance]int{}, before: h.usualInFlight(own.oldInFlight)}, 0
	if found.before != nil {
		usual = 2 * *found.before // An instance takes on the streams of one that stops.
	}
	beyond, latest := 0, 0
	for i, counts := range own.new {
		held := mostHeld(counts)
		if beyond, latest = beyond+held-usual, latest+heldIn(counts[len(counts)-1:])-usual; held > usual {
			found.on[i] = *mostInFlight(counts) - usual/2
		}
	}
	if beyond < leastHanging+usual {
		found.on, found.inDoubt = nil, latest >= leastHanging/2+usual
	}
	return found
}

// mostInFlight returns the highest reading, or nil.
func mostInFlight(counts record.Counts) (most *int) {
	for _, c := range counts {
		if c.InFlight != nil && (most == nil || *c.InFlight > *most) {
			most = c.InFlight
		}
	}
	return most
}

// mostHeld is the most that heldIn gives for any hangTime.
func mostHeld(counts record.Counts) (most int) {
	for n, c := range counts {
		if first := n - len(counts[:n].Since(c.Until.Add(-hangTime))) - 1; first >= 0 {
			most = max(most, heldIn(counts[first:n+1]))
		}
	}
	return most
}

// heldIn is how many requests were in flight at each reading, less twice what those that ended explain by Little's law.
func heldIn(counts record.Counts) int {
	least, sum := math.MaxInt32, counts.Sum()
	for _, c := range counts {
		if c.InFlight == nil {
			return 0
		}
		least = min(least, *c.InFlight)
	}
	return int(max(0, float64(least)-2*sum.Seconds/max(sum.Until.Sub(sum.From).Seconds(), 1)))
}

func (h *history) judgeHangs(p *part, all findings) findings {
	hung := h.hangs()
	switch n := hung.on[p.Instance]; {
	case n == 0:
		return all
	case hung.before == nil:
		return all.add(NotSeen, "", fmt.Sprintf("%d requests stay in flight on %s. They may hang or be streams, as nothing shows how many the old version had", n, p.Target))
	default:
		return h.addErrors(all, fmt.Sprintf("the new version leaves %d requests hanging on %s, unless they are streams; %s had at most %d in flight", n, p.Target, h.yardstick(), *hung.before))
	}
}

// countHangs puts them in a deploy's record.
func (h *history) countHangs(r *RequestCounts) {
	hung := h.hangs()
	if hung.before == nil || mostInFlight(h.ownCounts().allNew) == nil {
		return
	}
	r.InFlightBefore = hung.before
	for _, n := range hung.on {
		r.Hanging += int64(n)
	}
}
