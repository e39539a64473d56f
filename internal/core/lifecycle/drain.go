package lifecycle

import (
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

// progressGap is the longest pause between the reports of an application that is taken to be still at work.
const progressGap = 30 * time.Second

// reviewDrain follows a drain by the probes, and ends one of which nothing will report the end.
func (i *instance) reviewDrain(now time.Time) {
	r, p := i.Run(), &i.probes
	e := r.End
	if !e.Announced() || e.Over() {
		return
	}
	if !e.Unready && (p.said == evidence.No || p.rejects() || p.refused() || p.misses >= missesToUnreachable) {
		e.Unready = true
		i.write(r)
	}
	// An answer from before the deadline, as after a stall of our own, says nothing of the time after it.
	deadline := i.drainDeadline(e)
	awaitsProbe := !i.portClosed() && p.heardAt.Before(deadline) && now.Sub(p.heardAt) <= i.policy().StaleAfter
	if !now.Before(deadline) && !awaitsProbe && !i.knownToRemain(e, now) {
		e.OverAt = now
		i.write(r)
	}
}

// knownToRemain reports whether the process is still there, whatever its budgets say.
func (i *instance) knownToRemain(e *record.End, now time.Time) bool {
	budget := e.PlatformBudget()
	switch {
	case budget == nil:
		return false
	case i.Vouches.Exits:
		return i.Presence == record.Listed
	}
	inAPhase := e.Drain.Phase() != "" && e.LastSign.After(e.Drain.EndedAt)
	stillReports := inAPhase && budget.Deadline.Sub(e.LastSign) < progressGap && now.Sub(e.LastSign) < progressGap
	stillAnswers := e.Timed() && i.group.ReportsExits && !i.portClosed() && i.probes.said == evidence.No
	return stillReports || stillAnswers
}

// drainDeadline is when a drain is taken to be over if nothing says so before.
func (i *instance) drainDeadline(e *record.End) time.Time {
	platform, app := e.PlatformBudget(), e.AppBudget()
	switch {
	case i.Vouches.Existence && i.Presence == record.Departed:
		return i.LeftAt
	case e.Stop.By == evidence.FromProbe && i.probes.refused() && e.Drain.Phase() == "" && !i.Vouches.Exits && !i.group.ReportsExits:
		return i.probes.refusedSince.Add(i.policy().SettleTime) // Only its port told of the stop, so nothing more will be heard.
	case platform != nil && e.Timed() && !i.portClosed():
		return platform.Deadline.Add(i.policy().SettleTime) // The kill, and the news of it, take a moment.
	case platform != nil:
		return platform.Deadline
	case app != nil && i.portClosed() && !i.Vouches.Exits:
		return app.Deadline
	}
	return e.Start().Add(i.policy().StartBudget)
}

func (i *instance) portClosed() bool { return i.probes.misses > 0 || i.Presence != record.Listed }

// stoppedAt is the end of the first process since it was last ready.
func (i *instance) stoppedAt() (at time.Time) {
	for _, r := range slices.Backward(i.Runs) {
		if r.End != nil {
			at = record.Earliest(at, r.End.OverAt)
		}
		if r.Served() {
			break
		}
	}
	return at
}
