package probe

import (
	"cmp"
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/source/health"
	"github.com/availexporter/availexporter/internal/target"
)

// absentLivenessInterval is how often a liveness endpoint that is not enabled is tried, beside each change of readiness.
const absentLivenessInterval = 30 * time.Minute

// main is the endpoint that gives readiness.
func (w *watch) main() *endpoint { return cmp.Or(w.readiness, w.health) }

func (w *watch) readinessTurn() next {
	defer w.followCount()
	e, pace := w.main(), w.client.pace
	switch {
	case e == nil:
		w.livenessTask.kick()
		w.trafficTask.kick()
		w.describe()
		return next{}
	case !w.lastReadiness.gone() && w.draining:
		w.drainTurn()
		w.awaitServer(e)
		return next{period: w.hasten(pace.readiness), at: e.backoff.until}
	case e.resting():
		return next{period: pace.readiness, at: e.backoff.until}
	}
	w.drain = drainState{}

	r, confirmed := w.confirmByComponents()
	if !confirmed {
		r = w.read(e, pace.timeout)
	}
	// A stopping server closes its port first, and may still answer on a connection that we kept. That is no new process.
	if w.lastReadiness.Failure == evidence.ReasonConnectionRefused && r.Answer != silent && w.hasOwnPort(e) {
		if port := w.readPort(e, pace.timeout); port.gone() {
			r = port
		} else {
			r.Reconnected = true
		}
	}
	searched := w.wantsSearch(&r)
	if searched {
		r = w.findReadiness(r)
	}
	w.explainSilence(&r)
	e = w.main()
	// Only the full document is slow to poll, and one that is not there is not worth polling fast.
	period := pace.readiness
	if w.readiness == nil && !r.gone() || r.Answer == unreadable && !w.search.found {
		period = pace.standIn
	}
	if r.timedOut() && !r.Hung && e.backoff.wait == 0 { // One miss changes no state, so a silent server is soon asked again.
		e.backoff.note(&r, pace.readiness, maxStateBackoff)
	} else {
		e.backoff.note(&r, period, maxStateBackoff)
	}
	w.conclude(&r, searched)
	w.awaitServer(e)
	return next{period: w.hasten(period), at: e.backoff.until}
}

// hasOwnPort reports whether a bare connection to an endpoint reaches the service itself.
func (w *watch) hasOwnPort(e *endpoint) bool {
	return !e.proxied && !w.client.proxies(e.origin) && !w.client.proxies(origin{"tcp", e.host})
}

func (w *watch) readPort(e *endpoint, timeout time.Duration) reading {
	return w.read(newEndpoint(target.Endpoint{URL: "tcp://" + e.host}, ""), timeout)
}

// conclude reports a reading of readiness and starts what follows from a change.
func (w *watch) conclude(r *reading, searched bool) {
	if w.readiness == nil && r.Answer == yes && r.timing.Refusing { // With Spring's probes off, the document stays up through a refusal.
		r.Answer = no
	}
	before := w.lastReadiness
	if r.responded() && (w.keeper.takeCut() || before.Failure == evidence.ReasonConnectionReset && r.at.Sub(before.at) < busyFor) {
		r.Reconnected = true
	}
	r.Restart, w.count.restart = w.count.restart, evidence.Restart{}
	changed := r.Answer != before.Answer || r.Failure != before.Failure || r.Hung != before.Hung || r.Reconnected
	w.lastReadiness = r.result
	w.learn(r)
	if changed && r.Answer == yes {
		w.recover()
	}
	w.reportReadiness(r)
	if !changed && !searched {
		return
	}
	if before.Answer == 0 && r.Answer == yes && w.prober.size.Load() >= largeFleet {
		w.livenessTask.schedule(next{period: w.client.pace.liveness})
		w.trafficTask.schedule(next{period: w.client.pace.liveness})
		w.detailTask.schedule(next{period: w.client.pace.detail})
		return
	}
	if !w.lastLiveness.at.After(r.at) {
		w.livenessTask.kick()
	}
	if !w.lastTraffic.at.After(r.at) {
		w.trafficTask.kick()
	}
	switch {
	case r.answered() && (!before.answered() || searched):
		w.search.soughtHealth, w.detail.askedMeters, w.detail.ignoresPaths = false, false, false
		w.wantDetail()
	case r.Answer == no, r.Hung, r.Reconnected, r.Answer == yes && w.lastHealth.Answer == no, r.timedOut() && before.Answer == 0:
		w.wantDetail()
	}
	w.describe()
}

