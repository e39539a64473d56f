package lifecycle

import (
	"fmt"
	"strings"
	"time"
)

// failures says in plain words what a probe met.
var failures = map[Reason]string{
	ReasonConnectionRefused: "its port is closed",
	ReasonConnectionReset:   "it cuts the connection without answering",
	ReasonNoRoute:           "there is no route to its host",
	ReasonTimeout:           "it does not answer in time",
	ReasonDNS:               "its name does not resolve",
	ReasonTLS:               "the TLS handshake fails",
	ReasonUnauthorized:      "it asks for credentials, or refuses ours",
	ReasonNotFound:          "no health endpoint was found",
	ReasonBadResponse:       "its answer is not a health document",
	ReasonExited:            "its process has exited",
	ReasonTrafficPortDown:   "health answers, but the traffic port does not",
	ReasonNoData:            "no recent probe result",
	ReasonBlind:             "the exporter cannot see it, through a fault on the exporter's side",
	ReasonPlatformNotReady:  "Kubernetes holds the pod not Ready",
}

var announcers = map[Source]string{
	FromPlatform: "Kubernetes is ending the pod",
	FromEvent:    "an event announced the stop",
	FromLog:      "its log announced the stop",
	FromProbe:    "its health document announced the stop",
	fromWindow:   "first loss of readiness in a deploy window",
}

func (i *instance) describeState() string {
	switch {
	case i.State == Draining:
		stop := i.announcedStop()
		if stop.Grace > 0 {
			return announcers[stop.By] + "; budget " + roughly(stop.Grace)
		}
		return announcers[stop.By]
	case i.State == Starting && i.Reason == ReasonRestarted:
		return "a new process is starting"
	case i.State == Starting:
		return "new, and not ready yet"
	case i.State == Ready && i.IsPod && (i.probes.said != Yes || i.probes.misses > 0):
		return "Kubernetes holds the pod Ready"
	case i.State == Ready && len(i.history) > 1:
		before := i.history[len(i.history)-2]
		lasted := roughly(i.Since.Sub(before.Since))
		switch before.State {
		case Starting:
			return "readiness says yes; the start took " + lasted
		case Broken:
			return "liveness no longer says no; it was broken for " + lasted
		}
		return fmt.Sprintf("readiness says yes again; it was %s for %s", before.State, lasted)
	case i.State == Ready:
		return "readiness says yes"
	case i.Reason == ReasonStartTimeout:
		return "still not ready after its start budget of " + roughly(i.policy().StartBudget)
	case i.State == Unreachable && i.stopping():
		return "not back " + roughly(i.policy().StartBudget) + " after it stopped"
	case failures[i.Reason] != "":
		return failures[i.Reason]
	}
	words, state := "readiness says no", RefusingTraffic
	if i.State == Broken {
		words, state = "liveness says no", LivenessBroken
	}
	if names := i.culprits(state); i.Reason == ReasonIndicatorDown && len(names) == 1 {
		return words + ", and " + names[0] + " is down"
	} else if i.Reason == ReasonIndicatorDown {
		return words + ", and these are down: " + strings.Join(names, ", ")
	}
	if _, claimed := i.claims[state]; claimed {
		return words + "; the application declared " + string(state)
	}
	return words
}

func describeShutdown(e *ending) string {
	words := map[Outcome]string{
		OutcomeKilled:  "killed",
		OutcomeLate:    "ended late",
		OutcomeAborted: "gave up on work in flight and ended its drain",
		OutcomeFailed:  "failed",
		OutcomeClean:   "finished its requests and ended",
		OutcomeExited:  "exited",
		OutcomeUnknown: "nothing showed how it ended",
	}[e.CountedAs]
	if e.OOM {
		words = "ran out of memory"
	}
	if duration, known := e.duration(); known {
		began := "the stop began"
		if e.By == FromPlatform {
			began = "deletion"
		}
		if e.CountedAs == OutcomeLate || e.CountedAs == OutcomeUnknown {
			words += ","
		}
		words += " " + roughly(duration) + " after " + began
	}
	if e.ExitCode != nil {
		words += fmt.Sprintf(", exit %d", *e.ExitCode)
	}
	if e.InFlight != nil && *e.InFlight > 0 && e.CountedAs.Overrun() {
		words += fmt.Sprintf(", %d in flight when last seen", *e.InFlight)
	}
	if e.Grace > 0 {
		words += "; budget " + roughly(e.Grace)
	}
	if e.AppBudget > 0 {
		words += "; app budget " + roughly(e.AppBudget)
	}
	if e.CountedAs == OutcomeExited {
		words += "; nothing showed whether its requests finished"
	}
	return words
}

func describeRestart(e *ending) string {
	switch {
	case e.OOM:
		return "ran out of memory, with no stop announced"
	case e.ExitCode != nil:
		return fmt.Sprintf("exit %d, with no stop announced", *e.ExitCode)
	case e.exited():
		return "exited, with no stop announced"
	case !e.HeardAt.IsZero():
		return "logged a shutdown without having been ready"
	}
	return "its port closed and came back not ready, with no stop announced"
}

func describePlatformRestart(reason Reason) string {
	switch reason {
	case ReasonOOM:
		return "the container ran out of memory"
	case ReasonLiveness:
		return "the container was stopped while its liveness or startup probe failed"
	case ReasonCrash:
		return "the container exited with an error"
	}
	return "the container ended, and the pod does not show why"
}

func describeRollout(owner Owned) string {
	if owner.Deploying {
		return "rollout started"
	}
	return "rollout finished"
}

func describeWindow(d window) string {
	words := "deploy"
	if d.Version != "" {
		words += " of " + d.Version
	}
	return words + " started; its window lasts " + roughly(d.Until.Sub(d.From)) + " at most"
}

// roughly writes a duration as people say it.
func roughly(d time.Duration) string {
	switch {
	case d < 10*time.Second:
		return fmt.Sprintf("%g s", d.Round(100*time.Millisecond).Seconds())
	case d < 3*time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	}
	return fmt.Sprintf("%.0f min", d.Minutes())
}
