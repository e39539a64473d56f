package verify_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/common/config"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/command/remote"
	"github.com/availexporter/availexporter/internal/command/verify"
	"github.com/availexporter/availexporter/internal/core/deploys"
	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/source/events"
)

var orders = evidence.WorkloadID{Namespace: "shop", Workload: "orders"}

const never = 1 << 30

// plan is a deploy, in seconds from the start of verify. Its finding shows from faultAt on.
type plan struct {
	from, to            string
	start, end, faultAt int
	kind                deploys.FindingKind
	// settling is how long its last start takes after its end.
	settling int
	// silent is the time in which no probe is answered.
	silent [2]int
	// countLag is how far a balancer's count is behind, if there is one.
	countLag int
}

// replica is an exporter with a clock of its own. It is down from one second to another.
type replica struct {
	plans     []plan
	skew      time.Duration
	down      [2]int
	otherWork bool
}

func (r replica) answer(began time.Time) (a deploys.Answer, err error) {
	now := int(time.Since(began).Seconds())
	if now >= r.down[0] && now < r.down[1] {
		return a, errors.New("exporter:10087: connection refused")
	}
	at := func(second int) time.Time { return began.Add(r.skew + time.Duration(second)*time.Second) }
	a = deploys.Answer{Time: at(now), Watched: !r.otherWork, StartBudgetSeconds: 1200}
	for _, p := range slices.Backward(r.plans) {
		d := &deploys.Deploy{ID: p.from + p.to, From: p.from, To: p.to, Start: at(p.start), Phase: deploys.UnderWay}
		if p.kind != "" && now >= p.faultAt {
			version := map[deploys.FindingKind]deploys.Version{deploys.Overrun: "old", deploys.Restart: "new", deploys.NotServing: "new"}[p.kind]
			d.Findings = []deploys.Finding{{Kind: p.kind, Version: version, Times: 1, Text: "it did"}}
		}
		if d.Result = deploys.ResultOf(d.Findings); now >= p.end {
			d.End, d.Phase, d.WatchedSeconds = at(p.end), deploys.Watching, float64(now-p.end)
			if now < p.end+p.settling {
				d.Phase, d.Result = deploys.Settling, deploys.Pending
			}
		} else if d.Result != deploys.Failed && d.Result != deploys.Troubled {
			d.Result = deploys.Pending
		}
		if d.ConfirmedUntil = at(now); now >= p.silent[0] && now < p.silent[1] {
			d.ConfirmedUntil = at(p.silent[0])
		}
		if p.countLag > 0 {
			d.CountedTo = at(now - p.countLag)
		}
		if now >= p.start {
			a.Deploys = append(a.Deploys, d)
		}
	}
	return a, nil
}

func one(plans ...plan) []replica { return []replica{{plans: plans}} }

