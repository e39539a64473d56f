package lifecycle_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/journal"
	. "github.com/availexporter/availexporter/internal/core/lifecycle"
	"github.com/availexporter/availexporter/internal/core/record"
)

var (
	slowYes = Probed{Probe: ProbeReadiness, Answer: Yes, Duration: 2 * second}
	// everyLine is all that a log can say of a stop.
	everyLine = []Fact{
		StopAnnounced{}, AppBudgetSet{Budget: minute}, PhaseEntered{Phase: "drain"}, InFlight{Requests: 2},
		WorkAbandoned{HeldBy: "a"}, DrainEnded{Aborted: true}, Exited{Outcome: OutcomeKilled},
	}
)

// logging is a serving instance whose log file is followed. Its budgets are 60 s and 30 s.
func logging(t *testing.T) *member {
	budgeted := policy
	budgeted.PlatformBudget, budgeted.AppBudget = minute, 30*second
	m := newWorld(t).add(named("a"), Listed{Policy: budgeted, LogFile: "a.log"}, yes, live)
	m.wait(minute)
	return m
}

func (m *member) logs(facts ...Fact) {
	for _, fact := range facts {
		m.from(FromLog, fact)
	}
}

func (w *world) shutdownEntry() journal.Entry {
	w.Helper()
	for n := len(w.fleet.Journal()) - 1; n >= 0; n-- {
		if w.fleet.Journal()[n].Kind == journal.Shutdown {
			return w.fleet.Journal()[n]
		}
	}
	w.Fatal("the journal has no shutdown")
	return journal.Entry{}
}

func TestLinesThatTheProbesRefuteChangeNothing(t *testing.T) {
	dbDown := []Probed{no, live, document(IndicatorDown, "db")}
	for name, c := range map[string]struct {
		before, after []Probed
		want          State
	}{
		"ready":                   {[]Probed{yes}, []Probed{yes}, Ready},
		"ready but for one probe": {[]Probed{yes}, []Probed{timeout, yes}, Ready},
		"behind a password":       {[]Probed{denied}, []Probed{denied}, Unknown},
		"down for its database":   {dbDown, dbDown, Refusing},
	} {
		t.Run(name, func(t *testing.T) {
			a := logging(t)
			a.says(10*second, c.before...)
			for range 100 {
				a.logs(everyLine...)
			}
			a.says(10*second, c.after...)
			require.Equal(t, c.want, a.own().State)
			a.says(10*minute, closed)
			a.is(Unreachable, ReasonConnectionRefused)
			a.shutdownsAre()
		})
	}
}

func TestAnOldLineCountsOnlyWhereNoProbeCanRefuteIt(t *testing.T) {
	for name, c := range map[string]struct {
		before func(*member)
		want   []Outcome
	}{
		"in the backlog, after the stop's start": {func(a *member) { a.ago(55*second, FromLog, StopAnnounced{}) }, []Outcome{OutcomeAborted}},
		"in the backlog, alone":                  {func(*member) {}, nil},
		"newly appended":                         {func(a *member) { a.logs(LogFollowed{}); a.wait(second) }, nil},
		"just after a restart":                   {func(a *member) { a.logs(LogFollowed{}); a.says(minute, closed); a.says(second, yes) }, []Outcome{OutcomeAborted}},
		"a while after the last outage":          {func(a *member) { a.logs(LogFollowed{}); a.says(minute, closed); a.says(10*second, yes) }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			a := newWorld(t).add(named("a"), Listed{LogFile: "a.log"}, yes)
			c.before(a)
			a.ago(50*second, FromLog, DrainEnded{Aborted: true})
			a.wait(10 * minute)
			a.shutdownsAre(c.want...)
		})
	}
}

func TestAQuotedStopDuringOurRestartLeavesAReadyInstanceAlone(t *testing.T) {
	for _, quoted := range [][]Fact{{StopAnnounced{Budget: 24 * time.Hour}}, {Exited{Outcome: OutcomeKilled}}, everyLine} {
		a := logging(t)
		a.restart(true)
		for _, fact := range quoted {
			a.ago(3*second, FromLog, fact)
		}
		a.logs(LogFollowed{})
		for range 20 {
			a.wait(second)
			require.Equal(t, Ready, a.own().State)
		}
		require.Equal(t, 19*second, a.status().Time[slices.Index(record.Statuses[:], record.Serving)])
	}
}

