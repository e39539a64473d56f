// Package evidence is all that a source can tell the core, and the words that the two share.
package evidence

import (
	"errors"
	"time"
)

// ErrNotWatched is the core's answer to evidence about a workload or target that discovery has not listed.
var ErrNotWatched = errors.New("not watched")

// Evidence is one thing that a source learnt. It may come late, twice or out of order.
type Evidence struct {
	// About has no Target where the fact concerns the whole workload.
	About InstanceID
	// Time is when it happened; zero means on arrival.
	Time   time.Time
	Source Source
	Fact   Fact
}

// Source says where evidence came from.
type Source string

// The sources of evidence.
const (
	FromDiscovery Source = "discovery"
	FromProbe     Source = "probe"
	FromPlatform  Source = "platform"
	FromLog       Source = "log"
	FromEvent     Source = "event"
	FromBalancer  Source = "balancer"
	// FromDeployWindow is no source's word: it marks a stop that only a deploy window announces.
	FromDeployWindow Source = "deploy_window"
)

// Fact is one of the types in this file.
type Fact interface{ fact() }

// Policy holds the settings that the core needs about an instance. Its JSON names are a storage format.
type Policy struct {
	StartBudget time.Duration `json:"start_budget"`
	ForgetAfter time.Duration `json:"forget_after"`
	SettleTime  time.Duration `json:"settle_time"`
	// StaleAfter is the age at which a probe's result says nothing any more.
	StaleAfter time.Duration `json:"stale_after"`
	// PlatformBudget and AppBudget are zero where unknown.
	PlatformBudget time.Duration `json:"platform_budget,omitempty"`
	AppBudget      time.Duration `json:"app_budget,omitempty"`
	MinInstances   int           `json:"min_instances,omitempty"`
	CustomReasons  []string      `json:"custom_reasons,omitempty"`
	// SuccessExitCodes are those, beside 0 and 143, with which the service ends an orderly stop.
	SuccessExitCodes []int `json:"success_exit_codes,omitempty"`
}

// Listed says that discovery lists the instance. Sent again, it updates the instance and keeps its state.
type Listed struct {
	Job    string
	Policy Policy
	// Labels are the job's keep_labels.
	Labels map[string]string
	// StartedAt is the pod's creation time; zero where the platform gives none.
	StartedAt time.Time
	// Joined is set if the instance appeared after discovery's first sync.
	Joined bool
	// Static is set if the configuration itself names the instance, so that it can only leave on purpose.
	Static bool
	// Maintenance is set while the registry holds the instance out of service on purpose.
	Maintenance bool
	Vouches     Vouches
	// Address is the host and port at which it takes traffic, and Version what it runs. Each is empty where unknown.
	Address, Version string
	// Platform is nil where nothing that runs the instance reports on it. For an instance that is not probed, it decides the state.
	Platform *PlatformStatus
	// EventsOnly is set if nothing probes it and no platform reports on it, so that its events say whether it runs.
	EventsOnly bool
	// PortOnly is set if its probes show no more than that a port is open.
	PortOnly bool
	// LogFile is the path of the log that is followed, if any.
	LogFile string
	// Gaps are what the source cannot see; Findings are faults in the pod's spec.
	Gaps, Findings []Note
}

// Vouches says what an instance's source always tells, so that its silence means something and no other word counts.
type Vouches struct {
	// Stops is set if it announces every stop that somebody asked for.
	Stops bool `json:"stops,omitempty"`
	// Exits is set if it reports every end and restart of the process.
	Exits bool `json:"exits,omitempty"`
	// Existence is set if it lists the instance for exactly as long as that exists, dead or alive.
	Existence bool `json:"existence,omitempty"`
}

// VouchesForAll is what a platform that runs the instance can say.
var VouchesForAll = Vouches{Stops: true, Exits: true, Existence: true}

// PlatformStatus is what the platform that runs an instance says of it, as Kubernetes does of a pod.
type PlatformStatus struct {
	// Ready is set while the platform lets it have traffic, and WasReady if it has done so before.
	Ready, WasReady bool
	// Tolerance is how long the platform's own readiness probe takes to notice a fault; zero without such a probe.
	Tolerance time.Duration
	// PreStop is the time from a stop's announcement to its signal: zero without a hook, negative where it cannot be known.
	PreStop time.Duration
	// StartupProbe is how long the platform lets the process start. Only with one, RunningSince is when that last started.
	StartupProbe time.Duration
	RunningSince time.Time
	// Standby is set for an instance that is kept out of the active set, as in a blue-green rollout.
	Standby bool
	// Updating is set while its process is being replaced in place.
	Updating bool
	// Waiting is the platform's reason why it cannot run the process, such as ImagePullBackOff. The usual steps of a start are none.
	Waiting string
}

