package record

import (
	"maps"
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
)

const (
	// Background is how much of the time before a deploy its requests are compared with.
	Background = time.Hour
	// ScrapeWait is how long a count may take to come.
	ScrapeWait = 2 * time.Minute
	// LeastRequests must have been counted before a share of them says anything.
	LeastRequests = 20
	// TellingFailures are the fewest whose absence is no chance.
	TellingFailures = 5
	// OutageShare of the requests must fail for the time to be an outage.
	OutageShare = 0.9

	// lull is how long requests must go better to end a stretch of failures.
	lull = time.Minute
	// longestCount is the longest that still tells when its requests came.
	longestCount = 6 * time.Minute
	// ownStep is the time over which the counts of several instances are added up.
	ownStep = 10 * time.Second
)

// Traffic is what a balancer counted for a workload, or an instance for itself.
// It is stored only during a deploy, as both can be read again.
type Traffic struct {
	Head
	// Counter is empty until there has been a count.
	Counter string `json:"counter,omitempty"`
	Counts  Counts `json:"counts,omitempty"`
	// WithProbes is set if health checks may be among an instance's counts.
	WithProbes bool `json:"with_probes,omitempty"`
	// Through is the time up to which the counts are complete.
	Through time.Time     `json:"through,omitzero"`
	Gap     evidence.Note `json:"gap,omitzero"`
	// Unread and NoBackend are from the evidence.RequestsUnread that holds now, if any.
	Unread    evidence.Note `json:"unread,omitzero"`
	NoBackend bool          `json:"no_backend,omitempty"`
}

// Count is the requests that ended within a span. Neighbouring spans overlap where a balancer's replicas are scraped at different times.
type Count struct {
	Span
	evidence.Requests
	// InFlight is one instance's gauge at the end of the span, if it has one.
	InFlight *int `json:"in_flight,omitempty"`
	// Weight is zero unless these are a new instance's, and their routes are known.
	Weight Weight `json:"weight,omitzero"`
	// Deploying is set during a deploy and just after it. Such failures do not excuse the next deploy's.
	Deploying bool `json:"deploying,omitempty"`
}

// Weight is how many of the old version's average requests some requests amount to, by how slow their routes were then, and how often they failed.
type Weight struct {
	Time     float64 `json:"time,omitempty"`
	Failures float64 `json:"failures,omitempty"`
}

// Shift says by what factors a change of routes alone would raise the mean time and the share of failures.
func (c Count) Shift() (slower, flakier float64) {
	total := float64(max(c.Total, 1))
	return max(1, c.Weight.Time/total), max(1, c.Weight.Failures/total)
}

// Counts are in the order of their ends.
type Counts []Count

// Plus joins a count with another that ends no earlier.
func (c Count) Plus(later Count) Count {
	if c.Until.IsZero() || later.From.Before(c.From) {
		c.From = later.From
	}
	return Count{Span{c.From, later.Until}, c.Requests.Plus(later.Requests), later.InFlight, Weight{c.Weight.Time + later.Weight.Time, c.Weight.Failures + later.Weight.Failures}, c.Deploying || later.Deploying}
}

// Touches reports whether one of its requests may have ended between two times.
func (c Count) Touches(from, until time.Time) bool {
	return c.Until.After(from) && c.From.Before(until)
}

// Rate is in requests a second.
func (c Count) Rate() float64 {
	return float64(c.Total) / max(c.Until.Sub(c.From), time.Second).Seconds()
}

// Sum joins them all.
func (all Counts) Sum() (sum Count) {
	for _, c := range all {
		sum = sum.Plus(c)
	}
	return sum
}

// Where returns a copy of those that match.
func (all Counts) Where(match func(Count) bool) Counts {
	return slices.DeleteFunc(slices.Clone(all), func(c Count) bool { return !match(c) })
}

// Since returns those that end after a time.
func (all Counts) Since(t time.Time) Counts { return since(all, t) }