func TestNoLineRaisesABudget(t *testing.T) {
	const day = 24 * time.Hour
	lines := []Fact{StopAnnounced{Budget: day}, AppBudgetSet{Budget: day}, WorkAbandoned{Budget: day}}
	a := logging(t)
	a.logs(lines...)
	a.says(second, closed)
	require.Equal(t, []time.Duration{minute, 30 * second}, []time.Duration{a.own().Drain.Platform.Length, a.own().Drain.App.Length})

	b := newWorld(t).serving("b")
	b.logs(lines...)
	b.says(2*policy.StartBudget+2*second, closed)
	b.is(Unreachable, ReasonConnectionRefused)

	c := logging(t)
	c.logs(StopAnnounced{Budget: 40 * second}, AppBudgetSet{Budget: 20 * second})
	c.says(second, closed)
	require.Equal(t, []time.Duration{40 * second, 20 * second}, []time.Duration{c.own().Drain.Platform.Length, c.own().Drain.App.Length}, "a lower one stands")
}

func TestAReportedCrashOutranksTheLinesOfAStop(t *testing.T) {
	for name, script := range map[string]func(*member){
		"the probe comes first": func(a *member) { a.says(second, closed); a.from(FromEvent, exited(1)) },
		"the exit comes first":  func(a *member) { a.from(FromEvent, exited(1)) },
	} {
		t.Run(name, func(t *testing.T) {
			a := logging(t)
			a.logs(StopAnnounced{})
			script(a)
			a.says(minute, closed)
			a.is(Unreachable, ReasonExited)
			a.hasCounted(1, 1)
			a.shutdownsAre()
			require.False(t, a.status().OutageExcused)
		})
	}
}

func TestADrainCannotEndBeforeItBegins(t *testing.T) {
	for name, c := range map[string]struct {
		before func(*member)
		want   Outcome
	}{
		"quoted, and read before the port closes": {func(*member) {}, OutcomeClean},
		"quoted, and read after":                  {func(a *member) { a.says(second, closed) }, OutcomeClean},
		// Without probes, health on a management port stays up through the main drain. That port's own drain follows.
		"real, though readiness refuted its start": {func(a *member) { a.logs(StopAnnounced{}); a.wait(30 * second) }, OutcomeAborted},
	} {
		t.Run(name, func(t *testing.T) {
			a := logging(t)
			c.before(a)
			a.ago(100*time.Millisecond, FromLog, DrainEnded{Aborted: true})
			a.logs(StopAnnounced{}, DrainEnded{})
			a.says(2*minute, closed)
			a.shutdownsAre(c.want)
		})
	}
}

func TestAQuotedReasonOrSlowCheckIsNotKept(t *testing.T) {
	a := logging(t)
	a.logs(AvailabilityChanged{State: RefusingTraffic, Reason: "cache_cold"}, AvailabilityChanged{State: LivenessBroken, Reason: "cache_cold"}, took("db", minute))
	a.wait(10 * second)
	require.Empty(t, a.status().Indicators)
	a.says(2*second, no, live)
	a.is(Refusing, ReasonSelfReported)
	a.says(2*second, no, notLive)
	a.is(Broken, ReasonSelfReported)

	a.says(minute, yes, live)
	a.logs(AvailabilityChanged{State: RefusingTraffic, Reason: "cache_cold"})
	a.says(2*second, no)
	a.is(Refusing, "cache_cold")
}

func TestWhatConfirmsALine(t *testing.T) {
	trafficUp := Probed{Probe: ProbeTraffic, Answer: Yes}
	for name, then := range map[string]func(*member){
		"readiness says no":       func(a *member) { a.says(second, no) },
		"the port closes":         func(a *member) { a.says(second, closed) },
		"the traffic port closes": func(a *member) { a.says(second, trafficUp, yes, portDead) },
		"an event":                func(a *member) { a.from(FromEvent, StopAnnounced{}) },
		"the first probe, late":   func(a *member) { a.says(20 * second); a.says(second, closed) },
	} {
		t.Run(name, func(t *testing.T) {
			a := logging(t)
			a.logs(StopAnnounced{}, DrainEnded{Aborted: true})
			require.Equal(t, Ready, a.own().State)
			then(a)
			a.is(Draining, ReasonStopRequested)
			a.says(10*second, closed)
			require.Equal(t, OutcomeAborted, a.shutdownEntry().Outcome)
			a.wait(2 * minute)
			a.shutdownsAre(OutcomeAborted)
			a.hasCounted(0, 0)
		})
	}
}

func TestAStopBeginsWhenReadinessSaysNo(t *testing.T) {
	a := logging(t)
	a.says(56*second, no)
	a.is(Refusing, ReasonSelfReported)
	a.logs(StopAnnounced{})
	a.says(2*second, closed)
	a.logs(DrainEnded{})
	a.wait(second)
	a.from(FromEvent, exited(143))
	a.wait(minute)
	a.hasCounted(0, 0)
	a.shutdownsAre(OutcomeClean)
	require.Equal(t, Total{1, 58}, a.status().ShutdownDuration.Total)
	e := a.shutdownEntry()
	require.Equal(t, []float64{58, 57, 60, 30, 143}, []float64{*e.DurationSeconds, *e.DrainSeconds, e.BudgetSeconds, e.AppBudgetSeconds, float64(*e.ExitCode)})
}

