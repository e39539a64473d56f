package drill

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"
)

// hangTime is the wait, beyond the time that an answer takes, from which a request counts as left hanging and not as cut off.
const hangTime = time.Second

// luck is the probability below which more errors after SIGTERM than before it are no chance.
const luck = 0.001

// outcome is what became of a request of the load.
type outcome string

const (
	answered outcome = "answered"
	refused  outcome = "refused"
	failed   outcome = "answered with an error"
	cutOff   outcome = "cut off"
	hanging  outcome = "left hanging"
)

func (r request) outcome(answerTime time.Duration) outcome {
	switch {
	case r.cut && r.code == 0 && r.to.Sub(r.from) >= answerTime+hangTime:
		return hanging
	case r.cut && !r.connected, !r.cut && r.code == http.StatusServiceUnavailable:
		return refused
	case r.cut:
		return cutOff
	case r.code >= http.StatusInternalServerError:
		return failed
	}
	return answered
}

func (r *record) loadThatWas(o outcome) []request {
	var quickest time.Duration
	for _, sent := range where(r.load, func(sent request) bool { return sent.outcome(0) == answered && sent.to.Before(r.termAt) }) {
		took := sent.to.Sub(sent.from)
		quickest = min(took, cmp.Or(quickest, took))
	}
	return where(r.load, func(sent request) bool { return sent.outcome(quickest) == o })
}

func (r *record) noLoadLost() ruling {
	if len(r.load) == 0 {
		return notObserved("--rate is 0")
	}
	ready := where(r.load, func(sent request) bool { return sent.to.Before(r.termAt) })
	if errors := where(ready, func(sent request) bool { return sent.code >= http.StatusInternalServerError }); 2*len(errors) > len(ready) {
		return fail("it was ready, but %d of %d requests failed before SIGTERM; the first %s", len(errors), len(ready), errors[0].fate()).
			mendedBy("Let readiness wait until requests can be served, or give --request a URL that works")
	} else if first := r.load[0]; first.outcome(0) != answered && !slices.ContainsFunc(ready, func(sent request) bool { return sent.outcome(0) == answered }) {
		return notObserved("the first request %s; give --request a URL that works", first.fate())
	}
	counts := fmt.Sprintf("of %d requests", len(r.load))
	for _, o := range []outcome{answered, refused, cutOff, hanging, failed} {
		if n := len(r.loadThatWas(o)); n > 0 || o != failed {
			counts += fmt.Sprintf(", %d %s", n, o)
		}
	}
	left := where(r.loadThatWas(hanging), func(sent request) bool { return sent.to.Sub(r.termAt) > r.Linger })
	// Any server resets what reaches it just as it closes its port. That is no worse than a refusal.
	dropped := where(r.load, func(sent request) bool {
		return sent.cut && sent.connected && sent.to.After(r.termAt) && (sent.code != 0 || r.termAt.Sub(sent.from) > simultaneous)
	})
	errors, answers := r.loadThatWas(failed), r.loadThatWas(answered)
	afterTerm := func(sent request) bool { return sent.to.After(r.termAt) }
	lateErrors := len(where(errors, afterTerm))
	late, all := lateErrors+len(where(answers, afterTerm)), len(errors)+len(answers)
	const stopLast = "Stop what requests need, such as a connection pool, only after the last of them has ended"
	switch {
	case len(left) > 0:
		return fail("%s; one waited %s for nothing", counts, between(left[0].from, left[0].to)).
			mendedBy("Close the listener at SIGTERM. If the server cannot, take the instance out of its load balancer before the stop, and ignore this finding")
	case len(dropped) > 0:
		return fail("%s; it dropped %d that it had taken in", counts, len(dropped))
	case len(errors) > 0 && errors[0].to.After(r.termAt):
		return fail("%s; the first error came %s after SIGTERM", counts, between(r.termAt, errors[0].to)).mendedBy(stopLast)
	case chanceOfDrawing(lateErrors, late, len(errors), all) < luck:
		return fail("%s; %d of %d answers were errors after SIGTERM, and %d of %d before it", counts, lateErrors, late, len(errors)-lateErrors, all-late).mendedBy(stopLast)
	case len(errors) > 0:
		return noted("%s; the errors began before SIGTERM, and did not clearly rise after it", counts)
	case len(r.loadThatWas(cutOff))+len(r.loadThatWas(hanging)) > 0:
		return noted("%s; none of the lost was in flight at SIGTERM", counts)
	}
	return pass("%s", counts)
}

// chanceOfDrawing is Fisher's exact test: the probability that a draw from all holds at least so many of the marked ones.
func chanceOfDrawing(least, drawn, marked, all int) (p float64) {
	logFactorial := func(n int) float64 { log, _ := math.Lgamma(float64(n + 1)); return log }
	logChoose := func(n, k int) float64 { return logFactorial(n) - logFactorial(k) - logFactorial(n-k) }
	for n := least; n <= min(drawn, marked); n++ {
		p += math.Exp(logChoose(marked, n) + logChoose(all-marked, drawn-n) - logChoose(all, drawn))
	}
	return p
}