// Every joins neighbours until each has a length. What is left over at the end is left out.
func (all Counts) Every(length time.Duration) (joined Counts) {
	var open Count
	for _, c := range all {
		if open = open.Plus(c); open.Until.Sub(open.From) >= length {
			joined, open = append(joined, open), Count{}
		}
	}
	return joined
}

// Failing returns the sum of each stretch in which more than a share of the requests failed.
// A stretch outlasts a few good requests, so that chance does not break it where requests are few.
func (all Counts) Failing(share float64) (stretches Counts) {
	var stretch, rest Count
	for _, c := range all {
		if stretch.Total > 0 && c.From.Sub(stretch.Until) >= lull {
			stretches, stretch, rest = append(stretches, stretch), Count{}, Count{}
		}
		if rest = rest.Plus(c); rest.Share() > share {
			stretch, rest = stretch.Plus(rest), Count{}
		} else if stretch.Total > 0 && stretch.Plus(rest).Share() <= share {
			stretches, stretch, rest = append(stretches, stretch), Count{}, Count{}
		} else if stretch.Total == 0 {
			rest = Count{}
		}
	}
	if stretch.Total > 0 {
		stretches = append(stretches, stretch)
	}
	return stretches
}

// Combine adds up the counts of several instances.
func Combine(each ...Counts) (all Counts) {
	steps := map[int64]Count{}
	for _, c := range slices.Concat(each...) {
		step := c.Until.UnixNano() / int64(ownStep)
		c.Until = Latest(c.Until, steps[step].Until)
		steps[step] = steps[step].Plus(c)
	}
	for _, step := range slices.Sorted(maps.Keys(steps)) {
		all = append(all, steps[step])
	}
	return all
}

// Current reports whether counts are still coming. It is false of no record.
func (t *Traffic) Current(now time.Time) bool { return t != nil && Within(ScrapeWait, t.Through, now) }

// RequestsSince returns what clients got after a time: by the balancer while that is read, and otherwise by the instances.
func (w *Workload) RequestsSince(t, now time.Time) Counts {
	if w.Traffic.Current(now) {
		return w.Traffic.Counts.Since(t)
	}
	var each []Counts
	for _, i := range w.Instances {
		if i.Traffic != nil {
			each = append(each, i.Traffic.Counts.Since(t).Where(func(c Count) bool { return c.Until.Sub(c.From) <= longestCount }))
		}
	}
	if each == nil {
		return nil
	}
	return Combine(each...)
}

// FailingTime is how long nearly all requests failed between two times, while instances were ready.
func (w *Workload) FailingTime(from, until, now time.Time) (total time.Duration) {
	for _, stretch := range w.RequestsSince(from.Add(-longestCount), now).Failing(OutageShare) {
		if stretch.Total >= LeastRequests {
			total += w.TimeIn(Serving, Latest(from, stretch.From), Earliest(until, stretch.Until))
		}
	}
	return total
}

// LastRequest says how long requests kept reaching a process after its stop was announced.
type LastRequest struct {
	// At is zero if none came. CountedTo is the last time at which we could count.
	At        time.Time `json:"at,omitzero"`
	CountedTo time.Time `json:"counted_to,omitzero"`
}

// LastRequestSample is a LastRequest that outlasts its run, in seconds from the announcement.
type LastRequestSample struct {
	Seconds float64 `json:"seconds"`
	// PreStop is nil off a platform, and negative where its length cannot be known.
	PreStop *float64 `json:"pre_stop,omitempty"`
	// StillComing is set if requests had not ceased when the port closed, so that Seconds is a lower bound.
	StillComing bool `json:"still_coming,omitempty"`
}

// AddLastRequest keeps the latest samples.
func (t *Timings) AddLastRequest(s LastRequestSample) {
	t.LastRequests = append(t.LastRequests[max(0, len(t.LastRequests)-keptSamples+1):], s)
}

// ExpireTraffic takes a record, which may be nil, out of storage.
func (b *Book) ExpireTraffic(w *Workload, i *Instance, t *Traffic) {
	if t != nil && t.ID != 0 {
		b.Note(Change{w, i, t, Expired})
	}
}
