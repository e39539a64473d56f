package probe

import (
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
)

const (
	// drainTimeout bounds a probe of a draining instance, whose shutdown waits for it.
	drainTimeout = time.Second
	// cheap is the longest that a full document may have taken to be read during a drain.
	cheap = 250 * time.Millisecond
	// blindSpell is the longest that we watch only a port, which a restart or a port forwarder may keep open.
	blindSpell = 30 * time.Second
)

// drainState lasts for one drain.
type drainState struct {
	portOnlySince time.Time
	// countsUs is nil until we know whether Micrometer counts our own request.
	countsUs *bool
}

func (w *watch) drainTurn() {
	e, timeout := w.main(), min(w.client.pace.timeout, drainTimeout)
	if w.watchesPortOnly() {
		if r := w.readPort(e, timeout); r.Answer != yes {
			w.conclude(&r, false)
			return
		}
	} else {
		r := w.read(e, timeout)
		e.backoff.note(&r, w.client.pace.readiness, maxStateBackoff)
		if w.conclude(&r, false); !r.answered() {
			return
		}
	}
	if requests, known := w.inFlight(); known {
		w.report(time.Now(), evidence.InFlight{Requests: requests})
	}
}

// watchesPortOnly reports whether the only source of readiness runs checks that could hold up the shutdown.
func (w *watch) watchesPortOnly() bool {
	// The time that a silent server cost us was not that of its checks.
	silent := w.lastHealth.timedOut() && !w.lastHealth.Hung
	if w.readiness != nil || !w.hasOwnPort(w.health) || w.actuator() == nil && (w.lastHealth.Duration < cheap || silent) {
		return false
	}
	if w.drain.portOnlySince.IsZero() {
		w.drain.portOnlySince = time.Now()
	}
	if time.Since(w.drain.portOnlySince) < blindSpell {
		return true
	}
	w.drain.portOnlySince = time.Now()
	return false
}
