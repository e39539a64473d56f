package applog_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/applog"
	"github.com/availexporter/availexporter/internal/health"
	"github.com/availexporter/availexporter/internal/lifecycle"
)

const (
	header     = "2026-01-31T09:30:00.250+01:00  INFO 7 --- [orders] [           main] "
	commencing = "Commencing graceful shutdown. Waiting for active requests to complete"
	drainLine  = header + "o.s.b.w.e.tomcat.GracefulShutdown        : " + commencing
)

func facts(line string) (found []lifecycle.Fact) {
	for _, evidence := range applog.ParseLine(line) {
		found = append(found, evidence.Fact)
	}
	return found
}

func TestEveryCapturedLayoutTellsTheSameStory(t *testing.T) {
	changed := func(state lifecycle.Availability, reason string) lifecycle.Fact {
		return lifecycle.AvailabilityChanged{State: state, Reason: reason}
	}
	story := []lifecycle.Fact{
		changed("CORRECT", ""), changed("ACCEPTING_TRAFFIC", ""), changed("BROKEN", "IllegalStateException"), changed("CORRECT", "Control"),
		changed("REFUSING_TRAFFIC", ""), lifecycle.StopAnnounced{}, lifecycle.DrainEnded{Aborted: true, Budget: 2 * time.Second},
		// The management server's own drain.
		changed("REFUSING_TRAFFIC", ""), lifecycle.StopAnnounced{}, lifecycle.DrainEnded{},
	}
	logs, err := filepath.Glob("../../testdata/spring/*.log")
	require.NoError(t, err)
	require.Len(t, logs, 10)
	for _, path := range logs {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			var told []lifecycle.Fact
			var slow []string
			var times []time.Time
			for line := range strings.Lines(string(text)) {
				for _, evidence := range applog.ParseLine(line) {
					assert.Equal(t, lifecycle.FromLog, evidence.Source)
					times = append(times, evidence.Time)
					if read, ok := evidence.Fact.(lifecycle.IndicatorRead); ok {
						slow = append(slow, read.Indicator.Name)
						assert.GreaterOrEqual(t, read.Indicator.Duration, 1200*time.Millisecond)
					} else {
						told = append(told, evidence.Fact)
					}
				}
			}
			if strings.Contains(string(text), "shutdown aborted") {
				assert.Equal(t, append(slices.Clone(story), lifecycle.DrainEnded{Aborted: true}), told)
			} else {
				assert.Equal(t, story, told)
			}
			if !strings.Contains(path, "webflux") {
				assert.Equal(t, []string{"db"}, slow)
			}
			assert.Greater(t, times[0].Year(), 2025)
			assert.GreaterOrEqual(t, times[len(times)-1].Sub(times[0]), 3*time.Second)
		})
	}
}

func TestLinesOfOtherVersionsAndPatterns(t *testing.T) {
	for line, want := range map[string]lifecycle.Fact{
		"Jan 31 09:30:00 host java[7]: " + drainLine: lifecycle.StopAnnounced{},
		"\ufeff" + drainLine + "\r\n":                lifecycle.StopAnnounced{},
		"2026-01-31 09:30:00.250  INFO 7 --- [extShutdownHook] o.s.b.web.embedded.jetty.JettyWebServer  : Graceful shutdown aborted with 2 request(s) still active": lifecycle.DrainEnded{Aborted: true},
		"09:30:00.250 [hook] INFO  o.s.b.w.e.undertow.UndertowWebServer - Graceful shutdown complete":                                                               lifecycle.DrainEnded{},
		header + "[     ] o.s.b.w.e.netty.GracefulShutdown : Graceful shutdown complete":                                                                            lifecycle.DrainEnded{},
		header + "o.s.c.support.DefaultLifecycleProcessor  : Failed to shut down 2 beans with phase value 2147483647 within timeout of 30000ms: [a, b]":             lifecycle.DrainEnded{Aborted: true, Budget: 30 * time.Second},
		`{"log.logger":"org.springframework.boot.web.embedded.tomcat.GracefulShutdown","message":"Graceful shutdown complete"}`:                                     lifecycle.DrainEnded{},
		`{"type":"shutdown_started","budget":"30s"}`: lifecycle.StopAnnounced{Budget: 30 * time.Second},
	} {
		assert.Equal(t, []lifecycle.Fact{want}, facts(line), line)
	}
}

