package probe

import "time"

const (
	// hastyPeriod is short enough to see most restarts, and to keep the lag between two instances' probes from looking like an outage.
	hastyPeriod = 200 * time.Millisecond
	// Haste is at most this many times the usual pace, and keeps a service answering us for at most one part in restPerAnswer.
	maxHaste      = 10
	restPerAnswer = 10
	// hastePerInstance bounds the probes of one workload at 500 a second.
	hastePerInstance = 2 * time.Millisecond
)

func (w *watch) changing() bool { return w.prober.changing != nil && w.prober.changing(w.id) }

// hasten shortens the period of readiness while the instance is changing, as far as that costs the service little.
func (w *watch) hasten(period time.Duration) time.Duration {
	last := w.lastReadiness.Duration
	if w.lastReadiness.gone() {
		last = 0 // A closed port costs the service nothing, however long we took to find it so.
	}
	// One slow answer may be our own doing.
	took := min(last, w.tookBefore)
	if w.tookBefore = last; !w.changing() {
		return period
	}
	least := max(hastyPeriod, w.client.pace.readiness/maxHaste, restPerAnswer*took, time.Duration(w.workload.size.Load())*hastePerInstance)
	return min(period, least.Truncate(slot))
}

// awaitServer spends the back-off of a changing instance on one request that runs no check, and ends it if the server wakes.
// Gunicorn listens before it has loaded, and a script stops the next instance as soon as this one answers.
func (w *watch) awaitServer(e *endpoint) {
	if !w.lastReadiness.timedOut() || !w.changing() || w.nowhere() == nil {
		w.hang.awake = false
		return
	}
	awake, waits := w.lastReadiness.Hung, e.backoff.resting()
	if waits && !awake {
		r := w.read(w.nowhere(), time.Until(e.backoff.until))
		awake = r.responded() || r.gone()
	}
	// If it was awake the last time too, it is the check that hangs.
	if awake && !w.hang.awake {
		e.backoff = backoff{}
	}
	if w.hang.awake = awake; waits && !e.backoff.resting() {
		w.readinessTask.kick()
	}
}