func TestARefusalThatNoLineFollowsIsADrop(t *testing.T) {
	for name, c := range map[string]struct {
		script  func(*member)
		counted time.Duration
	}{
		"it lasts":        {func(a *member) { a.answers = []Probed{no} }, 66 * second},
		"it recovers":     {func(a *member) { a.says(9*second, no); a.answers = []Probed{yes} }, second},
		"it has a cause":  {func(a *member) { a.answers = []Probed{no, document(IndicatorDown, "db")} }, 6 * second},
		"the log is gone": {func(a *member) { a.logs(LogFollowed{Fault: LogMissing}); a.answers = []Probed{no} }, 6 * second},
	} {
		t.Run(name, func(t *testing.T) {
			a := logging(t)
			c.script(a)
			a.wait(c.counted - second)
			a.hasCounted(0, 0)
			a.wait(second)
			a.hasCounted(1, 0)
		})
	}
}

func TestALengthIsRecordedOnlyOnceTheEndIsSeen(t *testing.T) {
	a := logging(t)
	a.logs(StopAnnounced{})
	a.says(3*second, closed)
	a.logs(DrainEnded{Aborted: true})
	a.wait(20 * second)
	a.shutdownsAre(OutcomeAborted)
	require.Zero(t, a.status().ShutdownDuration.Count)
	require.Nil(t, a.shutdownEntry().DurationSeconds)
	a.from(FromEvent, exited(143))
	a.wait(minute)
	require.Equal(t, Total{1, 23}, a.status().ShutdownDuration.Total)
	a.restart(true)
	a.wait(minute)
	require.Zero(t, a.status().ShutdownDuration.Count, "the next run does not count it again")
}

func TestWhatHeldAStopUpAndWhatItAbandoned(t *testing.T) {
	stopping := func(name string) Fact { return PhaseEntered{HeldBy: name} }
	killed := Exited{Code: new(137), Outcome: OutcomeKilled}
	for name, c := range map[string]struct {
		facts     []Fact
		outcome   Outcome
		heldBy    string
		abandoned uint64
	}{
		"killed in the drain":       {[]Fact{stopping("web"), InFlight{Requests: 3}, killed}, OutcomeKilled, "web", 3},
		"killed after the drain":    {[]Fact{stopping("web"), InFlight{Requests: 3}, DrainEnded{}, killed}, OutcomeKilled, "", 0},
		"killed in a later phase":   {[]Fact{stopping("consumer"), PhaseEntered{Phase: "flush"}, killed}, OutcomeKilled, "", 0},
		"the drain times out":       {[]Fact{InFlight{Requests: 3}, DrainEnded{Aborted: true, HeldBy: "web"}, InFlight{Requests: 0}, DrainEnded{}}, OutcomeAborted, "web", 3},
		"a consumer, not the drain": {[]Fact{WorkAbandoned{HeldBy: "consumer"}, stopping("web"), InFlight{Requests: 3}}, OutcomeAborted, "consumer", 0},
		"several time out":          {[]Fact{WorkAbandoned{HeldBy: "a, b"}, DrainEnded{Aborted: true, HeldBy: "b, web"}}, OutcomeAborted, "a, b, web", 0},
		"the exit names it":         {[]Fact{stopping("a"), InFlight{Requests: 2}, Exited{Outcome: OutcomeAborted, HeldBy: "b"}}, OutcomeAborted, "b", 2},
		"the exit names nothing":    {[]Fact{stopping("a"), Exited{Outcome: OutcomeAborted}}, OutcomeAborted, "a", 0},
		"slow but in time":          {[]Fact{stopping("consumer"), InFlight{Requests: 3}, exited(143)}, OutcomeExited, "", 0},
		"it doubts its own work":    {[]Fact{DrainEnded{}, Exited{Outcome: OutcomeExited, HeldBy: "tasks"}, exited(143)}, OutcomeExited, "tasks", 0},
		"it is never heard again":   {[]Fact{DrainEnded{}, PhaseEntered{Phase: "release", HeldBy: "cache"}}, OutcomeUnknown, "cache", 0},
	} {
		t.Run(name, func(t *testing.T) {
			a := logging(t)
			a.logs(StopAnnounced{})
			a.says(second, closed)
			a.logs(c.facts...)
			a.restart(true)
			a.wait(2 * minute)
			a.shutdownsAre(c.outcome)
			require.Equal(t, c.heldBy, a.shutdownEntry().HeldBy)
			require.Equal(t, c.abandoned, a.status().AbandonedRequests)
		})
	}
}