func TestATimeCountsOnlyWithItsZone(t *testing.T) {
	assert.Equal(t, time.Date(2026, 1, 31, 8, 30, 0, 250e6, time.UTC), applog.ParseLine(drainLine)[0].Time.UTC())
	assert.Zero(t, applog.ParseLine(strings.Replace(drainLine, "+01:00", "", 1))[0].Time)
}

func TestAnEventLineCannotSpeakForAnotherInstance(t *testing.T) {
	evidence := applog.ParseLine(`{"type":"shutdown_started","workload":"other","target":"b:80"}`)
	require.Len(t, evidence, 1)
	assert.Zero(t, evidence[0].About)
	assert.Empty(t, applog.ParseLine(`{"type":"workload_retired","workload":"shutdown"}`))
}

func TestTextThatIsMerelyLoggedSaysNothing(t *testing.T) {
	for _, line := range []string{
		commencing,
		header + "c.example.Search : " + commencing,
		header + "c.example.Search : " + drainLine,
		header + "c.example.Search : query for GracefulShutdown - " + commencing,
		header + "[user=GracefulShutdown : " + commencing + "] c.example.Search : found nothing",
		header + `c.example.Search : {"type":"shutdown_started"}`,
		"java.lang.IllegalArgumentException: " + drainLine,
		"\t" + drainLine,
		`127.0.0.1 - - [31/Jan/2026:09:30:00 +0100] "GET / HTTP/1.1" 200 GracefulShutdown : ` + commencing,
		`{"logger_name":"c.example.Search","message":"` + drainLine + `"}`,
		`{"logger_name":"c.example.Search","message":"{\"type\":\"shutdown_started\"}"}`,
		`{"logger_name":"c.example.Search","message":"hello","type":"shutdown_started"}`,
		`{"logger_name":"c.example.Search","message":"hello","LOGGER_NAME":"GracefulShutdown","Message":"` + commencing + `"}`,
	} {
		assert.Empty(t, facts(line), line)
	}
}

func TestOnlyAClassNameIsKeptOfACause(t *testing.T) {
	for cause, want := range map[string]string{
		"com.example.Warmer":                       "Warmer",
		"com.example.Warmer$$SpringCGLIB$$0":       "Warmer",
		"com.example.Cache$Lost: password=hunter2": "Lost",
		"java.io.IOException: com.example.Secret":  "IOException",
		"Hunter2": "",
		"login as com.example.Admin with Hunter2 ": "",
	} {
		line := header + "o.s.b.a.ApplicationAvailabilityBean : Application availability state LivenessState changed to BROKEN: " + cause
		assert.Equal(t, []lifecycle.Fact{lifecycle.AvailabilityChanged{State: "BROKEN", Reason: want}}, facts(line), cause)
	}
}

func TestASlowIndicatorsNameIsCleaned(t *testing.T) {
	name := func(logged string) string {
		line := header + "o.s.b.a.health.HealthEndpointSupport : Health contributor com.example.Check (" + logged + ") took 12000ms to respond"
		return facts(line)[0].(lifecycle.IndicatorRead).Indicator.Name
	}
	assert.Equal(t, "db/primary (rw)", name("db/primary (rw)"))
	const url = "jdbc:mysql://root:hunter@db/shop"
	assert.Equal(t, "db/"+health.CleanName(url), name("db/"+url))
	assert.NotContains(t, name(url), "hunter")
}

func FuzzNoMessageOfAnotherLoggerCounts(f *testing.F) {
	f.Add(drainLine)
	f.Add(`{"type":"shutdown_started"}`)
	f.Add("01: shutdown - \x1b[2m")
	f.Fuzz(func(t *testing.T, text string) {
		applog.ParseLine(text)
		assert.Empty(t, applog.ParseLine(header+"c.example.Search : "+text))
	})
}