func TestTheGate(t *testing.T) {
	justEnded, longAgo := plan{from: "0", to: "1", start: -60, end: -5}, plan{from: "0", to: "1", start: -200, end: -140}
	next := plan{from: "1", to: "2", start: 10, end: 50}
	with := func(p plan, kind deploys.FindingKind, at int) plan { p.kind, p.faultAt = kind, at; return p }
	stuck := with(plan{from: "1", to: "2", start: -400, end: 3}, deploys.NotServing, -100)
	for name, c := range map[string]struct {
		replicas []replica
		change   func(*verify.Options)
		// code is the exit code, on the deploy to a version, after so many seconds.
		code   int
		to     string
		after  int
		reason string
	}{
		"started before":               {replicas: one(longAgo, next), to: "2", after: 170},
		"started during":               {replicas: one(plan{to: "2", start: -20, end: 10}), to: "2", after: 130},
		"started just after":           {replicas: one(justEnded), to: "1", after: 115},
		"just after another, and soon": {replicas: one(justEnded, with(next, deploys.Restart, 80)), change: func(o *verify.Options) { o.Watch = 0 }, to: "2", after: 50},
		"during another, and soon":     {replicas: one(plan{to: "1", start: -20, end: 5}, with(next, deploys.Restart, 80)), code: 1, to: "2", after: 170},
		"a crash while it watches":     {replicas: one(with(next, deploys.Restart, 80)), code: 1, to: "2", after: 170},
		"a hang as the watch ends":     {replicas: one(with(plan{to: "2", start: 10, end: 50, silent: [2]int{165, 185}}, deploys.Restart, 185)), code: 1, to: "2", after: 185},
		"a slow probe as it ends":      {replicas: one(plan{to: "2", start: 10, end: 50, silent: [2]int{165, 175}}), to: "2", after: 175},
		"no probe after it":            {replicas: one(plan{to: "2", start: 10, end: 50, silent: [2]int{165, never}}), code: 2, to: "2", after: 1020, reason: "no probe confirmed"},
		"the balancer's count lags":    {replicas: one(plan{to: "2", start: 10, end: 50, countLag: 20}), to: "2", after: 190},
		"one instance, put back only now": {
			replicas: one(plan{to: "2", start: -30, end: -8, countLag: 20}), change: func(o *verify.Options) { o.Target, o.Watch = "a", 10*time.Second }, to: "2", after: 30,
		},
		"only an earlier deploy": {replicas: one(longAgo), code: 2, after: 900, reason: "no deploy began within --wait=15m; the latest (1) began at"},
		"an exporter whose clock is fast": {
			replicas: []replica{{plans: []plan{longAgo}, skew: time.Hour}}, code: 2, after: 900, reason: "no deploy began",
		},
		"an earlier deploy of another version": {
			replicas: one(justEnded), change: func(o *verify.Options) { o.Version = "2" }, code: 2, after: 900, reason: "no deploy of 2 began",
		},
		"an earlier deploy, and --since": {
			replicas: one(justEnded), change: func(o *verify.Options) { o.Since = time.Now().Add(-3 * time.Second) }, code: 2, after: 900, reason: "no deploy began",
		},
		"named by its tag, a while after": {
			replicas: one(plan{to: "registry:5000/orders:1.5@sha256:ab", start: -200, end: -140}),
			change:   func(o *verify.Options) { o.Version = "1.5" }, to: "registry:5000/orders:1.5@sha256:ab",
		},
		"a failure ends the wait": {replicas: one(with(plan{to: "2", start: 5, end: never}, deploys.NotServing, 305)), code: 1, to: "2", after: 305},
		"it never ends":           {replicas: one(plan{to: "2", start: 5, end: never}), code: 2, to: "2", after: 900, reason: "did not end within"},
		"--wait bounds a start too": {
			replicas: one(plan{to: "2", start: 1, end: 5, settling: 300}), change: func(o *verify.Options) { o.Wait = 20 * time.Second }, code: 2, to: "2", after: 20, reason: "within --wait=20s",
		},
		"without it, the start budget does": {
			replicas: one(plan{to: "2", start: 5, end: never}), change: func(o *verify.Options) { o.Wait = 0 }, code: 2, to: "2", after: 1805, reason: "within --wait=30m",
		},
		"about to roll one back":        {replicas: one(stuck, plan{from: "2", to: "1", start: 3, end: 10}), to: "1", after: 130},
		"rolled back while we ran":      {replicas: one(with(stuck, deploys.NotServing, 3), plan{from: "2", to: "1", start: 3, end: 10}), code: 1, to: "2", after: 3},
		"the old version overran":       {replicas: one(with(next, deploys.Overrun, 40)), code: 1, to: "2", after: 170},
		"and that may pass":             {replicas: one(with(next, deploys.Overrun, 40)), change: func(o *verify.Options) { o.FailOnOld = nil }, to: "2", after: 170},
		"what was required went unseen": {replicas: one(next), change: func(o *verify.Options) { o.Require = []deploys.Subject{deploys.Requests} }, code: 2, to: "2", after: 170},
		"the exporter was blind":        {replicas: one(with(next, deploys.NotSeen, 20)), code: 2, to: "2", after: 170},
		"but its replica was not":       {replicas: append(one(with(next, deploys.NotSeen, 20)), one(next)...), to: "2", after: 170},
		"one replica saw trouble":       {replicas: append(one(next), one(with(next, deploys.Restart, 20))...), code: 1, to: "2", after: 170},
		"a replica missed it":           {replicas: append(one(justEnded), one(justEnded, with(next, deploys.NotSeen, 20))...), code: 2, to: "2", after: 170},
		"shards, one of them down":      {replicas: []replica{{otherWork: true}, {down: [2]int{0, never}}, {plans: []plan{next}}}, to: "2", after: 170},
		"the exporter restarts":         {replicas: []replica{{plans: []plan{next}, down: [2]int{20, 200}}}, to: "2", after: 200},
		"and does not come back":        {replicas: []replica{{plans: []plan{next}, down: [2]int{60, never}}}, code: 2, to: "2", after: 1020, reason: "connection refused"},
		"no exporter":                   {replicas: []replica{{down: [2]int{0, never}}}, code: 2, after: 30, reason: "no exporter answers: exporter:10087: connection refused"},
		"no such workload":              {replicas: []replica{{otherWork: true}}, code: 2, after: 30, reason: "no exporter watches shop/orders"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				options := verify.Options{
					WorkloadID: orders, Wait: 15 * time.Minute, Watch: 2 * time.Minute, Timeout: 30 * time.Second,
					FailOnOld: []deploys.FindingKind{deploys.Overrun}, Progress: func(time.Duration, string) {},
				}
				if c.change != nil {
					c.change(&options)
				}
				report := verify.Run(t.Context(), func(context.Context) (answers []deploys.Answer, failures error) {
					for _, r := range c.replicas {
						answer, err := r.answer(began)
						if failures = errors.Join(failures, err); err == nil {
							answers = append(answers, answer)
						}
					}
					return answers, failures
				}, options)
				to := ""
				if report.Deploy != nil {
					to = report.Deploy.To
				}
				assert.Equal(t, []any{c.code, c.to, c.after}, []any{report.ExitCode, to, int(time.Since(began).Seconds())})
				assert.Contains(t, report.Reason, c.reason)
				assert.Equal(t, c.reason == "", report.Reason == "", report.Reason)
			})
		})
	}
}

