// Package deploys says how each deploy went, from the runs and spells between its start and its end.
// It does no I/O and reads no clock.
package deploys

import (
	"cmp"
	"net/url"
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

// WatchTime is how long after its end a deploy still answers for its new instances.
const WatchTime = record.WatchTime

// Deploy is what we saw of one deploy. Its JSON names are both the API and a storage format: add to them, never change them.
type Deploy struct {
	ID string `json:"id"`
	evidence.WorkloadID
	// Target is set if all the rest is about that instance alone.
	Target string `json:"target,omitempty"`
	// From and To are the versions, where known.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// StartedBy is what its event said.
	StartedBy string    `json:"started_by,omitempty"`
	Start     time.Time `json:"start"`
	// End is zero while it is under way.
	End time.Time `json:"end,omitzero"`
	// WatchedSeconds is how long we have followed it since its end.
	WatchedSeconds float64 `json:"watched_seconds"`
	// ConfirmedUntil is the time up to which every fault of a new instance is among the findings. It is zero if no evidence is due.
	ConfirmedUntil time.Time `json:"confirmed_until,omitzero"`
	Phase          Phase     `json:"phase"`
	Result         Result    `json:"result"`
	Findings       []Finding `json:"findings"`

	// Stopped counts the old instances, Started the new ones, and BecameReady those of them that did.
	Stopped     int `json:"stopped"`
	Started     int `json:"started"`
	BecameReady int `json:"became_ready"`
	// StopsSeen counts the old instances of which we know how they ended.
	StopsSeen int `json:"stops_seen"`
	// AlreadyCurrent counts the instances that needed no restart, and PresumedCurrent those that a rollback is taken not to have needed.
	AlreadyCurrent  int `json:"already_current,omitempty"`
	PresumedCurrent int `json:"presumed_current,omitempty"`
	// BeyondCanary counts the instances that it was not meant to reach.
	BeyondCanary int `json:"beyond_canary,omitempty"`
	// OldBuildRuns is set if every instance serves, and names another version than the deploy's.
	OldBuildRuns bool `json:"old_build_runs,omitempty"`
	// HealthNames is what a new instance's health gives in place of the version, where that may be a constant.
	HealthNames string `json:"health_names,omitempty"`
	// HealthChanged is set if an instance's health came to name the version, which proves that it is no constant.
	HealthChanged bool `json:"health_changed,omitempty"`
	// CounterResetOn names a new instance whose count of requests began again, with no other sign of a restart.
	CounterResetOn string `json:"counter_reset_on,omitempty"`
	// LowestReady and OutageSeconds are nil if we could never count. Desired is how many were wanted then.
	LowestReady   *int     `json:"lowest_ready,omitempty"`
	Desired       int      `json:"desired,omitempty"`
	OutageSeconds *float64 `json:"outage_seconds,omitempty"`
	// UnseenSeconds is the time in which we could not tell whether the workload served.
	UnseenSeconds float64 `json:"unseen_seconds,omitempty"`
	// AbandonedRequests is a lower bound, and left out unless we know of any.
	AbandonedRequests int `json:"abandoned_requests,omitempty"`
	// Requests is nil where none were observed. RequestsUnseen says why a balancer's count is missing or incomplete, where one is read.
	Requests       *RequestCounts `json:"requests,omitempty"`
	RequestsUnseen string         `json:"requests_unseen,omitempty"`
	// CountedTo is how far a balancer's count reaches. It is zero unless more counts are coming.
	CountedTo time.Time `json:"counted_to,omitzero"`
	// Sampling is set while more of the old version's requests would tell its present from a past incident, so that its stop had better wait.
	Sampling bool `json:"sampling,omitempty"`
	// Drops and Restarts are those of the new instances.
	Drops    int `json:"drops"`
	Restarts int `json:"restarts"`
	// Old and New hold at most listedInstances each: those with a finding first, then the slowest.
	Old []Instance `json:"old_instances"`
	New []Instance `json:"new_instances"`

	Timeline Timeline `json:"timeline,omitzero"`

	// turns has one for each new instance, until the deploy is final.
	turns []turn
	// atBalancer is what no turn can show, as a balancer counts for all instances together.
	atBalancer balancerFindings
}

// Phase says how far our judgement of a deploy has come.
type Phase string

// The phases, in their order.
const (
	UnderWay Phase = "under_way"
	// Settling has ended, but a stop or a start has not, or evidence may still be on its way.
	Settling Phase = "settling"
	// Watching has a result, which a new instance may yet make worse.
	Watching Phase = "watching"
	Final    Phase = "final"
)

// Settled reports whether all that the deploy itself did is known.
func (p Phase) Settled() bool { return p == Watching || p == Final }

// Result says how a deploy went.
type Result string

// The results. A deploy is Pending until it has settled, unless something has gone wrong already.
const (
	Failed   Result = "failed"
	Troubled Result = "troubled"
	Unknown  Result = "unknown"
	Clean    Result = "clean"
	Pending  Result = "pending"
)

// Results lists those that a deploy can end with. Where several apply, the first wins.
var Results = [...]Result{Failed, Troubled, Unknown, Clean}

// Instance is one process that a deploy stopped or started. A machine that is restarted gives an old one and a new one.
type Instance struct {
	Target string `json:"target"`
	// Stop is nil unless it was asked to stop during the deploy.
	Stop *Stop `json:"stop,omitempty"`
	// The rest is set for a new instance. StartSeconds is nil unless we followed its start to readiness.
	BecameReady  bool     `json:"became_ready,omitempty"`
	StartSeconds *float64 `json:"start_seconds,omitempty"`
	Drops        int      `json:"drops,omitempty"`
	Restarts     int      `json:"restarts,omitempty"`
	// Down is set if it became ready, and was down when last watched.
	Down bool `json:"down,omitempty"`
}

// Stop is an announced stop. All but its Time is left out until it has ended, and where unknown.
type Stop struct {
	Time              time.Time        `json:"time"`
	Outcome           evidence.Outcome `json:"outcome,omitempty"`
	Seconds           *float64         `json:"seconds,omitempty"`
	BudgetSeconds     float64          `json:"budget_seconds,omitempty"`
	AbandonedRequests int              `json:"abandoned_requests,omitempty"`
	Evidence          string           `json:"evidence,omitempty"`
}

// seen reports whether we know how it ended.
func (s *Stop) seen() bool {
	return s != nil && s.Outcome != "" && s.Outcome != evidence.OutcomeUnknown
}

// Finding is one reason why a deploy was not clean.
type Finding struct {
	Kind FindingKind `json:"kind"`
	// Version is empty where neither is at fault: the finding is about the deploy's own work, or our sight.
	Version Version `json:"version,omitempty"`
	// Times is how many instances had it. Text tells of the first.
	Times int    `json:"times"`
	Text  string `json:"text"`
}

// Version says whose fault a finding is. A rollback does not mend the old version's.
type Version string

// The two sides of a deploy.
const (
	OldVersion Version = "old"
	NewVersion Version = "new"
)

// FindingKind names a kind of finding.
type FindingKind string

// The kinds of finding.
const (
	NotServing    FindingKind = "not_serving"
	Incomplete    FindingKind = "incomplete"
	WrongVersion  FindingKind = "wrong_version"
	IndicatorDown FindingKind = "indicator_down"
	Outage        FindingKind = "outage"
	Overrun       FindingKind = "overrun"
	FailedStop    FindingKind = "failed_stop"
	Drop          FindingKind = "drop"
	Restart       FindingKind = "restart"
	LateStart     FindingKind = "late_start"
	NotSeen       FindingKind = "not_seen"
)

// Result is the best that a deploy with this finding can be.
func (k FindingKind) Result() Result {
	switch k {
	case NotServing, Outage, Incomplete, WrongVersion:
		return Failed
	case NotSeen:
		return Unknown
	}
	return Troubled
}

// ResultOf is the result of a deploy that has settled with these findings.
func ResultOf(findings []Finding) Result {
	worst := slices.Index(Results[:], Clean)
	for _, f := range findings {
		worst = min(worst, slices.Index(Results[:], f.Kind.Result()))
	}
	return Results[worst]
}

// Answer is the body of GET /api/v1/deploys, less its paging.
type Answer struct {
	Time time.Time `json:"time"`
	// Watched says whether any workload that we watch now has the namespace and name asked for.
	Watched bool `json:"watched"`
	// Blind is set if we cannot look at one of them just now.
	Blind bool `json:"blind,omitempty"`
	// The next three are given where that is exactly one. Rollouts is set if its platform tells of its deploys, so that they need no events.
	Rollouts           bool            `json:"rollouts,omitempty"`
	StartBudgetSeconds float64         `json:"start_budget_seconds,omitempty"`
	Advice             []evidence.Note `json:"advice,omitempty"`
	Deploys            []*Deploy       `json:"deploys"`
	// Exporter is the URL of the status page of the one that answered. Whoever asked fills it in.
	Exporter string `json:"-"`
}

// Path is where the exporter serves its deploys, and Page where it shows them, relative to the status page.
const Path, Page = "/api/v1/deploys", "deploys"

// Link leads from the status page to the deploy's own.
func (d *Deploy) Link() string {
	return Page + "?" + url.Values{"namespace": {d.Namespace}, "workload": {d.Workload}, "id": {d.ID}}.Encode()
}

// Confirmed reports whether the findings hold every fault that a new instance had by some time.
func (d *Deploy) Confirmed(t time.Time) bool {
	return d.ConfirmedUntil.IsZero() || !d.ConfirmedUntil.Before(t)
}

// Length is how long the deploy took or, while it is under way, has taken.
func (d *Deploy) Length(now time.Time) time.Duration { return cmp.Or(d.End, now).Sub(d.Start) }