// Note is a remark for people, with the setting that would mend its cause.
type Note struct {
	Code string `json:"code,omitempty"`
	Text string `json:"text"`
	Fix  string `json:"fix,omitempty"`
}

// Unlisted says that discovery lists the instance no more.
type Unlisted struct {
	// Disowned is set if it left because we were told not to watch it, as by a reload or an annotation.
	Disowned bool
}

// Answer is what came of a probe.
type Answer uint8

// The answers to a probe.
const (
	// Yes and No are what the service said.
	Yes Answer = iota + 1
	No
	// Silent is no answer: refused, reset, timed out, or not resolved.
	Silent
	// Unreadable is an answer that says nothing of health, such as a 401 or a login page.
	Unreadable
	// Blind is a failure of our own, such as a lack of descriptors or a stall.
	Blind
)

// Probed is the result of one probe.
type Probed struct {
	Probe  Probe
	Answer Answer
	// Failure is the reason for a Silent or Unreadable answer.
	Failure Reason
	// Status is the HTTP status of an answer other than Yes. It is zero where a health document says it all.
	Status   int
	Duration time.Duration
	// StandsIn marks a health probe that also gives readiness, for want of a readiness endpoint.
	StandsIn bool
	// Hung marks a timeout while the server answered another request: a check hangs, and the instance is there.
	Hung bool
	// ShuttingDown is set if the document itself announces a stop.
	ShuttingDown bool
	// Reconnected marks an answer for readiness from a server that has just closed its port, or cut a busy connection, and now takes new ones.
	Reconnected bool
	// Restart is set if the service's metrics have come to name a later start of its process.
	Restart Restart
	// Versions are the document's fields that may name the build. Never show them: they are not cleaned.
	Versions []string
	// Indicators replace all known ones after a health probe that was answered; from other probes they add to them.
	Indicators []Indicator
}

// Indicator is one leaf of a health document. Its name is already cleaned.
type Indicator struct {
	Name   string          `json:"name"`
	Status IndicatorStatus `json:"status"`
	// Duration is the check's own time, or how long we waited for it in vain, where Timed is set.
	Duration time.Duration `json:"duration_ns,omitempty"`
	Timed    bool          `json:"-"`
}

// IndicatorRead is news of one indicator, from its own URL or a log line.
type IndicatorRead struct {
	// Indicator has an empty Status where only its time was learnt.
	Indicator Indicator
	TimedOut  bool
}

// Surveyed tells people which endpoints are in use and what they cannot show. It replaces the last one.
type Surveyed struct {
	Format string `json:"format,omitempty"`
	// Address is the scheme, host and port at which readiness is asked for, whether or not anything answers there.
	Address string `json:"address,omitempty"`
	// Endpoints hold no credentials or queries.
	Endpoints map[Probe]string `json:"endpoints,omitempty"`
	Gaps      []Note           `json:"gaps,omitempty"`
	// Spring is set if it serves Spring Boot's Actuator.
	Spring bool `json:"-"`
	// Starter is set if the service runs our Spring Boot starter.
	Starter bool `json:"starter,omitempty"`
}

// StopAnnounced says that the instance was asked to stop. From a log, it is the start of the application's own drain.
// The platform may send it again with a better reason or a shorter budget.
type StopAnnounced struct {
	// Reason is empty where the source does not know it.
	Reason Reason
	// Budget is the time from the announcement to SIGKILL; zero where unknown.
	Budget time.Duration
	// Signal is the number of the signal that asks the process to stop; zero where unknown. An exit by it is orderly.
	Signal int
	// Unplanned is set for an eviction that the node decided on, and that nobody asked for.
	Unplanned bool
	// InPlace is set if only the container stops, and the pod stays.
	InPlace bool
	// StaysReady is set if the application may answer its probes as usual until it exits.
	StaysReady bool
}

// Booted says that the log shows a process starting. A stop that the probes have not borne out by then was a reload.
type Booted struct{}

// PhaseEntered says that a shutdown reached a phase.
type PhaseEntered struct {
	// Phase is empty where only HeldBy is news.
	Phase Phase
	// HeldBy names what is still stopping, such as a bean. It is already cleaned, and empty where unknown.
	HeldBy string
}