func TestACommandThatBeginsUnseen(t *testing.T) {
	run := func(t *testing.T, r replica, change func(*deploys.Answer, time.Duration)) (report verify.Report, sent []events.Event) {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			options := verify.Options{WorkloadID: orders, Timeout: 30 * time.Second, Progress: func(time.Duration, string) {}}
			ask := func(context.Context) ([]deploys.Answer, error) {
				a, err := r.answer(began)
				if err != nil {
					return nil, err
				}
				change(&a, time.Since(began))
				return []deploys.Answer{a}, nil
			}
			report = verify.RunCommand(t.Context(), ask, options, verify.Command{
				TTL: 10 * time.Minute, Run: func() int { time.Sleep(time.Minute); return 0 },
				Send: func(_ context.Context, e events.Event) error { sent = append(sent, e); return nil },
			})
			if len(sent) > 0 {
				assert.Equal(t, began.Add(r.skew), sent[0].Time, "by the exporter's clock")
			}
		})
		return report, sent
	}
	blindAtFirst := func(a *deploys.Answer, waited time.Duration) { a.Rollouts, a.Blind = true, waited < 20*time.Second }

	t.Run("the window opens once the exporter is back", func(t *testing.T) {
		_, sent := run(t, replica{down: [2]int{0, 20}, skew: time.Hour}, func(*deploys.Answer, time.Duration) {})
		require.Len(t, sent, 2)
		assert.Equal(t, []any{events.DeployStarted, "10m20s", events.DeployFinished}, []any{sent[0].Type, sent[0].TTL.String(), sent[1].Type})
	})
	t.Run("a rollout that is found afterwards may be an earlier one", func(t *testing.T) {
		report, sent := run(t, replica{plans: []plan{{to: "2", start: 20, end: 21}}}, blindAtFirst)
		assert.Empty(t, sent)
		assert.Equal(t, verify.CannotTell, report.ExitCode)
		assert.Contains(t, report.Deploy.Findings[0].Text, "may be an earlier deploy")
	})
	t.Run("and none may have been missed", func(t *testing.T) {
		report, _ := run(t, replica{}, blindAtFirst)
		assert.Contains(t, report.Reason, "no exporter could see the workload")
	})
}

