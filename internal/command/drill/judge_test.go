package drill

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/command/finding"
	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/source/applog"
)

const (
	readiness, liveness, health = evidence.ProbeReadiness, evidence.ProbeLiveness, evidence.ProbeHealth
	yes, no                     = evidence.Yes, evidence.No
)

func at(seconds float64) time.Time { return time.Unix(1e9, int64(seconds*1e9)) }

func instant(seconds float64) span { return span{at(seconds), at(seconds)} }

func (r *record) hear(seconds float64, probe evidence.Probe, said evidence.Answer) {
	r.answers = append(r.answers, answer{evidence.Probed{Probe: probe, Answer: said}, instant(seconds)})
	slices.SortStableFunc(r.answers, func(a, b answer) int { return a.to.Compare(b.to) })
}

func (r *record) forget(from, to float64) {
	r.answers = where(r.answers, func(a answer) bool { return !a.within(span{at(from), at(to)}) })
}

// exemplary is ready at 2 s, loses a dependency from 10 s to 20 s, gets SIGTERM at 30 s and has drained by 40 s.
func exemplary() *record {
	r := &record{
		Plan:         Plan{Break: "x", Budget: 30 * time.Second, Linger: time.Second},
		startEndedAt: at(2), startEndedFirst: true, settledAt: at(3), checkedAt: at(4), brokenAt: at(10), mendedAt: at(20), recovered: true,
		termAt: at(30), exitAt: at(41), exitCode: 143, outcome: evidence.OutcomeClean,
		held: []request{{span: span{at(29), at(35)}, number: 1, code: 200}, {span: span{at(29), at(40)}, number: 2, stuck: true, cut: true}},
		load: []request{{span: instant(29), code: 404}, {span: instant(30.1), code: 404}, {span: instant(32), code: 503}, {span: instant(39), cut: true}},
	}
	r.hear(1, readiness, no)
	r.hear(2, readiness, yes)
	r.hear(3.5, readiness, yes)
	r.hear(11, readiness, no)
	r.hear(19, liveness, yes)
	r.hear(21, readiness, yes)
	r.hear(31.5, readiness, no)
	return r
}

func TestAnExemplaryServicePassesEverything(t *testing.T) {
	subject := exemplary().judge()
	assert.Len(t, subject.Verdicts, len(questions))
	for _, v := range subject.Verdicts {
		assert.Equal(t, finding.Pass, v.Result, v)
	}
	assert.Empty(t, subject.Findings)
}