// InFlight counts the requests that a draining instance still serves.
type InFlight struct{ Requests int }

// DrainEnded says that the application finished or gave up its drain. The process may still run.
type DrainEnded struct {
	Aborted bool
	// Budget is the application's own timeout, where it names it.
	Budget time.Duration
	// HeldBy names what was still stopping.
	HeldBy string
}

// WorkAbandoned says that the application gave up waiting for a part of itself, and went on stopping.
type WorkAbandoned struct {
	HeldBy string
	// Budget is how long it waited, where it says so.
	Budget time.Duration
}

// AppBudgetSet says that the application will give up on its drain after Budget, counted from this evidence.
type AppBudgetSet struct{ Budget time.Duration }

// LogFollowed says whether the instance's log can be read. A platform sends it when it is asked for the log.
type LogFollowed struct {
	// Fault is empty if it can.
	Fault LogFault
}

// Exited says that the process ended for certain. Without an announced stop it is a restart.
type Exited struct {
	// Code is nil where unknown. A signal is 128 plus its number.
	Code *int
	OOM  bool
	// Outcome is the sender's own verdict, if it gave one.
	Outcome Outcome
	// HeldBy names what was still stopping.
	HeldBy string
}

// Restarted says that the platform restarted the container in a pod that stays. It is sent once a restart.
type Restarted struct{ Reason Reason }

// AvailabilityChanged gives the application's reason for a change. Probes decide the state.
type AvailabilityChanged struct {
	State  Availability
	Reason string
}

// DeployStarted opens a deploy window.
type DeployStarted struct {
	// TTL is zero for the default.
	TTL     time.Duration
	Version string
	// Instances is how many a canary means to replace; zero for all.
	Instances int
	// StartedBy tells one sender's deploy from another's. It may be empty.
	StartedBy string
}

// DeployFinished closes a deploy window.
type DeployFinished struct {
	Version, StartedBy string
	// ExitCode is that of the deploy's command; zero if it succeeded or nothing says.
	ExitCode int
}

// MaintenanceStarted begins planned work on an instance or, with no target, on the whole workload.
type MaintenanceStarted struct {
	// TTL is zero for the default.
	TTL time.Duration
}

// MaintenanceFinished ends it. With no target, it also ends that of each instance.
type MaintenanceFinished struct{}

// Owned is what the pods' owner says of a workload. It is ignored until the workload has had an instance,
// unless Job and Policy are set.
type Owned struct {
	Job       string
	Policy    Policy
	Desired   int
	Deploying bool
	// Failure is the platform's reason why the owner does not get its instances, such as FailedCreate or ProgressDeadlineExceeded.
	Failure string
	// Release is what its template holds.
	Release
	// Recreate is set if a rollout stops every old pod before it starts a new one.
	Recreate  bool
	CreatedAt time.Time
	// Inferred is set if the pods have no known owner, so that their number stands in for its word.
	Inferred bool
}

// Release is what a workload is meant to run. Either part is empty where unknown.
type Release struct {
	// Version is for people: an image, or what an event named.
	Version string `json:"version,omitempty"`
	// Revision changes with anything in the pods' template.
	Revision string `json:"revision,omitempty"`
}

// Retired says that the workload was removed on purpose.
type Retired struct {
	// Job is set if only that job's share of it was removed.
	Job string
}

// Watching says whether a job's watch of the platform works. About holds only the namespace; none means all.
type Watching struct {
	Job  string
	Lost bool
	// ListOnly is set where only the list of targets is lost, and probes still tell all about those that we know.
	ListOnly bool
}

func (Listed) fact()              {}
func (Unlisted) fact()            {}
func (Probed) fact()              {}
func (IndicatorRead) fact()       {}
func (Surveyed) fact()            {}
func (StopAnnounced) fact()       {}
func (Booted) fact()              {}
func (PhaseEntered) fact()        {}
func (InFlight) fact()            {}
func (DrainEnded) fact()          {}
func (WorkAbandoned) fact()       {}
func (AppBudgetSet) fact()        {}
func (LogFollowed) fact()         {}
func (MaintenanceStarted) fact()  {}
func (MaintenanceFinished) fact() {}
func (Exited) fact()              {}
func (Restarted) fact()           {}
func (AvailabilityChanged) fact() {}
func (DeployStarted) fact()       {}
func (DeployFinished) fact()      {}
func (Owned) fact()               {}
func (Retired) fact()             {}
func (Watching) fact()            {}
