package lifecycle

import (
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

const (
	// openCounts is how long a count stays as it came, and can be replaced.
	openCounts = 3 * time.Minute
	// Older counts are joined up to these lengths: the first where requests failed or changed pace, so that a burst or a slow spell stays in sight.
	eventfulCountLength, calmCountLength = time.Minute, 5 * time.Minute
	// noticeableSeconds is the least time of a request that can be a slow spell.
	noticeableSeconds = 0.1
	// mostCounts bounds those of a deploy that never ends.
	mostCounts = 400
	// deployTail is how long after its end failures may still be a deploy's doing.
	deployTail = time.Minute
	// trafficWrites is the least time between two writes of one record.
	trafficWrites = 15 * time.Second
	// ownCountLag is the longest between two reads of an instance's own counter.
	ownCountLag = 30 * time.Second
	// stillComing is how near to the closing of the port a request must be, to suggest that more were on their way.
	stillComing = 1500 * time.Millisecond
)

// counting is what a workload needs to follow its requests.
type counting struct {
	// countedAt is when an instance last gave its own count.
	countedAt, trafficWrittenAt time.Time
	// serving is the time with a ready instance that is not in the tally yet. That up to servingTo is.
	serving   time.Duration
	servingTo time.Time
	oldRoutes oldRoutes
}

// applyTraffic takes in what a balancer counted.
func (w *workload) applyTraffic(now time.Time, e evidence.Evidence) {
	if w.Traffic == nil {
		w.Traffic = &record.Traffic{}
	}
	t := w.Traffic
	switch fact := e.Fact.(type) {
	case evidence.RequestsUnread:
		t.Unread, t.NoBackend = fact.Why, fact.NoBackend
	case evidence.RequestsCounted:
		t.Counter, t.Gap, t.Unread, t.NoBackend = fact.Counter, fact.Gap, evidence.Note{}, false
		t.Through = record.Latest(t.Through, fact.Through)
		from := e.Time.Add(-fact.Step)
		if n := len(t.Counts); n > 0 && t.Counts[n-1].Until.Sub(from) > openCounts {
			return
		}
		c := record.Count{Span: record.Span{From: fact.From, Until: e.Time}, Requests: fact.Requests}
		first, end := len(t.Counts)-len(t.Counts.Since(from)), len(t.Counts)-len(t.Counts.Since(c.Until))
		c.Deploying = t.Counts[first:end].Sum().Deploying || slices.ContainsFunc(w.Deploys, func(d *record.Deploy) bool {
			return c.Touches(d.Opens, d.Last(now).Add(deployTail))
		})
		t.Counts = slices.Replace(t.Counts, first, end, c)
		// A deploy's own counts stay apart, as its result must not move.
		w.compact(now, t, func(_, next record.Count) bool {
			return len(w.Deploys) == 0 || !next.Until.After(w.Deploys[0].Opens) || len(t.Counts) > mostCounts
		})
	}
	if len(w.Deploys) > 0 && now.Sub(w.trafficWrittenAt) >= trafficWrites {
		w.trafficWrittenAt = now
		w.write(t)
	}
}

// ForgetBalancers says that none is read any more, so that deploys cease to wait for their counts.
func (f *Fleet) ForgetBalancers() {
	for _, w := range f.workloads {
		f.book.ExpireTraffic(w.Workload, nil, w.Traffic)
		w.Traffic = nil
	}
}

// countRequests takes in what the instance counted itself.
func (i *instance) countRequests(m moment, fact evidence.RequestsCounted) {
	if i.Traffic == nil {
		i.Traffic = &record.Traffic{}
	}
	t, r := i.Traffic, i.Run()
	c := record.Count{Span: record.Span{From: fact.From, Until: m.at}, Requests: fact.Requests, InFlight: fact.InFlight, Weight: i.weigh(fact)}
	if fact.From.IsZero() {
		c.From, t.Counts = r.StartedAt, t.Counts.Where(func(c record.Count) bool { return i.RunAt(c.Until) != r })
	} else if !fact.WithProbes {
		i.noteLastRequest(c)
	}
	if fact.Reset && !r.CounterReset && fact.From.After(r.StartedAt) {
		r.CounterReset = true
		i.write(r)
	}
	t.Counter, t.WithProbes = fact.Counter, fact.WithProbes
	t.Through, t.Counts, i.workload.countedAt = m.at, append(t.Counts, c), m.now
	// A deploy tells the counts before it from its own, those from the ones in its watch, and steady failures from bursts.
	i.workload.compact(m.now, t, func(c, next record.Count) bool {
		parts := func(d *record.Deploy) bool {
			return c.Covers(d.Opens) || (c.Failed+next.Failed > 0 || c.Until.After(d.Opens)) && len(t.Counts) <= mostCounts
		}
		return i.RunAt(c.Until) == i.RunAt(next.Until) && !slices.ContainsFunc(i.workload.Deploys, parts)
	})
	if len(i.workload.Deploys) > 0 && m.now.Sub(i.trafficWrittenAt) >= trafficWrites {
		i.trafficWrittenAt = m.now
		i.write(t)
	}
}

// compact drops the counts that no deploy will be compared with, and joins the older ones where it may.
func (w *workload) compact(now time.Time, t *record.Traffic, mayJoin func(c, next record.Count) bool) {
	horizon, open := now, t.Counts[len(t.Counts)-1].Until.Add(-openCounts)
	if len(w.Deploys) > 0 {
		horizon = w.Deploys[0].Opens
	}
	kept := t.Counts[:0]
	for _, c := range t.Counts.Since(horizon.Add(-record.Background)) {
		if n := len(kept) - 1; n >= 0 && c.Until.Before(open) && joins(kept[n], c) && mayJoin(kept[n], c) {
			kept[n] = kept[n].Plus(c)
		} else {
			kept = append(kept, c)
		}
	}
	t.Counts = kept
}

func joins(c, next record.Count) bool {
	longest := calmCountLength
	if slow := max(c.Mean(), next.Mean()); c.Failed+next.Failed > 0 || slow > noticeableSeconds && slow > 3*min(c.Mean(), next.Mean()) {
		longest = eventfulCountLength
	}
	// A clean count beside a burst shows that this was over, or had yet to begin.
	edge := min(c.Failed, next.Failed) == 0 && max(c.Share()*float64(next.Total), next.Share()*float64(c.Total)) >= record.TellingFailures
	return !edge && c.Deploying == next.Deploying && !next.From.After(c.Until) && next.Until.Sub(c.From) <= longest
}

func (i *instance) noteLastRequest(c record.Count) {
	r := i.Run()
	if !r.End.Announced() || !r.End.Timed() || c.From.Before(r.End.AnnouncedAt) {
		return
	}
	last := &r.End.LastRequest
	last.CountedTo = c.Until
	// A request is counted when it ends, and a slow one may have come before the announcement.
	if came := c.Until.Add(-time.Duration(c.Mean() * float64(time.Second))); c.Total > 0 && came.After(r.End.AnnouncedAt) {
		last.At = record.Latest(last.At, came)
	}
	i.write(r)
}

func (i *instance) bookLastRequest(e *record.End) {
	last, w := e.LastRequest, i.workload
	if last.CountedTo.IsZero() {
		return
	}
	delay, closedAt := max(0, last.At.Sub(e.AnnouncedAt)), record.Earliest(last.CountedTo, e.Drain.BeganAt)
	sample := record.LastRequestSample{Seconds: record.Seconds(delay)}
	if i.Vouches.Stops {
		if sample.PreStop = new(e.Stop.SignalDelay.Seconds()); e.Stop.SignalDelay >= 0 {
			closedAt = record.Earliest(closedAt, e.AnnouncedAt.Add(e.Stop.SignalDelay))
		}
	}
	sample.StillComing = record.Within(stillComing, last.At, closedAt)
	w.tally.LastRequestDelay.add(delay)
	w.Timings.AddLastRequest(sample)
	w.write(w.Workload)
}

// bookServing adds the time with a ready instance to the counters once its requests are counted, as they may show an outage.
func (w *workload) bookServing(now time.Time) {
	var open, failing time.Duration
	if balanced := w.Traffic.Current(now); balanced || record.Within(record.ScrapeWait, w.countedAt, now) {
		countedTo := now.Add(-ownCountLag)
		if balanced {
			countedTo = w.Traffic.Through
		}
		countedTo = record.Latest(w.servingTo, record.Earliest(countedTo, w.bookedTo))
		if open = min(w.serving, w.TimeIn(record.Serving, countedTo, w.bookedTo)); open < w.serving {
			failing = min(w.serving-open, w.FailingTime(w.servingTo, countedTo, now))
		}
		w.servingTo = countedTo
	} else {
		w.servingTo = w.bookedTo
	}
	w.tally.addTime(record.Outage, failing)
	w.tally.addTime(record.Serving, w.serving-open-failing)
	w.serving = open
}

// CountsRequests reports whether an instance's own counters are worth reading now:
// while it drains, while a deploy is watched, and for as long after that as most requests fail.
func (f *Fleet) CountsRequests(now time.Time, id evidence.InstanceID) bool {
	w := f.workloads[id.WorkloadID]
	if w == nil {
		return false
	}
	if d := w.Deploy(); d != nil && d.Watch().Covers(now) {
		return true
	}
	i := w.find(id)
	return i != nil && (i.spell.State == evidence.Draining || i.Traffic.Current(now) && i.Traffic.Counts.Since(now.Add(-record.ScrapeWait)).Sum().Share() > 0.5)
}