func TestOnlyALaterReportOutdatesAReportOfProgress(t *testing.T) {
	a := logging(t)
	a.says(5*second, Probed{Probe: ProbeReadiness, Answer: No, ShuttingDown: true})
	a.ago(2*second, FromLog, PhaseEntered{HeldBy: "consumer"})
	a.ago(3*second, FromLog, PhaseEntered{HeldBy: "an earlier one"})
	require.Equal(t, "consumer", a.status().Instances[0].Drain.HeldBy, "probes that came meanwhile say nothing of it")

	a.from(FromEvent, Exited{Code: new(137), Outcome: OutcomeKilled})
	a.ago(second, FromLog, PhaseEntered{HeldBy: "cache"})
	a.says(2*minute, closed)
	require.Equal(t, "cache", a.shutdownEntry().HeldBy, "the last line may be read after the kill is reported")
}

func TestAStopThatOnlyHealthAnnouncedEndsWithItsPort(t *testing.T) {
	a := logging(t)
	a.says(3*second, Probed{Probe: ProbeReadiness, Answer: No, ShuttingDown: true})
	require.Equal(t, Draining, a.status().Instances[0].State)
	a.says(10*second, closed)
	require.Equal(t, Stopped, a.status().Instances[0].State)
	a.says(10*second, closed)
	require.Equal(t, OutcomeUnknown, a.shutdownEntry().Outcome)

	a.ago(5*second, FromLog, DrainEnded{Aborted: true})
	a.says(10*second, closed)
	require.Equal(t, OutcomeAborted, a.shutdownEntry().Outcome, "a line that comes later still counts")
}

func TestAReportOfProgressThatIsReadAfterOurRestart(t *testing.T) {
	a := logging(t)
	a.says(5*second, Probed{Probe: ProbeReadiness, Answer: No, ShuttingDown: true})
	a.ago(3*second, FromLog, PhaseEntered{HeldBy: "consumer"})
	a.restart(true)
	a.says(second, Probed{Probe: ProbeReadiness, Answer: No, ShuttingDown: true})
	a.ago(5*second, FromLog, PhaseEntered{HeldBy: "an earlier one"})
	require.Equal(t, "consumer", a.status().Instances[0].Drain.HeldBy)
	a.ago(3*second, FromLog, PhaseEntered{HeldBy: "cache"})
	require.Equal(t, "cache", a.status().Instances[0].Drain.HeldBy)
}

func TestAnExecutorThatGivesUpLongAfterThePortClosed(t *testing.T) {
	a := logging(t)
	a.says(20*second, closed)
	a.logs(WorkAbandoned{HeldBy: "mailer"})
	a.wait(10 * second)
	a.shutdownsAre(OutcomeAborted)
	require.Empty(t, a.status().Restarts)
}

func TestTheAppBudgetEndsWithTheWaitForRequests(t *testing.T) {
	a := logging(t)
	a.logs(StopAnnounced{}, AppBudgetSet{Budget: 10 * second})
	a.says(8*second, closed)
	a.logs(PhaseEntered{Phase: "flush"})
	a.wait(12 * second)
	a.logs(Exited{Outcome: OutcomeClean})
	a.wait(minute)
	require.InDelta(t, 0.8, a.budgetUsed(), 1e-9)
}

func TestALogThatSaysNothingThroughAStop(t *testing.T) {
	a := logging(t)
	a.from(FromEvent, exited(1))
	a.says(minute, closed)
	require.Empty(t, a.own().LogFault, "a crash logs no stop")
	a.says(minute, yes)
	a.says(minute, closed)
	a.says(minute, yes)
	require.Equal(t, LogSilent, a.own().LogFault)
	a.logs(StopAnnounced{})
	a.says(minute, closed)
	require.Empty(t, a.own().LogFault)
}

func TestAPodLeavesWordOfItsLogToItsWorkload(t *testing.T) {
	w := newWorld(t)
	stays := w.servingPod("stays")
	for _, c := range []struct {
		lines []Fact
		want  LogFault
	}{
		{nil, ""},
		{[]Fact{LogFollowed{}}, LogSilent},
		{[]Fact{LogFollowed{Fault: LogUnreadable}}, LogUnreadable},
		{[]Fact{LogFollowed{}, DrainEnded{}}, ""},
	} {
		goes := w.servingPod("goes")
		goes.from(FromPlatform, StopAnnounced{Budget: minute})
		goes.logs(c.lines...)
		goes.from(FromPlatform, exited(143))
		goes.leaves()
		w.wait(minute)
		require.Equal(t, c.want, stays.own().LogFault)
	}
}