func TestVerdicts(t *testing.T) {
	const pass, fail, unseen = finding.Pass, finding.Fail, finding.NotObserved
	killed := func(r *record) { r.killed, r.killAt, r.exitCode = true, at(39), 137 }
	noisy := func(errorsAfterTerm int) func(*record) {
		return func(r *record) {
			r.load = slices.Concat(
				slices.Repeat([]request{{span: instant(28), code: 200}}, 57), slices.Repeat([]request{{span: instant(29), code: 500}}, 3),
				slices.Repeat([]request{{span: instant(30.2), code: 200}}, 16-errorsAfterTerm), slices.Repeat([]request{{span: instant(30.4), code: 500}}, errorsAfterTerm))
		}
	}
	raised := map[finding.Code]bool{}
	for _, c := range []struct {
		id       string
		want     finding.Result
		evidence string
		change   func(*record)
	}{
		{"refused_then_accepted", fail, "exited with code 1 before", func(r *record) { r.forget(1.5, 99); r.exitCode = 1 }},
		{"refused_then_accepted", fail, "not ready after", func(r *record) { r.settledAt, r.killed = time.Time{}, true }},
		{"refused_then_accepted", unseen, "already ready", func(r *record) { r.forget(0, 1.5) }},

		{"not_ready_early", fail, "4s before its output", func(r *record) { r.startEndedFirst, r.startEndedAt = false, at(6) }},
		{"not_ready_early", fail, "later that it was not", func(r *record) { r.hear(2.9, readiness, no) }},
		{"not_ready_early", pass, "first", func(r *record) { r.hear(3.1, readiness, no) }},
		{"not_ready_early", fail, "start-up failed", func(r *record) { r.startEndedFirst, r.startEndedAt, r.exitAt = false, time.Time{}, at(2.5) }},
		{"not_ready_early", unseen, "--started", func(r *record) { r.startEndedFirst, r.startEndedAt = false, time.Time{} }},
		{"not_ready_early", pass, "never said", func(r *record) { r.forget(1.5, 99) }},
		{"not_ready_early", unseen, "never answered", func(r *record) { r.answers = nil }},

		{"liveness_held", fail, "2s after the dependency broke", func(r *record) { r.hear(12, liveness, no) }},
		{"liveness_held", pass, "stayed up", func(r *record) { r.hear(1, liveness, no) }},
		{"liveness_held", fail, "exited", func(r *record) { r.exitAt = at(15) }},
		{"liveness_held", unseen, "no liveness endpoint", func(r *record) { r.forget(18, 20) }},
		{"liveness_held", unseen, "check --break", func(r *record) { r.forget(10, 12) }},
		{"liveness_held", unseen, "check --break", func(r *record) { r.forget(10, 12); r.hear(5, health, no); r.hear(15, health, no) }},

		{"readiness_followed", fail, "was not up", func(r *record) { r.recovered = false }},
		{"readiness_followed", finding.Noted, "stayed up", func(r *record) { r.forget(10, 12); r.hear(15, health, no) }},
		{"readiness_followed", unseen, "no health endpoint", func(r *record) { r.forget(10, 12) }},

		{"stopped_accepting_first", fail, "up 1.1s after SIGTERM", func(r *record) { r.hear(31.1, readiness, yes) }},
		{"stopped_accepting_first", pass, "from 1.5s", func(r *record) { r.hear(30.9, readiness, yes) }},
		{"stopped_accepting_first", unseen, "lasted only 1.51s", func(r *record) { r.held = []request{{span: span{at(29), at(31.51)}}} }},
		{"stopped_accepting_first", unseen, "--hold", func(r *record) { r.held = nil }},
		{"stopped_accepting_first", unseen, "did not get that far", func(r *record) { r.termAt = time.Time{} }},

		{"no_new_requests", fail, "served 2s after SIGTERM", func(r *record) { r.load[2].code = 404 }},
		{"no_new_requests", pass, "from 9s", func(r *record) { r.load[2].code, r.Linger = 200, 3*time.Second }},
		{"no_new_requests", unseen, "neither answered nor refused", func(r *record) { r.load[2] = request{span: span{at(32), at(34)}, cut: true} }},

		{"healthy", fail, "health was down (db)", func(r *record) {
			r.answers = append(r.answers, answer{evidence.Probed{Probe: health, Answer: no, Indicators: []evidence.Indicator{{Name: "db"}}}, instant(3.5)})
		}},
		{"healthy", fail, "liveness was down", func(r *record) { r.hear(3.6, liveness, no) }},
		{"healthy", pass, "readiness said so", func(r *record) { r.hear(1, health, no); r.hear(15, health, no) }},
		{"healthy", unseen, "no health endpoint", func(r *record) { r.forget(3, 4) }},

		{"no_load_lost", pass, "of 4 requests, 2 answered, 2 refused, 0 cut off, 0 left hanging", func(*record) {}},
		{"no_load_lost", fail, "1 left hanging; one waited 2s", func(r *record) { r.load[2] = request{span: span{at(32), at(34)}, cut: true, connected: true} }},
		{"no_load_lost", fail, "dropped 1", func(r *record) { r.load[1] = request{span: span{at(29.9), at(30.1)}, cut: true, connected: true} }},
		{"no_load_lost", fail, "dropped 1", func(r *record) { r.load[1].cut, r.load[1].connected = true, true }},
		{"no_load_lost", fail, "1 cut off, 0 left hanging; it dropped 1", func(r *record) {
			r.load[0].from, r.load[1] = at(26), request{span: span{at(29), at(31.5)}, cut: true, connected: true}
		}},
		{"no_load_lost", finding.Noted, "1 cut off", func(r *record) { r.load[3].connected = true }},
		{"no_load_lost", fail, "first error came 2s after", func(r *record) { r.load[2].code = 500 }},
		{"no_load_lost", finding.Noted, "2 answered with an error", func(r *record) { r.load[1], r.load[2].code = request{span: instant(29.5), code: 500}, 500 }},
		{"no_load_lost", fail, "16 of 16 answers were errors after SIGTERM, and 3 of 60 before", noisy(16)},
		{"no_load_lost", finding.Noted, "did not clearly rise", noisy(3)},
		{"no_load_lost", fail, "it was ready, but 1 of 1 requests failed before SIGTERM; the first got HTTP 500", func(r *record) { r.load[0].code = 500 }},
		{"no_load_lost", unseen, "give --request", func(r *record) { r.load[0].code, r.load[0].cut = 0, true }},
		{"no_load_lost", unseen, "--rate", func(r *record) { r.load = nil }},

		{"requests_completed", fail, "cut off mid-response", func(r *record) { r.held[0].cut = true }},
		{"requests_completed", fail, "HTTP 503 5s after SIGTERM, when the service's own timeout", func(r *record) { r.held[0].code, r.told.drainAborted = 503, true }},
		{"requests_completed", pass, "1 of 1", func(r *record) { r.held[0].code = 302 }},
		{"requests_completed", unseen, "HTTP 404 before SIGTERM", func(r *record) { r.held[0].code, r.held[0].to = 404, at(29.5) }},

		{"overdue_requests_ended", fail, "request 2 was still open", killed},
		{"overdue_requests_ended", pass, "10s after SIGTERM", func(r *record) { r.killAt = at(40.1) }},
		{"overdue_requests_ended", unseen, "--hold-stuck", func(r *record) { r.held = r.held[:1] }},
		{"overdue_requests_ended", unseen, "no sign of a timeout", func(r *record) { r.held[0].cut = true }},
		{"overdue_requests_ended", unseen, "no sign of a timeout", func(r *record) { r.held[1].to = at(30.1) }},
		{"overdue_requests_ended", unseen, "stayed open", func(r *record) { r.held[1].abandoned = true }},

		{"no_work_abandoned", fail, "waiting for orderConsumer", func(r *record) { r.outcome, r.heldBy = evidence.OutcomeAborted, "orderConsumer" }},
		{"no_work_abandoned", fail, "background work", func(r *record) { r.told.abandoned = []evidence.WorkAbandoned{{}} }},
		{"no_work_abandoned", fail, "its requests", func(r *record) { r.outcome, r.held = evidence.OutcomeAborted, nil }},
		{"no_work_abandoned", finding.Noted, "--hold-stuck", func(r *record) { r.outcome, r.heldBy = evidence.OutcomeAborted, applog.WebDrain }},
		{"no_work_abandoned", unseen, "does not say", func(r *record) { r.outcome = evidence.OutcomeExited }},
		{"no_work_abandoned", unseen, "killed", killed},

		{"exited_within_budget", fail, "was killed", killed},
		{"exited_within_budget", fail, "30.01s after", func(r *record) { r.outcome, r.exitAt = evidence.OutcomeLate, at(60.01) }},
		{"exited_within_budget", pass, "29.9s of 30s", func(r *record) { r.exitAt = at(59.9) }},

		{"exited_normally", fail, "was 1", func(r *record) { r.exitCode = 1 }},
		{"exited_normally", fail, "unasked", func(r *record) { r.termAt = time.Time{} }},
		{"exited_normally", pass, "was 0", func(r *record) { r.exitCode = 0 }},
		{"exited_normally", unseen, "killed", killed},

		{"nothing_left", fail, "port localhost:80, java (7)", func(r *record) { r.ports, r.children = []string{"localhost:80"}, []relative{{7, "java"}} }},
		{"nothing_left", unseen, "SIGKILL", killed},
	} {
		t.Run(c.id+" "+c.evidence, func(t *testing.T) {
			r := exemplary()
			c.change(r)
			subject := r.judge()
			verdict := subject.Verdicts[slices.IndexFunc(subject.Verdicts, func(v finding.Verdict) bool { return v.ID == c.id })]
			require.Equal(t, c.want, verdict.Result, verdict.Evidence)
			assert.Contains(t, verdict.Evidence, c.evidence)
			assert.Equal(t, c.want == fail, slices.Contains(subject.Codes(), verdict.Code))
			raised[verdict.Code] = true
		})
	}
	for _, kind := range finding.Catalogue {
		assert.Equal(t, strings.Contains(kind.Commands, "drill"), raised[kind.Code], kind.Code)
	}
}

