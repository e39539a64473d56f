package probe

import (
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/health"
	"github.com/availexporter/availexporter/internal/lifecycle"
)

// usualComponents are Spring Boot's and Spring Cloud's own checks that call another system.
var usualComponents = []string{
	"db", "r2dbc", "redis", "mongo", "rabbit", "jms", "elasticsearch", "cassandra", "couchbase", "neo4j", "hazelcast", "ldap", "mail",
	"diskSpace", "binders", "discoveryComposite", "clientConfigServer", "consul", "vault",
}

// component is a check that Actuator serves at a URL of its own, which is the only way to time it.
type component struct {
	health.Component
	backoff backoff
	read    time.Time
	busy    bool
}

// sweep reads the components one by one, and reports whether all were read and agree with the last document.
// It starts no request after one timeout's worth of time; those that it missed come first in the next round.
func (w *watch) sweep() bool {
	d, start := &w.detail, time.Now()
	d.sweeps++
	guess := !d.guessed && w.lastHealth.timedOut()
	if !guess && len(d.components) == 0 || w.lastReadiness.timedOut() && !w.responds() {
		return false
	}
	if guess {
		w.guessComponents()
	}
	round := slices.Clone(d.components)
	slices.SortStableFunc(round, func(a, b *component) int { return a.read.Compare(b.read) })
	unchanged := true
	for _, c := range round {
		switch {
		case w.health == nil || d.hung.resting() || time.Since(start) > w.client.pace.timeout || w.draining():
			return false
		case c.busy || c.backoff.resting():
			unchanged = false
		case !w.repeatsProbe(c):
			unchanged = w.readComponent(c) && unchanged
		}
	}
	return unchanged
}

// repeatsProbe reports whether a component is an availability state that is up, and whose fall a probe would show.
func (w *watch) repeatsProbe(c *component) bool {
	return w.readiness != nil && (c.Name == "livenessState" || c.Name == "readinessState") &&
		slices.Contains(w.lastHealth.Indicators, lifecycle.Indicator{Name: c.Name, Status: lifecycle.IndicatorUp})
}

// guessComponents finds names to try when the document has never answered: another instance's, or else the usual ones.
func (w *watch) guessComponents() {
	guesses := w.prober.componentsOf(w.id.WorkloadID)
	if guesses == nil && w.actuator() != nil && !w.detail.triedUsual {
		w.detail.triedUsual = true
		for _, name := range usualComponents {
			guesses = append(guesses, health.Component{Name: name, Path: "/" + name})
		}
	} else {
		w.detail.guessed = guesses != nil
	}
	for _, guess := range guesses {
		if !slices.ContainsFunc(w.detail.components, func(c *component) bool { return c.Path == guess.Path }) {
			w.detail.components = append(w.detail.components, &component{Component: guess})
		}
	}
}

// responds reports whether the server answers a request that runs no check. If not, its silence is no indicator's fault.
func (w *watch) responds() bool {
	if w.health == nil || w.detail.hung.resting() {
		return false
	}
	r := w.read(w.health.nowhere(), w.client.pace.timeout)
	w.detail.hung.note(&r, w.client.pace.detail, maxDetailBackoff)
	return r.Answer != silent && r.Answer != blind
}

func (w *watch) readComponent(c *component) (unchanged bool) {
	e := w.health.below(c.Path)
	e.format = health.Actuator
	c.busy = true
	r := w.read(e, w.client.pace.timeout)
	c.busy, c.read = false, r.at
	c.backoff.note(&r, w.client.pace.detail, maxDetailBackoff)

	whole := lifecycle.Indicator{Name: c.Name, Duration: r.Duration, Timed: true}
	var parts []lifecycle.Indicator
	switch {
	case r.timedOut():
		if w.responds() {
			whole.Status, whole.Timed = lifecycle.IndicatorUnknown, false
			w.report(r.at, lifecycle.IndicatorRead{Indicator: whole, TimedOut: true})
		}
		return false
	case r.Answer == unreadable, r.doc != nil && len(r.doc.Groups) > 0: // A server that ignores the path sends the whole document.
		w.detail.components = slices.DeleteFunc(w.detail.components, func(other *component) bool { return other == c })
		w.detail.incomplete = true
		return false
	case r.doc == nil: // Only the document can tell a check that throws from a server that fails.
		w.detail.wanted = w.detail.wanted || r.Answer == no
		return false
	case len(r.Indicators) == 0:
		whole.Status = r.doc.Status
	default: // Such as circuit breakers, whose time together is none of theirs.
		for _, part := range r.Indicators {
			parts = append(parts, lifecycle.Indicator{Name: health.Nest(c.Name, part.Name), Status: part.Status})
		}
	}
	unchanged = true
	for _, indicator := range append(parts, whole) {
		w.report(r.at, lifecycle.IndicatorRead{Indicator: indicator})
		untimed := lifecycle.Indicator{Name: indicator.Name, Status: indicator.Status}
		unchanged = unchanged && (indicator.Status == "" || slices.Contains(w.lastHealth.Indicators, untimed))
	}
	return unchanged
}