// recover ends all back-off, and renews any older bad news first, lest it be joined with readiness into a fault that is over.
func (w *watch) recover() {
	if w.liveness != nil {
		w.liveness.backoff = backoff{}
	}
	if w.traffic != nil {
		w.traffic.backoff = backoff{}
	}
	w.hang.server = backoff{}
	w.detail.endBackoff()
	if w.lastLiveness.Answer == no {
		w.probeLiveness()
	}
	if w.lastTraffic.Answer != 0 && w.lastTraffic.Answer != yes && !w.lastTraffic.costly {
		w.probeTraffic()
	}
}

func (w *watch) reportReadiness(r *reading) {
	e := w.main()
	if w.liveness == e {
		w.reportLiveness(*r)
	}
	switch {
	case w.search.optional && !w.search.found:
	case w.readiness == nil:
		w.noteHealth(r)
		r.StandsIn = true
		w.reportAs(evidence.ProbeHealth, r)
	default:
		w.reportAs(evidence.ProbeReadiness, r)
		if w.health == nil && r.answered() {
			w.reportListedChecks(*r)
		}
	}
}

// reportListedChecks makes up for the lack of a full document: the checks that the probes list are all there are.
func (w *watch) reportListedChecks(r reading) {
	r.Indicators = health.Merge(slices.Concat(r.Indicators, w.lastLiveness.Indicators))
	if len(r.Indicators)+len(w.lastHealth.Indicators) > 0 {
		w.lastHealth = r.result
		w.reportAs(evidence.ProbeHealth, &r)
	}
}

func (w *watch) livenessTurn() next {
	e := w.liveness
	if e == nil || e == w.main() {
		return next{}
	}
	if !e.resting() && !w.draining {
		w.probeLiveness()
	}
	if w.lastLiveness.notFound() {
		return next{period: absentLivenessInterval}
	}
	return next{period: w.client.pace.liveness, at: e.backoff.until}
}

func (w *watch) probeLiveness() {
	if e := w.liveness; e != nil && e != w.main() {
		r := w.read(e, w.client.pace.timeout)
		e.backoff.note(&r, w.client.pace.liveness, maxStateBackoff)
		w.learn(&r)
		if r.responded() {
			w.hang.server = backoff{}
		}
		if w.guessesLiveness() && r.answered() && w.answersAnyPath(e, &r) {
			r.Answer, r.Failure, r.Indicators = unreadable, evidence.ReasonBadResponse, nil
		}
		w.reportLiveness(r)
	}
}

// guessesLiveness is true until a path that nobody named has shown itself to be an endpoint.
func (w *watch) guessesLiveness() bool { return w.given.Liveness.URL == "" && !w.search.livenessSeen }

func (w *watch) reportLiveness(r reading) {
	before := w.lastLiveness
	// A server that is stopping, or a proxy before it, sends a bare 5xx on every path. A path that we guessed may be no endpoint at all.
	guessed := w.guessesLiveness()
	if r.Answer == no && r.doc == nil && (w.structured || guessed) {
		r.Answer, r.Failure = unreadable, evidence.ReasonBadResponse
	}
	w.lastLiveness = r.result
	w.search.livenessSeen = w.search.livenessSeen || r.answered()
	absent := r.notFound() && !before.answered() || guessed && !r.answered()
	if !absent {
		w.reportAs(evidence.ProbeLiveness, &r)
	}
	if r.Answer != before.Answer {
		if r.Answer == no && before.Answer == yes && w.lastReadiness.Answer == yes {
			w.wantDetail()
		}
		w.describe()
	}
}

func (w *watch) trafficTurn() next {
	e := w.traffic
	if e == nil {
		return next{}
	}
	if !e.resting() && !w.draining {
		w.probeTraffic()
	}
	return next{period: w.trafficPeriod(), at: e.backoff.until}
}

// trafficPeriod is long while all is well, as each probe costs the service a connection.
func (w *watch) trafficPeriod() time.Duration {
	if w.lastTraffic.Answer == yes || w.lastReadiness.Answer != yes {
		return w.client.pace.liveness
	}
	return w.client.pace.readiness
}

func (w *watch) probeTraffic() {
	r := w.read(w.traffic, w.client.pace.timeout)
	if r.Answer == unreadable { // Even a 404 shows that the port serves.
		r.Answer, r.Failure, r.Status = yes, "", 0
	}
	w.lastTraffic = r.result
	w.traffic.backoff.note(&r, w.client.pace.readiness, maxStateBackoff)
	w.reportAs(evidence.ProbeTraffic, &r)
}
