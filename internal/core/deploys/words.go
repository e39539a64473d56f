package deploys

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/availexporter/availexporter/internal/core/evidence"
)

// The status page and verify say the same of a deploy, in the words below.

// Versions gives "1.4 → 1.5", or as much of that as is known.
func (d *Deploy) Versions() string {
	if d.From == "" || d.From == d.To {
		return d.To
	}
	return d.From + " → " + cmp.Or(d.To, "an unnamed version")
}

// Progress counts what was replaced.
func (d *Deploy) Progress() string {
	words := fmt.Sprintf("%d old stopped, %d of %d new became ready", d.Stopped, d.BecameReady, d.Started)
	if d.Started == 0 {
		words = fmt.Sprintf("%d old stopped, no new instance seen", d.Stopped)
	}
	if d.AlreadyCurrent > 0 {
		words += fmt.Sprintf(", %d already ran this version", d.AlreadyCurrent)
	}
	if d.PresumedCurrent > 0 {
		words += fmt.Sprintf(", %d taken to run this version as the last deploy left them alone", d.PresumedCurrent)
	}
	if d.BeyondCanary > 0 {
		words += fmt.Sprintf(", %d left alone as this is a canary", d.BeyondCanary)
	}
	return words
}

// Cost says what the deploy took from the workload's clients.
func (d *Deploy) Cost() string {
	var parts []string
	switch {
	case d.LowestReady == nil:
	case *d.LowestReady > 0 && (d.UnseenSeconds >= 1 || slices.ContainsFunc(d.Old, func(i Instance) bool { return i.Stop == nil })):
		parts = append(parts, fmt.Sprintf("at least %d of %d ready while observed", *d.LowestReady, d.Desired))
	case *d.LowestReady > 0:
		parts = append(parts, fmt.Sprintf("never fewer than %d of %d ready", *d.LowestReady, d.Desired))
	case d.UnseenSeconds >= 1:
		parts = append(parts, "for a time no instance was known to be ready")
	default:
		parts = append(parts, "for a time no instance was ready")
	}
	switch {
	case d.OutageSeconds == nil:
		parts = append(parts, "outage "+notObserved)
	case d.UnseenSeconds >= 1:
		parts = append(parts, fmt.Sprintf("%s of outage and %s %s", inSeconds(*d.OutageSeconds), inSeconds(d.UnseenSeconds), notObserved))
	case *d.OutageSeconds == 0 && d.LowestReady != nil && *d.LowestReady == 0 && slices.ContainsFunc(d.New, func(i Instance) bool { return i.Down }):
		parts = append(parts, "which has yet to be counted as an outage")
	case *d.OutageSeconds == 0 && d.LowestReady != nil && *d.LowestReady == 0:
		parts = append(parts, "which was planned and so is no outage")
	case *d.OutageSeconds == 0:
		parts = append(parts, "no outage")
	default:
		parts = append(parts, inSeconds(*d.OutageSeconds)+" of outage")
	}
	if d.AbandonedRequests > 0 {
		parts = append(parts, fmt.Sprintf("%d or more requests abandoned", d.AbandonedRequests))
	}
	return strings.Join(parts, ", ")
}

// RollbackHelps reports whether the new version is at fault, and may still run.
func (d *Deploy) RollbackHelps() bool {
	return !d.OldBuildRuns && slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Version == NewVersion })
}

// Rollback says whether one would help. It is empty for a deploy with no fault.
func (d *Deploy) Rollback() string {
	switch all := findings(d.Findings); {
	case d.RollbackHelps() && d.Phase.Settled() && d.Requests != nil && d.Requests.WatchedFailed == 0 && d.Requests.WatchedTotal != nil &&
		!slices.ContainsFunc(all, func(f Finding) bool { return f.Version == NewVersion && f.Kind != RequestsLost }):
		return "A rollback would help only with later starts: the new version lost requests as it started, and has ceased to."
	case d.RollbackHelps() && d.Requests != nil && d.Requests.CauseInDoubt &&
		!slices.ContainsFunc(all, func(f Finding) bool { return f.Version == NewVersion && f.Kind != Errors && f.Kind != RequestsLost }):
		return "A rollback may help, but first rule out a dependency: one that began to fail meanwhile would look the same."
	case d.RollbackHelps():
		return "A rollback would help: the new version is at fault."
	case d.OldBuildRuns && len(all) > 0:
		return "A rollback would not help: no instance runs the new version. Find out why it was not installed, or did not stay."
	case all.has(WrongVersion):
		return "A rollback would not help: another build runs. Find out why the new one was not installed."
	case ResultOf(all) == Failed && d.BecameReady < max(d.Started, d.Stopped) && !d.Phase.Settled():
		return "It is too early to say whether a rollback would help: a new instance has yet to become ready."
	case all.has(Incomplete) && d.Started+d.Stopped == 0:
		return "There is nothing to roll back: no instance was seen to change. Mend the cause, and deploy again."
	case all.has(Incomplete) && !all.has(RequestsLost) && d.Requests != nil && d.Requests.Failed > d.Requests.ExpectedFailed:
		return "Whether a rollback would help is unknown: requests have failed, and the deploy broke off before they could be judged."
	case all.has(Incomplete):
		return "A rollback would only undo the part that was done: the new version has shown no fault. Mend the cause, and deploy again."
	case d.Requests != nil && d.Requests.CauseInDoubt:
		return "Whether a rollback would help is unknown: either the stops or the new version's starts lost the requests."
	case ResultOf(all) == Troubled, all.has(Outage):
		return "A rollback would not help: the new version is not at fault."
	}
	return ""
}

func (f Finding) String() string {
	if f.Times > 1 {
		return fmt.Sprintf("%s (and %d more like it)", f.Text, f.Times-1)
	}
	return f.Text
}

func (s *Stop) String() string {
	if s == nil {
		return "its stop was not seen"
	}
	words := cmp.Or(string(s.Outcome), "no outcome yet")
	if s.Outcome == evidence.OutcomeUnknown {
		words = "outcome " + words
	}
	if s.Seconds != nil {
		words += " after " + inSeconds(*s.Seconds)
		if s.BudgetSeconds > 0 {
			words += " of " + inSeconds(s.BudgetSeconds)
		}
	}
	return words
}

// Start says how a new instance came up, and what became of it.
func (i Instance) Start() string {
	words := "never ready"
	if i.StartSeconds != nil {
		words = "ready after " + inSeconds(*i.StartSeconds)
	} else if i.BecameReady {
		words = "ready"
	}
	if i.Down {
		words = "was " + words + ", now down"
	}
	if i.Drops > 0 {
		words += fmt.Sprint(", drops: ", i.Drops)
	}
	if i.Restarts > 0 {
		words += fmt.Sprint(", restarts: ", i.Restarts)
	}
	if i.Stop != nil {
		words += ", stopped: " + i.Stop.String()
	}
	return words
}

func inSeconds(seconds float64) string {
	if seconds < 10 {
		return strings.TrimSuffix(fmt.Sprintf("%.1f", seconds), ".0") + " s"
	}
	return fmt.Sprintf("%.0f s", seconds)
}
