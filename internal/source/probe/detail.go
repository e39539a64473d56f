package probe

import (
	"slices"
	"strings"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/source/health"
)

const (
	// sweepsBetweenReads is how many rounds of per-component URLs take the place of the full document.
	sweepsBetweenReads = 9
	// maxComponents is the most that are timed one by one.
	maxComponents = 64
)

// detailState is what we know of the full document and its components.
type detailState struct {
	// wanted asks for the document itself on the next turn, and sweeps counts the rounds since it was last read.
	wanted bool
	sweeps int
	// sweepDue asks the readiness task for a round, where the document stands in.
	sweepDue bool
	// rest is the document's back-off.
	rest backoff
	// notBefore is when the server allows us to run its checks again.
	notBefore time.Time

	components []*component
	// reads counts the requests for them.
	reads uint32
	// incomplete means that the document has a check that no URL serves.
	incomplete bool
	// ignoresPaths means that a component's URL gave the whole document, as from a server that routes by prefix.
	ignoresPaths bool
	// guessed and triedUsual mean that the names of another instance, and the usual ones, have been taken.
	guessed, triedUsual bool

	askedMeters, noMeters bool
}

func (d *detailState) endBackoff() {
	d.rest = backoff{}
	for _, c := range d.components {
		c.backoff = backoff{}
	}
}

func (w *watch) wantDetail() {
	w.detail.wanted = true
	w.detailTask.kick()
}

func (w *watch) detailTurn() next {
	d, pace := &w.detail, w.client.pace
	if w.lastReadiness.gone() || w.draining || time.Now().Before(d.notBefore) {
		return next{period: pace.detail}
	}
	maySweep := len(d.components) > 0 && !d.wanted && d.sweeps < sweepsBetweenReads && (d.sweeps == 0 || !d.incomplete)
	switch {
	case w.readiness == nil: // The readiness task reads the document, and sweeps while it answers.
		if d.sweepDue = d.sweepDue || w.timesComponents(); w.lastReadiness.timedOut() {
			w.sweep()
		}
	case w.health == nil:
		if !w.search.soughtHealth && (w.search.found || w.lastReadiness.timedOut()) {
			if r, found := w.findDocument(); found {
				d.rest.note(&r, pace.detail, maxDetailBackoff)
				w.reportHealth(&r)
			}
		}
	case d.rest.resting(), len(d.components) > 0 && w.lastReadiness.Hung, maySweep && w.timesComponents():
		w.sweep()
	default:
		if maySweep {
			w.sweepTask.schedule(next{at: time.Now().Add(quick + slot)})
		}
		r := w.readCheck(w.health, &d.rest, !slices.ContainsFunc(d.components, (*component).hangs))
		if r.Duration < quick {
			w.sweepTask.stop()
		}
		w.reportHealth(&r)
	}
	if w.actuator() != nil && !d.askedMeters && w.lastReadiness.answered() {
		d.askedMeters = true
		d.noMeters = !w.starter && w.hidesMeters()
	}
	w.describe()
	return next{period: pace.detail}
}

func (w *watch) reportHealth(r *reading) {
	w.detail.wanted = false
	w.learn(r)
	w.noteHealth(r)
	w.reportAs(evidence.ProbeHealth, r)
	if w.lastReadiness.Answer == yes {
		w.reportOverall(r)
	}
}

// reportOverall makes an indicator of a document that fails or hangs, where no check in it can be named for that.
func (w *watch) reportOverall(r *reading) {
	d, overall := &w.detail, evidence.Indicator{Name: evidence.OverallIndicator, Status: evidence.IndicatorDown}
	switch {
	case r.Answer == no && !slices.ContainsFunc(r.Indicators, func(i evidence.Indicator) bool { return i.Status != evidence.IndicatorUp }):
		w.report(r.at, evidence.IndicatorRead{Indicator: overall})
		d.wanted = true // Only the document can take it back.
	case !r.timedOut(), len(d.components) == 0 && w.responds() && w.hang.named:
	case r.Duration >= checkPatience: // By now, each component has had its turn.
		overall.Status, overall.Duration = evidence.IndicatorUnknown, r.Duration
		w.report(r.at, evidence.IndicatorRead{Indicator: overall, TimedOut: true})
	}
}

// noteHealth takes the list of components from a reading of the document.
func (w *watch) noteHealth(r *reading) {
	d := &w.detail
	known := r.doc == w.lastHealth.doc && !d.incomplete
	d.sweepDue = d.sweepDue || r.Duration >= quick && w.lastHealth.Duration < quick
	w.lastHealth, d.sweeps = r.result, 0
	if r.doc == nil {
		return
	}
	if w.starter || d.ignoresPaths { // The starter has timed them all, so none need be read at its own URL.
		d.components, d.incomplete = nil, true
	} else if !known {
		w.listComponents(r.doc)
	}
	for _, c := range d.components {
		c.up = slices.Contains(r.Indicators, evidence.Indicator{Name: c.Name, Status: evidence.IndicatorUp})
	}
}

func (w *watch) listComponents(doc *health.Document) {
	d, listed := &w.detail, doc.Components
	if len(listed) > maxComponents {
		listed = nil
	}
	if shown := listed; len(shown) > 0 {
		w.workload.shown.Store(&shown)
	}
	old := d.components
	d.components, d.incomplete, d.guessed = make([]*component, 0, len(listed)), false, true
	for n, c := range listed {
		if i := slices.IndexFunc(old, func(o *component) bool { return o.Path == c.Path }); i >= 0 {
			d.components = append(d.components, old[i])
		} else if addressable(c, doc) {
			d.components = append(d.components, &component{Component: &listed[n]})
		} else {
			d.incomplete = true
		}
	}
}

// addressable is false where a component's URL would lead elsewhere: a group wins over a component of the same name.
func addressable(c health.Component, doc *health.Document) bool {
	segments := strings.Split(c.Path, "/")[1:]
	return !slices.Contains(doc.Groups, segments[0]) &&
		!slices.ContainsFunc(segments, func(s string) bool { return strings.Trim(s, ".") == "" || strings.Contains(s, "%2F") })
}

// confirmByComponents has a round of per-component URLs stand in for the document, once each detail interval.
// It repeats the last reading only if every check says what it said then.
func (w *watch) confirmByComponents() (reading, bool) {
	d, start := &w.detail, time.Now()
	if w.readiness != nil || w.lastReadiness.doc == nil || len(d.components) == 0 {
		return reading{}, false
	}
	if d.wanted || !d.sweepDue {
		d.wanted = false
		return reading{}, false
	}
	unchanged := w.sweep()
	d.sweepDue, d.wanted = false, true
	r := reading{result: w.lastReadiness}
	r.at, r.Reconnected, r.Restart = time.Now(), false, evidence.Restart{}
	r.Duration = r.at.Sub(start)
	return r, unchanged && !d.incomplete
}

// actuator returns Spring Boot's base path, such as /actuator, or nil.
func (w *watch) actuator() *endpoint {
	e := w.health
	if e == nil || !w.spring && (!strings.HasSuffix(e.path(), "/actuator/health") || w.structured && w.format != health.Actuator) {
		return nil
	}
	return e.at(e.parentPath(), "")
}
