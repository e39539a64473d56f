// Package applog turns an application's log into evidence.
package applog

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/availexporter/availexporter/internal/events"
	"github.com/availexporter/availexporter/internal/health"
	"github.com/availexporter/availexporter/internal/lifecycle"
)

// message is a line of Spring's that says something. It counts only when whole, and from one of its loggers.
type message struct {
	loggers []string
	pattern *regexp.Regexp
	fact    func(match []string) lifecycle.Fact
}

var webServers = []string{"GracefulShutdown", "JettyWebServer", "UndertowWebServer"}

var messages = []message{
	{
		webServers, whole(`Commencing graceful shutdown\. Waiting for active requests to complete`),
		func([]string) lifecycle.Fact { return lifecycle.StopAnnounced{} },
	},
	{
		webServers, whole(`Graceful shutdown complete`),
		func([]string) lifecycle.Fact { return lifecycle.DrainEnded{} },
	},
	{
		webServers, whole(`Graceful shutdown aborted with (?:one or more requests|\d+ request\(s\)) still active`),
		func([]string) lifecycle.Fact { return lifecycle.DrainEnded{Aborted: true} },
	},
	{
		[]string{"DefaultLifecycleProcessor"},
		whole(`(?:Shutdown phase -?\d+ ends with \d+ beans? still running after|Failed to shut down \d+ beans? with phase value -?\d+ within) timeout of (\d{1,9})ms: \[[^\]]*\]`),
		func(m []string) lifecycle.Fact { return lifecycle.DrainEnded{Aborted: true, Budget: millis(m[1])} },
	},
	{
		[]string{"ApplicationAvailabilityBean"},
		whole(`Application availability state \w+ changed(?: from \w+)? to (ACCEPTING_TRAFFIC|REFUSING_TRAFFIC|CORRECT|BROKEN)(?:: ((?s).*))?`),
		func(m []string) lifecycle.Fact {
			return lifecycle.AvailabilityChanged{State: lifecycle.Availability(m[1]), Reason: causeClass(m[2])}
		},
	},
	{
		[]string{"HealthEndpointSupport"}, whole(`Health contributor \S+ \((.{1,1000})\) took (\d{1,9})ms to respond`),
		func(m []string) lifecycle.Fact {
			return lifecycle.IndicatorRead{Indicator: lifecycle.Indicator{Name: indicatorName(m[1]), Duration: millis(m[2]), Timed: true}}
		},
	},
}

// clues spare nearly every line of a busy log from being parsed. Each line that counts holds one.
var clues = []string{"hutdown", "shut down", "availability", "Health contributor"}

// ParseLine returns the evidence in one line of an instance's log. About is left for the caller to fill.
func ParseLine(line string) []lifecycle.Evidence {
	if !slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(line, clue) }) {
		return nil
	}
	line = strings.TrimPrefix(strings.TrimRight(line, " \t\r\n"), "\ufeff")
	if !strings.HasPrefix(line, "{") {
		return plainRecord(line).evidence()
	}
	if r, isRecord := structuredRecord(line); isRecord {
		return r.evidence()
	}
	return eventEvidence(line)
}

func (r record) evidence() []lifecycle.Evidence {
	class := r.logger[strings.LastIndex(r.logger, ".")+1:]
	for _, m := range messages {
		if match := m.pattern.FindStringSubmatch(r.message); match != nil && slices.Contains(m.loggers, class) {
			return []lifecycle.Evidence{{Time: r.time, Source: lifecycle.FromLog, Fact: m.fact(match)}}
		}
	}
	return nil
}

// eventEvidence takes no event about a whole workload: a log speaks for its own instance only.
func eventEvidence(line string) []lifecycle.Evidence {
	event, err := events.Decode([]byte(line))
	if err != nil || !event.Type.AboutInstance() {
		return nil
	}
	evidence := event.Evidence()
	for i := range evidence {
		evidence[i].About = lifecycle.InstanceID{}
	}
	return evidence
}

var javaClass = regexp.MustCompile(`^(?:[a-z_]\w*\.)+(?:\w+\$)*([A-Z]\w{0,63})(?:$|: |\$)`)

// causeClass keeps the simple name of the publisher's or the exception's class. An exception's text may hold secrets.
func causeClass(cause string) string {
	if match := javaClass.FindStringSubmatch(cause); match != nil {
		return match[1]
	}
	return ""
}

// indicatorName gives the name that probing gives. The slashes of a URL part no levels: its secrets are only found whole.
func indicatorName(path string) (name string) {
	for {
		level, rest, nested := strings.Cut(path, "/")
		if !nested || strings.ContainsAny(level, ":=") {
			return health.Nest(name, health.CleanName(path))
		}
		name, path = health.Nest(name, health.CleanName(level)), rest
	}
}

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`^` + pattern + `$`) }

func millis(digits string) time.Duration {
	d, _ := time.ParseDuration(digits + "ms")
	return d
}