func TestEveryOverrunFails(t *testing.T) {
	for _, outcome := range evidence.Outcomes {
		r := exemplary()
		r.outcome, r.held = outcome, nil
		assert.Equal(t, outcome.Overrun(), len(r.judge().Findings) > 0, outcome)
	}
}

func TestAdviceFollowsFromWhatHeldTheStopUp(t *testing.T) {
	abandoned := func(name string, budget time.Duration) stopLog {
		return stopLog{drainBegan: true, drainEnded: true, abandoned: []evidence.WorkAbandoned{{HeldBy: name, Budget: budget}}}
	}
	for _, c := range []struct {
		code finding.Code
		told stopLog
		last evidence.Answer
		fix  string
	}{
		{finding.RequestsDropped, stopLog{}, no, "server.shutdown=graceful"},
		{finding.RequestsDropped, stopLog{drainBegan: true, drainEnded: true}, no, "failed by itself"},
		{finding.RequestsDropped, stopLog{drainBegan: true, drainAborted: true, drainTimeout: 2 * time.Second}, no, "above its 2s"},
		{finding.WorkAbandoned, abandoned("orderConsumer", 8*time.Second), no, "Make orderConsumer finish its work sooner, or raise " + applog.Spring.Timeout + " above its 8s"},
		{finding.WorkAbandoned, abandoned("applicationTaskExecutor", 0), no, "spring.task.execution.shutdown.await-termination-period"},
		{finding.WorkAbandoned, abandoned("taskScheduler", 0), no, "spring.task.scheduling.shutdown.await-termination-period"},
		{finding.BudgetExceeded, stopLog{}, yes, "never have got SIGTERM"},
		{finding.BudgetExceeded, stopLog{}, no, "logged no web drain"},
		{finding.BudgetExceeded, stopLog{drainBegan: true}, no, "5s below the budget"},
		{finding.BudgetExceeded, stopLog{drainBegan: true, drainEnded: true}, no, "@PreDestroy"},
		{finding.BudgetExceeded, stopLog{drainBegan: true, drainEnded: true, stopping: "orderCache"}, no, "Make orderCache stop sooner"},
		{finding.BudgetExceeded, abandoned("orderConsumer", 8*time.Second), no, "waiting for orderConsumer adds"},
	} {
		r := exemplary()
		r.stack, r.told, r.killed, r.held[0].cut = applog.Spring, c.told, c.code == finding.BudgetExceeded, true
		r.hear(59, readiness, c.last)
		subject := r.judge()
		require.Contains(t, subject.Codes(), c.code, c.fix)
		assert.Contains(t, subject.Findings[slices.Index(subject.Codes(), c.code)].Fix, c.fix)
	}
}

