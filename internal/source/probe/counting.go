package probe

import (
	"strings"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
)

const (
	// An instance's counter is read this often while it drains. In a deploy the reads begin at the second and slow to the third.
	drainCountPeriod, firstCountPeriod, lastCountPeriod = 500 * time.Millisecond, 2 * time.Second, 15 * time.Second
	// countRest is how many times its own length we wait after a read, so that reading never takes much of a service's time.
	countRest = 10
	// We look for a counter so often: the most on a page of metrics, where it may be missing until the first request.
	leastTries, mostTries = 3, 20
	// probeRoutes bounds those of Actuator that are read to be left out, and racingProbes how far that can overshoot.
	probeRoutes, racingProbes = 6, 5
)

// RequestObserver is an Observer that knows when an instance's own count of requests is wanted.
type RequestObserver interface {
	CountsRequests(evidence.InstanceID) bool
}

// countState follows one process's counter.
type countState struct {
	// read is nil until a counter is found.
	read  func(*watch) (requestCount, bool)
	tries int
	// hasPage is set if the service has a page of metrics, and told is the starter's count from the last probe.
	hasPage bool
	told    *requestCount
	// draining is as of the last probe, and ready is set once one has said so.
	// A counter that was missing or slow during a start is looked for again after it.
	draining, ready bool
	// last is the latest reading, and since when the present series of them began; zero while none is wanted.
	last          requestCount
	lastAt, since time.Time
	readings      readings
	// started is the latest start of a process that a page had named by startSeenAt, and restart waits for the next probe.
	started, startSeenAt time.Time
	restart              evidence.Restart
	own                  ownRequests
	// busy keeps our read from being counted among the requests in flight.
	busy bool
}

// requestCount is a counter's value since its process started.
type requestCount struct {
	counter string
	tally
	inFlight *int
	// withProbes is set if a probe may be among them, and unrouted if nothing tells any from the rest.
	withProbes, unrouted bool
	routes               evidence.Routes
}

// followCount starts the reads if they are wanted, and forgets the counter of a process that has gone.
func (w *watch) followCount() {
	c := &w.count
	switch observer, counts := w.prober.observer.(RequestObserver); {
	case !counts || w.main() == nil || !w.main().speaksHTTP():
	case w.lastReadiness.gone():
		*c = countState{busy: c.busy}
	case !w.lastReadiness.answered():
	case !observer.CountsRequests(w.id):
		c.since, c.started, c.tries = time.Time{}, time.Time{}, 0
	case c.since.IsZero(), w.draining != c.draining, !c.ready && w.lastReadiness.Answer == yes, c.read == nil && c.told != nil:
		c.since, c.tries, c.draining, c.ready = time.Now(), 0, w.draining, c.ready || w.lastReadiness.Answer == yes
		w.countTask.kick()
	}
}

func (w *watch) countTurn() next {
	c := &w.count
	if c.since.IsZero() || c.read == nil && c.told == nil && c.tries >= leastTries && (!c.hasPage || c.tries >= mostTries) {
		return next{}
	}
	period := min(max(time.Since(c.since)/10, firstCountPeriod), lastCountPeriod).Truncate(time.Second)
	if w.draining {
		period = drainCountPeriod
	}
	if !w.lastReadiness.answered() || w.main().resting() {
		return next{period: period}
	}
	w.acquire(&c.busy)
	defer w.release(&c.busy)
	began := time.Now()
	count, known := w.readCount()
	now := time.Now()
	if known && !c.since.IsZero() {
		w.reportCount(now, count)
	}
	if rest := countRest * now.Sub(began); rest > period {
		return next{at: now.Add(min(rest, maxStateBackoff))}
	}
	return next{period: period}
}

func (w *watch) readCount() (count requestCount, known bool) {
	c := &w.count
	if c.read != nil {
		return c.read(w)
	}
	c.tries++
	places := []func(*watch) (requestCount, bool){scraping("/metrics")}
	if base := w.actuator(); base != nil {
		places = []func(*watch) (requestCount, bool){scraping(base.path() + "/prometheus"), (*watch).readMeter}
	} else if strings.HasPrefix(w.main().path(), "/q/") {
		places[0] = scraping("/q/metrics")
	}
	for _, read := range append(places, (*watch).readStarterCount) {
		if count, known = read(w); known {
			if c.read = read; count.unrouted && !w.draining {
				count = w.findOwnRequests(count)
			}
			break
		}
	}
	return count, known
}

func (w *watch) reportCount(at time.Time, count requestCount) {
	c := &w.count
	fact := evidence.RequestsCounted{Counter: count.counter, From: c.lastAt, InFlight: count.inFlight, WithProbes: count.withProbes, Routes: count.routes}
	if c.told != nil {
		fact.InFlight = c.told.inFlight // Micrometer's gauge may be off, and counts our own requests.
	}
	gained, fell := c.readings.gain(count.tally)
	fact.Requests, fact.Reset = gained.Requests, fell
	c.own.takeFrom(&fact.Requests)
	if !c.own.refused && !w.draining {
		fact.Total, fact.Failed = fact.Total+gained.unavailable, fact.Failed+gained.unavailable
	}
	c.own.refused = w.lastReadiness.Answer != yes || w.lastHealth.Answer == no
	c.last, c.lastAt = count, at
	w.report(at, fact)
}
