package probe

import "github.com/availexporter/availexporter/internal/core/evidence"

// A counter with no label for the route may count our own requests, which in a deploy can outnumber the clients'.

// ownTrials is how often a counter must rise with our request, for that to be no client's doing.
const ownTrials = 3

// ownRequests are those of ours that succeeded since a counter was last read.
type ownRequests struct {
	probes int64
	// counted is 0 if the counter has none of them, 1 if it has the probes, and 2 if it has our reads of it too.
	counted int64
	// refused is set if any got a 503, as the probes of others will have too.
	refused bool
}

// findOwnRequests puts a probe between two reads of the counter, and returns the latest of those.
func (w *watch) findOwnRequests(count requestCount) requestCount {
	least, read := int64(2), w.count.read
	for n := 0; n < ownTrials && least > 0; n++ {
		w.read(w.main(), w.client.pace.timeout)
		next, known := read(w)
		if !known {
			return count
		}
		least, count = min(least, max(next.Total-count.Total, 0)), next
	}
	w.count.own.counted = least
	return count
}

// takeFrom leaves them out of what the counter has gained.
func (own *ownRequests) takeFrom(gained *evidence.Requests) {
	if own.counted > 0 {
		gained.Total = max(gained.Failed+gained.ClientErrors, gained.Total-own.probes-(own.counted-1))
	}
	own.probes = 0
}