func TestAdviceNamesTheSettingOfTheStackThatWasSeenOrNone(t *testing.T) {
	for boot, setting := range map[string]string{"Starting gunicorn 23.0.0": "`--graceful-timeout`", "Listening on :8080": "own shutdown timeout"} {
		parser := applog.Sentences{}.NewParser()
		parser.Parse(boot, at(0))
		for _, told := range []stopLog{{}, {drainBegan: true}, {drainEnded: true}, {drainEnded: true, drainAborted: true}} {
			for _, killed := range []bool{false, true} {
				r := exemplary()
				r.stack, r.told, r.killed, r.held[0].cut, r.load[3].code = parser.Stack(), told, killed, true, 200
				r.hear(2.9, readiness, no)
				r.hear(12, liveness, no)
				r.hear(39, readiness, yes)
				r.hear(59, readiness, no)
				subject := r.judge()
				require.GreaterOrEqual(t, len(subject.Findings), 5)
				for _, f := range subject.Findings {
					assert.NotRegexp(t, `(?i)spring|server\.shutdown|management\.|PreDestroy`, f.Fix)
					if f.Code == finding.RequestsDropped && told.drainEnded == told.drainAborted {
						assert.Contains(t, f.Fix, setting)
					}
				}
			}
		}
	}
}

func TestJUnitSkipsWhatWasNotObserved(t *testing.T) {
	r := exemplary()
	r.exitCode, r.held = 1, nil
	subject := r.judge()
	subject.Name = "<a&b>\x00"
	var text strings.Builder
	require.NoError(t, WriteJUnit(&text, subject))
	assert.Contains(t, text.String(), "<testsuite name=\"&lt;a&amp;b&gt;\ufffd\" tests=\"14\" failures=\"1\" errors=\"0\" skipped=\"4\"")
	assert.Contains(t, text.String(), `<failure message="the code was 1" type="bad_exit">Read the end`)
	assert.Contains(t, text.String(), `<skipped message="not observed: no held request was in flight`)
}
