package probe

import (
	"slices"

	"github.com/availexporter/availexporter/internal/core/evidence"
)

const (
	// mostWorkers bounds the counters that are told apart behind one port.
	mostWorkers = 64
	// aloneAfter is how many reads in a row show that a counter has replaced the others.
	aloneAfter = 8
)

// tally is what one counter holds.
type tally struct {
	evidence.Requests
	// unavailable are the 503s with no route, which may have been answers to probes. They are not among the others.
	unavailable int64
	// onlyTimed are the 404s, which are not among them either, if their time cannot be told from the rest.
	onlyTimed int64
}

// readings follows the counters behind a port. Worker processes may each have their own, and any of them answers.
// A counter that was reset looks like one more at first.
type readings struct {
	// values holds the latest of each counter, highest first. The last inARow reads were of the one at latest.
	values         []tally
	latest, inARow int
}

// gain takes a value to continue the highest that it can. One that fell below them all gains nothing, as its requests may be old.
func (r *readings) gain(now tally) (gained tally, fell bool) {
	if r.values == nil {
		r.values = []tally{{}}
	}
	n := slices.IndexFunc(r.values, func(last tally) bool { return last.Total <= now.Total })
	if fell = n < 0; fell {
		n = min(len(r.values), mostWorkers-1)
		r.values = append(r.values[:n], now)
	}
	// Two workers' counters may have crossed, so each figure is held at its highest.
	last := &r.values[n]
	gained.Requests = evidence.Requests{
		Total: now.Total - last.Total, Failed: max(0, now.Failed-last.Failed), ClientErrors: max(0, now.ClientErrors-last.ClientErrors), Seconds: max(0, now.Seconds-last.Seconds),
	}
	gained.unavailable, gained.onlyTimed = max(0, now.unavailable-last.unavailable), max(0, now.onlyTimed-last.onlyTimed)
	*last = tally{last.Plus(gained.Requests), last.unavailable + gained.unavailable, last.onlyTimed + gained.onlyTimed}
	if gained.onlyTimed > 0 {
		gained.Seconds *= float64(gained.Total) / float64(gained.Total+gained.onlyTimed)
	}
	gained.Total = max(gained.Total, gained.Failed)

	if n != r.latest {
		r.latest, r.inARow = n, 0
	}
	if r.inARow++; r.inARow == aloneAfter {
		r.values, r.latest = r.values[n:n+1], 0
	}
	return gained, fell
}
