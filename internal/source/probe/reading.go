package probe

import (
	"errors"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/source/health"
)

// reading is all that one request showed.
type reading struct {
	result
	// spring marks Actuator's own content type.
	spring bool
	timing health.Timing
	// retryAfter is how long the server asked to be left alone.
	retryAfter time.Duration
	// limited is set if a rate limit may have turned the request away.
	limited bool
}

// result is the part of a reading that is kept until the next.
type result struct {
	evidence.Probed
	at time.Time
	// doc is nil unless the response was a health document.
	doc *health.Document
	// costly marks a timeout or a body over the limits.
	costly bool
}

func (r *result) answered() bool { return r.Answer == yes || r.Answer == no }
func (r *result) timedOut() bool { return r.Failure == evidence.ReasonTimeout }
func (r *result) notFound() bool { return r.Failure == evidence.ReasonNotFound }

// responded reports that the server sent something, even if it says nothing of health.
func (r *result) responded() bool { return r.answered() || r.Answer == unreadable }

// gone reports that nothing is there to answer. A server that hangs is still there.
func (r *result) gone() bool { return r.Answer == silent && !r.timedOut() }

// closed reports that no path would do any better.
func (r *result) closed() bool {
	return r.Answer == blind || r.gone() && r.Failure != evidence.ReasonConnectionReset
}

func (r *result) fail(err error) {
	r.Answer, r.Failure = classify(err)
	r.costly = r.timedOut() || errors.Is(err, health.ErrOverLimit)
}

func (r *reading) take(doc *health.Document) {
	r.Answer, r.Failure, r.ShuttingDown, r.Indicators = no, "", doc.ShuttingDown || r.timing.ShuttingDown, r.timing.Complete(doc.Indicators)
	if r.Versions = doc.Versions; doc.Up {
		r.Answer = yes
	}
}
