package probe

import (
	"cmp"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
)

// checkPatience is how long we wait for a check that has timed out before. Common clients give up within it:
// HikariCP and MongoDB's after 30s, and Lettuce after 60s.
const checkPatience = 65 * time.Second

// hangState serves to tell a check that hangs from a server that does.
type hangState struct {
	// server is the back-off of a server that answers nothing at all.
	server backoff
	// asking lets one task ask at a time, so that a silent server is asked only once.
	asking bool
	// named is set if the service itself named a check that hangs, when last asked.
	named bool
	// awake is set if a changing instance answered something after its last timeout of readiness.
	awake bool
}

// responds reports whether the server still answers liveness, or else a path that runs no check. The answer may name the check that hangs.
// It waits less than a probe does, so that the next probe of a silent server is still on time.
func (w *watch) responds() bool {
	pace := w.client.pace
	w.acquire(&w.hang.asking)
	defer w.release(&w.hang.asking)
	if w.hang.server.resting() {
		return false
	}
	var r reading
	for _, e := range []*endpoint{w.separateLiveness(), w.nowhere()} {
		if e != nil && !r.responded() {
			r = w.read(e, min(pace.timeout, max(pace.timeout/3, time.Second)))
		}
	}
	w.hang.server.note(&r, pace.liveness, maxDetailBackoff)
	w.starter = w.starter || r.timing.Starter
	w.reportPending(&r)
	return r.responded()
}

// reportPending blames the checks that a response calls pending, if they have run long enough to have caused our timeout.
func (w *watch) reportPending(r *reading) {
	w.hang.named = false
	for _, check := range r.timing.Pending {
		if check.Duration >= w.client.pace.timeout/2 {
			w.hang.named = true
			w.report(r.at, evidence.IndicatorRead{Indicator: check, TimedOut: true})
		}
	}
}

// separateLiveness returns liveness, or where it would be, unless it is readiness too or may itself be hanging.
func (w *watch) separateLiveness() *endpoint {
	e := cmp.Or(w.liveness, w.main().guessLiveness())
	if e == nil || e == w.main() || e.scheme == "tcp" || e.backoff.wait > 0 || e.busy {
		return nil
	}
	return e
}

// nowhere returns nil where such a request would not reach the service's own HTTP server.
func (w *watch) nowhere() *endpoint {
	beside := cmp.Or(w.health, w.main().guessDocument(), w.main())
	if !beside.speaksHTTP() || beside.proxied {
		return nil
	}
	return beside.nowhere()
}

// explainSilence looks behind a readiness probe that got no answer, as the service may be there all the same.
func (w *watch) explainSilence(r *reading) {
	switch e := w.main(); {
	case r.timedOut():
		if r.Hung = w.responds(); r.Hung && !w.search.found { // A path that does not exist would not hang.
			w.search.found = true
			w.adopt(e)
		}
	case e.proxied && r.Failure == evidence.ReasonConnectionRefused:
		// A mesh agent gives the same bare 500 for a closed port as for a probe that outlasts the pod's timeout.
		if liveness := w.separateLiveness(); liveness != nil && w.read(liveness, w.client.pace.timeout).Answer == yes {
			r.Answer, r.Failure = no, ""
		}
	}
}

// readCheck reads an endpoint that runs checks, and keeps its back-off. If it is patient and the last reading was too slow,
// it waits for the answer: that tells the true status, and shows that the server has its thread back, so the wait need not grow.
func (w *watch) readCheck(e *endpoint, rest *backoff, patient bool) reading {
	pace := w.client.pace
	timeout := pace.timeout
	if patient && rest.wait > 0 {
		timeout = max(timeout, checkPatience)
	}
	r := w.read(e, timeout)
	if r.answered() && r.Duration > pace.timeout {
		*rest, r.costly = backoff{}, true
	}
	rest.note(&r, pace.detail, maxDetailBackoff)
	if r.retryAfter > 0 {
		w.detail.notBefore = r.at.Add(r.retryAfter)
	}
	return r
}