func TestTheCommandWaitsForASampleOfTheOldVersion(t *testing.T) {
	for name, c := range map[string]struct{ patience, watch, sampling, want time.Duration }{
		"at first":                         {time.Hour, 2 * time.Minute, 0, 5 * time.Second},
		"while the exporter wants more":    {time.Hour, 2 * time.Minute, 20 * time.Second, 20 * time.Second},
		"for a minute at most":             {time.Hour, 10 * time.Minute, time.Hour, time.Minute},
		"or half of a short watch":         {time.Hour, 30 * time.Second, time.Hour, 15 * time.Second},
		"not with no watch":                {time.Hour, 0, time.Hour, 0},
		"it never runs after an interrupt": {10 * time.Second, 2 * time.Minute, time.Hour, -1},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			ctx, cancel := context.WithTimeout(t.Context(), c.patience)
			defer cancel()
			ranAfter := time.Duration(-1)
			var sent []events.Type
			verify.RunCommand(ctx, func(context.Context) ([]deploys.Answer, error) {
				return []deploys.Answer{{Time: time.Now(), Watched: true, Deploys: []*deploys.Deploy{{Sampling: time.Since(began) < c.sampling}}}}, nil
			}, verify.Options{WorkloadID: orders, Watch: c.watch, Timeout: time.Minute, Progress: func(time.Duration, string) {}}, verify.Command{
				TTL: 10 * time.Minute, Run: func() int { ranAfter = time.Since(began); return 0 },
				Send: func(_ context.Context, e events.Event) error { sent = append(sent, e.Type); return nil },
			})
			assert.Equal(t, c.want, ranAfter, name)
			assert.Equal(t, []events.Type{events.DeployStarted, events.DeployFinished}, sent)
		})
	}
}

func TestAskingOutlastsARateLimit(t *testing.T) {
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if asked.Add(1) == 1 {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		_ = json.NewEncoder(w).Encode(deploys.Answer{Time: time.Now(), Watched: true})
	}))
	defer server.Close()
	ask, err := verify.AskAll([]string{server.URL}, remote.Network{}, orders, "")
	require.NoError(t, err)
	answers, err := ask(t.Context())
	require.NoError(t, err)
	assert.Len(t, answers, 1)
}

func TestAskingTakesTheLoginAndNamesEachFailure(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		switch {
		case password != "secret":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.String() == "/good"+deploys.Path+"?namespace=shop&workload=orders":
			_ = json.NewEncoder(w).Encode(deploys.Answer{Time: time.Now(), Watched: true})
		case strings.HasPrefix(r.URL.Path, "/other"):
			_, _ = w.Write([]byte(`{"status": "UP"}`))
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	ask := func(password config.Secret) ([]deploys.Answer, error) {
		network := remote.Network{HTTP: config.HTTPClientConfig{BasicAuth: &config.BasicAuth{Password: password}, TLSConfig: config.TLSConfig{InsecureSkipVerify: true}}}
		ask, err := verify.AskAll([]string{server.URL + "/good/," + server.URL + "/old", server.URL + "/other"}, network, orders, "")
		require.NoError(t, err)
		return ask(t.Context())
	}
	answers, err := ask("secret")
	require.Len(t, answers, 1)
	assert.Equal(t, server.URL+"/good", answers[0].Exporter)
	assert.ErrorContains(t, err, "too old to keep deploys")
	assert.ErrorContains(t, err, "not availexporter's list of deploys")
	answers, err = ask("wrong")
	assert.Empty(t, answers)
	assert.ErrorContains(t, err, "401 Unauthorized (give the login in --http.config.file)")
}

func TestNamesStayTextInAReport(t *testing.T) {
	report := verify.Report{WorkloadID: orders, Deploy: &deploys.Deploy{To: "<img src=x> [a](b)\n::error::no"}}
	var text, markdown strings.Builder
	require.NoError(t, errors.Join(report.WriteText(&text), report.WriteMarkdown(&markdown)))
	assert.Contains(t, text.String(), "<img src=x> [a](b); ::error::no.\n")
	assert.Contains(t, markdown.String(), `\<img src=x\> \[a\](b); ::error::no.`)
}
