package probe

import (
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
)

const (
	// startJitter is how far two readings of one process's start can differ, as libraries work it out from the time of boot.
	startJitter = 2 * time.Second
	// clockSkew is how far a service's clock may lag ours.
	clockSkew = 5 * time.Second
)

// hasRestarted reports whether a page of metrics is another process's than the last. The next probe says so, and the count begins again.
// A Go server can restart between two probes, however quick they are.
func (w *watch) hasRestarted(page []byte) bool {
	c, now, started := &w.count, time.Now(), processStart(page)
	latest, seenAt := c.started, c.startSeenAt
	if c.startSeenAt = now; started.After(latest) {
		c.started = started
	}
	// One that was there at the last read is another behind the same port.
	if latest.IsZero() || started.Sub(latest) <= startJitter || seenAt.Sub(started) > clockSkew {
		return false
	}
	if c.lastAt.After(seenAt) {
		seenAt = c.lastAt
	}
	if !started.After(seenAt) || started.After(now) {
		started = seenAt.Add(time.Nanosecond)
	}
	*c = countState{busy: c.busy, restart: evidence.Restart{After: seenAt, At: started}}
	w.readinessTask.kick()
	return true
}

// processStart is zero if the page does not tell. Python's servers replace their workers unasked, so there it would tell nothing.
func processStart(page []byte) time.Time {
	samples := samplesOf(page, "process_start_time_seconds")
	if len(samples) != 1 || !plausible(1000*float64(samples[0].Value)) || len(samplesOf(page, "python_info")) > 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(1000 * samples[0].Value))
}
