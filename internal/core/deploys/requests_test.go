package deploys_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/core/deploys"
	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

func noBalancer(s *shop) { s.balanced = false }
func noOwnCount(s *shop) { s.counting = false }

func requestsCheck(d *deploys.Deploy) deploys.Check {
	return d.Checks()[slices.IndexFunc(d.Checks(), func(c deploys.Check) bool { return c.Subject == deploys.Requests })]
}

func TestALossIsTiedToItsStop(t *testing.T) {
	s := newShop(t, 1)
	s.release("2", 0, 40)
	d := s.verdict()
	require.Equal(t, "troubled old:requests_lost", says(d))
	assert.Regexp(t, `orders-2 closed .* while the balancer still sent to .*: 40 requests failed.*out of the balancer first`, d.Findings[0].Text)
	assert.Regexp(t, `^requests: 40 of \d+ failed, by traefik`, requestsCheck(d).String())

	s.wait(11 * time.Minute)
	assert.Equal(t, d.Requests.Total, s.latest().Requests.Total, "the count stays as the counts grow old")
	assert.EqualValues(t, 40, s.snapshot().Workloads[0].Deploys.LostRequests)
}

func TestTheTimelinePutsALossBesideItsStop(t *testing.T) {
	s := newShop(t, 1)
	s.release("2", 0, 40)
	s.wait(11 * time.Minute)
	s.restartExporter(0)
	timeline := s.latest().Timeline
	var lines []string
	for _, line := range timeline.Lines {
		lines = append(lines, fmt.Sprint(line.Target, " ", line.Version, " ", line.States[len(line.States)-1].State))
	}
	require.Equal(t, []string{"orders-1 old draining", "orders-1 new ready", "orders-2 old draining", "orders-2 new ready"}, lines)
	var failed int64
	for _, f := range timeline.Failures {
		failed += f.Failed
		assert.Greater(t, f.Until, timeline.Lines[2].States[1].From)
	}
	assert.EqualValues(t, 40, failed)
}

func TestOneDeploysLossDoesNotExcuseTheNext(t *testing.T) {
	s := newShop(t, 2)
	for _, version := range []string{"2", "3", "4"} {
		s.release(version, 50, 50)
		d := s.verdict()
		require.Equal(t, "troubled old:requests_lost", says(d))
		assert.EqualValues(t, 100, d.Requests.Failed)
		s.wait(10 * time.Second)
	}
	s.release("5")
	assert.Equal(t, "clean", says(s.verdict()))
}

func TestErrorsThatWereThereBeforeAreNotTheDeploys(t *testing.T) {
	for _, counts := range []func(*shop){noBalancer, noOwnCount} {
		s := newShop(t, 3, counts, func(s *shop) { s.usual = steady(0.02) })
		s.release("2")
		d := s.verdict()
		require.Equal(t, "clean", says(d))
		assert.InDelta(t, 0.02*float64(d.Requests.Total), d.Requests.ExpectedFailed, 3)
	}
}

func TestAnOldIncidentExcusesNothing(t *testing.T) {
	s := newShop(t, 4, func(s *shop) {
		incident := record.Span{From: s.now.Add(-30 * time.Minute), Until: s.now.Add(-25 * time.Minute)}
		s.usual = func(at time.Time) float64 { return map[bool]float64{true: 1}[incident.Covers(at)] }
	}, noOwnCount)
	s.release("2", 20)
	assert.Equal(t, "troubled old:requests_lost", says(s.verdict()))
}

func TestOneEarlierBurstExcusesNoLossAtTheStops(t *testing.T) {
	for _, counts := range []func(*shop){noOwnCount, func(*shop) {}} {
		s := newShop(t, 12, counts)
		s.lose = 44
		s.wait(2 * time.Minute)
		s.release("2", 22, 22)
		assert.Equal(t, "troubled old:requests_lost", says(s.verdict()))
	}
}

func TestBurstsAtRestartsAreNoBackground(t *testing.T) {
	s := newShop(t, 13, noOwnCount)
	for _, name := range machines {
		s.lose = 44
		s.answer(name, refused, 4*time.Second)
		s.answer(name, yes, 3*time.Minute)
	}
	s.release("2", 22, 22)
	d := s.verdict()
	assert.Equal(t, "troubled old:requests_lost", says(d))
	assert.Zero(t, d.Requests.ExpectedFailed)
}

func TestAWatchWithoutTheBalancersCountIsNoPass(t *testing.T) {
	for _, failing := range []bool{true, false} {
		s := newShop(t, 14, noOwnCount)
		s.release("2")
		require.Equal(t, "clean", says(s.verdict()))
		if s.blind = true; failing {
			s.report("", s.now, evidence.RequestsUnread{Why: evidence.Note{Text: "Prometheus is down."}})
		}
		s.wait(130 * time.Second)
		d := s.latest()
		assert.Equal(t, "unknown :not_seen", says(d))
		assert.False(t, requestsCheck(d).Observed)
		assert.Contains(t, requestsCheck(d).Text, "Prometheus")

		s.blind = false
		s.wait(time.Minute)
		assert.Equal(t, "unknown :not_seen", says(s.latest()), "the gap stays")
	}
}

func TestACountThatMayGrowSaysHowFarItReaches(t *testing.T) {
	s := newShop(t, 15)
	s.release("2")
	check := requestsCheck(s.latest())
	assert.False(t, check.Observed)
	assert.Regexp(t, `^so far 0 of \d+ failed.*reaches only to `+s.scrapedAt.Format(time.TimeOnly), check.Text)
	assert.True(t, requestsCheck(s.verdict()).Observed)
}

func TestAServicesOwnCountIsNotAllRequests(t *testing.T) {
	s := newShop(t, 16, noBalancer)
	s.release("2")
	assert.False(t, requestsCheck(s.verdict()).Observed)
}

func TestAColdStartIsTheNewVersionsFault(t *testing.T) {
	s := newShop(t, 17)
	s.next.cold = 4 * time.Second
	s.release("2")
	d := s.verdict()
	require.Equal(t, "troubled new:requests_lost", says(d))
	assert.Contains(t, d.Findings[0].Text, "Let readiness wait")

	s = newShop(t, 17)
	s.next.cold = 4 * time.Second
	s.release("2", 40, 40)
	assert.Equal(t, "troubled new:requests_lost old:requests_lost", says(s.verdict()))

	s = newShop(t, 17, noOwnCount)
	s.next.cold = 4 * time.Second
	s.release("2")
	assert.NotContains(t, s.verdict().Rollback(), "not at fault")
}

func TestOneInstanceAnswersForWhatTheBalancerCountsInItsTurn(t *testing.T) {
	for want, change := range map[string]func(*shop){
		"clean":    func(*shop) {},
		"troubled": func(s *shop) { s.processes["orders-1"].broken = 1 },
		"unknown":  func(s *shop) { s.blind = true; s.wait(2 * time.Minute) },
	} {
		s := newShop(t, 18, noOwnCount)
		s.deploy("2", func() {
			s.wait(time.Second)
			s.replace("orders-1")
			change(s)
			s.wait(25 * time.Second)
			assert.EqualValues(t, want, s.latest().On("orders-1", s.now).Result)
		})
	}
}

func TestAVersionThatFailsRequests(t *testing.T) {
	for name, counts := range map[string]func(*shop){"own": noBalancer, "balancer": noOwnCount, "both": func(*shop) {}} {
		for _, broken := range []float64{0.19, 1} {
			s := newShop(t, 5, counts)
			s.next.broken = broken
			s.release("2")
			d := s.verdict()
			require.Equal(t, "troubled new:errors new:requests_lost", says(d), name)
			assert.Regexp(t, `(1\d|2\d|100)% of requests.* none`, d.Findings[0].Text)
			assert.Contains(t, d.Rollback(), "would help: the new version is at fault")

			s.wait(time.Minute)
			s.next.broken = 0
			s.release("1")
			assert.Equal(t, "clean", says(s.verdict()), "the rollback, by %s count at %g", name, broken)
		}
	}
}

func TestAVersionThatBeginsToFailInTheWatch(t *testing.T) {
	for name, counts := range map[string]func(*shop){"own": noBalancer, "balancer": noOwnCount} {
		for _, after := range []time.Duration{30 * time.Second, 70 * time.Second, 100 * time.Second} {
			for _, broken := range []float64{0.2, 1} {
				s := newShop(t, 19, counts)
				s.release("2")
				s.wait(after)
				for _, p := range s.processes {
					p.broken = broken
				}
				s.wait(2*time.Minute - after)
				assert.Equal(t, "troubled new:errors", says(s.verdict()), "%g after %s, by %s count", broken, after, name)
				if after > time.Minute {
					assert.Contains(t, s.latest().Rollback(), "first rule out a dependency")
				}
				s.wait(deploys.WatchTime)
				assert.Equal(t, "troubled new:errors", says(s.latest()), "and it stays so")
			}
		}
	}
}

func TestAPromptRollbackIsNotChargedWithTheScrapeThatItShares(t *testing.T) {
	for _, counts := range []func(*shop){noOwnCount, func(*shop) {}} {
		for pause := time.Second; pause <= scrape+time.Second; pause += 3 * time.Second {
			s := newShop(t, 20, counts)
			s.deploy("2", func() {
				s.replace("orders-1")
				s.processes["orders-1"] = &process{startedAt: s.now, broken: 0.8}
				s.wait(4 * time.Second)
				delete(s.processes, "orders-1") // The script leaves it out of the balancer.
			})
			s.wait(pause)
			s.release("1")
			assert.Equal(t, "clean", says(s.verdict()), pause)
			assert.Contains(t, says(s.snapshot().Deploys[1]), "requests_lost", pause)
		}
	}
}

func TestAFixThatFixesNothingIsNotClean(t *testing.T) {
	for _, counts := range []func(*shop){noBalancer, noOwnCount} {
		s := newShop(t, 21, counts)
		s.next.broken = 0.3
		for _, version := range []string{"2", "3", "4"} {
			s.release(version)
			s.wait(3 * time.Minute)
			assert.Contains(t, says(s.latest()), "new:errors", version)
		}
		s.next.broken = 0
		s.release("5")
		s.wait(3 * time.Minute)
		assert.Equal(t, "clean", says(s.latest()))
	}
}

func TestARollbackThatMendsNothingIsNotClean(t *testing.T) {
	for _, counts := range []func(*shop){noBalancer, noOwnCount} {
		s := newShop(t, 22, counts)
		s.next.broken = 0.3
		for _, version := range []string{"2", "1"} {
			s.release(version)
			s.wait(3 * time.Minute)
		}
		assert.Contains(t, says(s.latest()), "troubled :errors")
		assert.Equal(t, deploys.Hold, s.latest().Verdict())
	}
}

func TestConnectionsThatTheNewVersionCutsAreItsFault(t *testing.T) {
	s := newShop(t, 23)
	s.release("2")
	s.refusing = 0.1
	s.wait(2 * time.Minute)
	assert.Equal(t, deploys.RollBack, s.verdict().Verdict())
}

func TestBurstsThatKeepComingAreErrors(t *testing.T) {
	for _, counts := range []func(*shop){noBalancer, noOwnCount} {
		s := newShop(t, 24, counts)
		s.release("2")
		began := s.now
		s.usual = func(at time.Time) float64 {
			return map[bool]float64{true: 1}[at.Sub(began)%(50*time.Second) > 30*time.Second]
		}
		s.wait(150 * time.Second)
		assert.Equal(t, "troubled new:errors", says(s.verdict()))
	}
}

func TestAnEmergencyFixIsNotChargedWithItsEmergency(t *testing.T) {
	for seed := range uint64(6) {
		s := newShop(t, seed)
		s.wait(s.scrapedAt.Add(scrape + time.Second).Sub(s.now))
		for _, p := range s.processes {
			p.broken = 1
		}
		s.wait(8 * time.Second)
		s.release("2")
		assert.Equal(t, "clean", says(s.verdict()))
	}
}

func TestAWatchInWhichNoRequestEnds(t *testing.T) {
	for rate, want := range map[float64]string{20: "unknown :not_seen", 1: "unknown :not_seen", 0.1: "clean"} {
		s := newShop(t, 25, noBalancer, func(s *shop) { s.rate = rate })
		s.release("2")
		s.rate = 0
		s.wait(2 * time.Minute)
		assert.Equal(t, want, says(s.verdict()), rate)
		assert.Contains(t, requestsCheck(s.verdict()).Text, "none ended in the watch")
	}
}

func TestAColdStartShowsAboveErrorsAllDay(t *testing.T) {
	s := newShop(t, 30, noBalancer, func(s *shop) { s.usual = steady(0.02) })
	s.next.cold = 4 * time.Second
	s.release("2")
	s.wait(time.Minute)
	assert.Equal(t, "troubled new:requests_lost", says(s.verdict()))
}

func gauged(s *shop) { s.gauged = true }

func TestRequestsThatHangAreLost(t *testing.T) {
	for name, c := range map[string]struct {
		rate, hangs float64
		set         func(*shop)
	}{
		"some":            {20, 0.1, noBalancer},
		"all":             {20, 1, noBalancer},
		"few":             {1, 0.1, noBalancer},
		"with a balancer": {20, 0.1, func(*shop) {}},
		"among streams":   {20, 0.3, func(s *shop) { s.streams = 50 }},
	} {
		s := newShop(t, 31, gauged, c.set, func(s *shop) { s.rate = c.rate })
		s.next.hangs = c.hangs
		for _, version := range []string{"2", "3"} {
			s.release(version)
			s.wait(2 * time.Minute)
			d := s.verdict()
			require.Equal(t, "troubled new:errors", says(d), "%s, version %s", name, version)
			assert.Contains(t, d.Findings[0].Text, "hanging on orders-")
			assert.Regexp(t, `and \d+ more hang`, requestsCheck(d).Text)
			lost, _ := d.LostRequests()
			assert.InEpsilon(t, s.processes["orders-1"].hung+s.processes["orders-2"].hung, lost, 0.15, name)
		}
		s.next.hangs = 0
		s.release("1")
		s.wait(2 * time.Minute)
		assert.Equal(t, "clean", says(s.verdict()), name)
		assert.Contains(t, says(s.snapshot().Deploys[1]), "new:errors", name)
	}
}

func TestStreamsAndSlowRequestsDoNotHang(t *testing.T) {
	for want, set := range map[string]func(*shop){"clean": func(s *shop) { s.streams = 400 }, "troubled new:slower": func(s *shop) { s.next.slowBy = 5 }} {
		s := newShop(t, 32, gauged, noBalancer, set)
		s.release("2")
		s.wait(3 * time.Minute)
		assert.Equal(t, want, says(s.verdict()))
	}
}

func TestRequestsInFlightWithNothingToCompareAreNoPass(t *testing.T) {
	s := newShop(t, 33, noBalancer)
	s.next.hangs = 0.1
	s.release("2")
	s.gauged = true
	s.wait(2 * time.Minute)
	assert.Equal(t, "unknown :not_seen", says(s.verdict()))
}

func TestFewFailuresThatGoOn(t *testing.T) {
	burst := func(s *shop) {
		span := record.Span{From: s.now.Add(-5 * time.Minute), Until: s.now.Add(-255 * time.Second)}
		s.usual = func(at time.Time) float64 { return map[bool]float64{true: 0.9}[span.Covers(at)] }
	}
	background := func(s *shop) { s.usual = steady(0.02) }
	for name, c := range map[string]struct {
		rate, broken float64
		set          []func(*shop)
		tries        []string
	}{
		"by the own count":       {1, 0.1, []func(*shop){noBalancer}, []string{"2"}},
		"by the balancer":        {1, 0.1, []func(*shop){noOwnCount}, []string{"2"}},
		"above a background":     {1, 0.2, []func(*shop){noBalancer, background}, []string{"2"}},
		"after an earlier burst": {3, 0.1, []func(*shop){noOwnCount, burst}, []string{"2"}},
		"in a second try":        {1, 0.15, []func(*shop){noBalancer}, []string{"2", "3"}},
	} {
		found := 0
		for seed := range uint64(20) {
			s := newShop(t, seed, append(c.set, func(s *shop) { s.rate = c.rate })...)
			s.next.broken = c.broken
			for _, version := range c.tries {
				s.release(version)
				s.wait(2 * time.Minute)
				s.verdict()
			}
			if s.latest().Result == deploys.Troubled {
				found++
				assert.True(t, name == "above a background" || !s.latest().Requests.CauseInDoubt, name)
			}
		}
		t.Log(name, found)
		assert.GreaterOrEqual(t, found, 19, name)
	}
}

// allAtOnce stops the old version before any of its requests in the deploy is counted.
func allAtOnce(s *shop) {
	s.deploy("2", func() {
		s.wait(time.Second)
		clear(s.processes)
		for _, name := range machines {
			s.stop(name, 4*time.Second, 143)
			s.start(name)
			started := s.next
			started.startedAt, s.processes[name] = s.now, &started
		}
	})
}

func TestRequestsThatCeaseAreNoPass(t *testing.T) {
	for name, counts := range map[string]func(*shop){"own": noBalancer, "balancer": noOwnCount} {
		for _, after := range []time.Duration{0, 40 * time.Second, 80 * time.Second} {
			s := newShop(t, 35, counts, func(s *shop) { s.rate = 3 })
			s.release("2")
			s.wait(after)
			s.rate = 0
			s.wait(2*time.Minute - after)
			assert.Equal(t, "unknown :not_seen", says(s.verdict()), "after %s, by %s count", after, name)
		}
		s := newShop(t, 35, counts)
		s.release("2")
		s.wait(4 * time.Minute)
		s.rate = 0
		s.wait(deploys.WatchTime)
		assert.Equal(t, "clean", says(s.latest()), "a load test that ends later, by %s count", name)
	}

	s := newShop(t, 35, noBalancer, func(s *shop) { s.rate = 3 })
	s.release("1.5")
	s.wait(15 * time.Minute)
	s.next.hangs = 1
	allAtOnce(s)
	s.wait(2 * time.Minute)
	assert.Equal(t, "unknown :not_seen", says(s.verdict()), "by the old version's whole life")
}

func TestABalancersChecksDoNotHideThatRequestsCease(t *testing.T) {
	for _, c := range []struct {
		before, after float64
		want          string
	}{{8, 0, "unknown :not_seen"}, {100, 0, "unknown :not_seen"}, {8, 8, "clean"}, {0, 0, "clean"}, {0.5, 0.1, "clean"}, {100, 10, "clean"}} {
		s := newShop(t, 35, noBalancer, underVerify, atRate(c.before), func(s *shop) { s.checked = true })
		s.release("2")
		s.rate = c.after
		s.wait(2 * time.Minute)
		assert.Equal(t, c.want, says(s.verdict()), c)
	}
}

func TestAVersionThatLosesItsCountIsNoPass(t *testing.T) {
	s := newShop(t, 36, noBalancer)
	s.next.uncounted = true
	s.release("2")
	s.wait(2 * time.Minute)
	require.Equal(t, "unknown :not_seen", says(s.verdict()))
	assert.Contains(t, s.verdict().Findings[0].Text, "its metrics are gone")
}

func TestADependencyThatWasInTroubleBefore(t *testing.T) {
	for seed := range uint64(10) {
		s := newShop(t, seed, noBalancer, func(s *shop) { s.rate = 5 })
		s.usual = steady(0.5)
		s.wait(time.Minute)
		s.release("2")
		s.wait(2 * time.Minute)
		d := s.verdict()
		require.Equal(t, "clean", says(d), seed)
		assert.InEpsilon(t, d.Requests.Failed, d.Requests.ExpectedFailed, 0.2)
	}

	s := newShop(t, 37, noBalancer, func(s *shop) { s.rate = 5 })
	s.usual = steady(0.5)
	s.wait(time.Minute)
	allAtOnce(s)
	s.wait(2 * time.Minute)
	assert.Contains(t, s.verdict().Rollback(), "first rule out a dependency", "no request of the old version's was seen")

	s = newShop(t, 37, func(s *shop) { s.rate = 3 })
	s.latency = 0.5
	s.wait(time.Minute)
	s.release("2")
	s.wait(3 * time.Minute)
	assert.Equal(t, "clean", says(s.verdict()))
}

func TestAFewLongRequestsAreNoSlowVersion(t *testing.T) {
	s := newShop(t, 38, noBalancer, func(s *shop) { s.rate = 3 })
	s.release("2")
	for range 12 {
		s.wait(31 * time.Second)
		s.processes["orders-1"].unread = s.processes["orders-1"].unread.Plus(evidence.Requests{Total: 1, Seconds: 20})
		assert.Empty(t, s.latest().Findings)
	}
}

func TestAQuietVersionThatEndsNoRequest(t *testing.T) {
	s := newShop(t, 28, noBalancer, func(s *shop) { s.rate = 1 })
	s.next.hangs = 1
	s.release("2")
	s.wait(2 * time.Minute)
	assert.Equal(t, "unknown :not_seen", says(s.verdict()))
}

func TestASlowVersionWithFewRequestsIsWaitedFor(t *testing.T) {
	s := newShop(t, 27, noBalancer, func(s *shop) { s.rate = 0.6 })
	s.next.slowBy = 3
	s.release("2")
	s.wait(2 * time.Minute)
	assert.Equal(t, "troubled new:slower", says(s.verdict()))
}

func TestInstancesThatAreNeverPutBack(t *testing.T) {
	s := newShop(t, 6)
	s.release("2")
	s.refusing = 1
	d := s.verdict()
	require.Equal(t, "troubled :errors :requests_lost", says(d))
	assert.Contains(t, d.Findings[0].Text, "check that the balancer has the instances back")

	s.wait(3 * time.Minute)
	s.refusing = 0
	s.wait(2 * time.Minute)
	outage := s.snapshot().Workloads[0].Time[slices.Index(record.Statuses[:], record.Outage)]
	assert.InDelta(t, 200, outage.Seconds(), 30)
	assert.Equal(t, s.failed, s.latest().Requests.Failed)
}

func TestASlowVersionIsNoNormForItsSecondTry(t *testing.T) {
	s := newShop(t, 34, noBalancer)
	s.next.slowBy = 0.5
	for _, version := range []string{"2", "3"} {
		s.release(version)
		s.wait(3 * time.Minute)
		assert.Equal(t, "troubled new:slower", says(s.verdict()), version)
	}
}

func TestASlowVersionIsFoundOnceWarm(t *testing.T) {
	for _, counts := range []func(*shop){noBalancer, noOwnCount} {
		s := newShop(t, 7, counts)
		s.next.slowBy = 0.5
		s.release("2")
		require.Equal(t, "clean", says(s.verdict()), "it may yet be a warm-up")
		s.wait(20 * time.Second)
		assert.Contains(t, fmt.Sprint(s.latest().Checks()), "speed: not judged")
		s.wait(60 * time.Second)
		d := s.latest()
		require.Equal(t, "troubled new:slower", says(d))
		assert.InDelta(t, 0.01, d.Requests.MeanSecondsBefore, 0.002)
		assert.InDelta(t, 0.51, d.Requests.MeanSecondsAfter, 0.1)
	}
}

func TestABalancerThatCannotBeReadIsNoPass(t *testing.T) {
	down := evidence.RequestsUnread{Why: evidence.Note{Text: "Prometheus is down."}}
	for name, c := range map[string]struct {
		unread evidence.Fact
		set    func(*shop)
		want   string
		cause  string
	}{
		"it fails":            {down, func(*shop) {}, "unknown :not_seen", "Prometheus is down"},
		"it has always":       {down, noBalancer, "unknown :not_seen", "Prometheus is down"},
		"its scrapes cease":   {nil, func(*shop) {}, "unknown :not_seen", "lacks the scrapes"},
		"there is no backend": {evidence.RequestsUnread{Why: evidence.Note{Text: "No backend."}, NoBackend: true}, noBalancer, "clean", "No backend"},
	} {
		s := newShop(t, 8, c.set)
		if s.blind = true; c.unread != nil {
			s.report("", s.now, c.unread)
		}
		s.release("2", 40)
		d := s.verdict()
		assert.Equal(t, c.want, says(d), name)
		assert.False(t, requestsCheck(d).Observed, name)
		assert.Contains(t, requestsCheck(d).Text, c.cause, name)
	}
}

func TestABalancerThatIsNoLongerReadIsNotWaitedFor(t *testing.T) {
	s := newShop(t, 11)
	s.blind = true
	s.core.ForgetBalancers(s.now)
	s.release("2")
	d := s.verdict()
	assert.Equal(t, "clean", says(d))
	assert.True(t, d.Requests.Own)
}

func TestNoRequestIsNoObservation(t *testing.T) {
	s := newShop(t, 9, func(s *shop) { s.rate = 0 })
	s.release("2")
	d := s.verdict()
	assert.Nil(t, d.Requests)
	assert.Equal(t, "requests: not observed", requestsCheck(d).String())
}

func TestCountsAreStoredOnlyInADeploy(t *testing.T) {
	s := newShop(t, 10, func(s *shop) { s.usual = steady(0.001) })
	s.save()
	s.wait(10 * time.Minute)
	changes, err := s.core.TakeUnsaved()
	require.NoError(t, err)
	assert.Len(t, changes["records"], 1, "only the clock")

	s.release("2", 40)
	before := s.verdict()
	s.wait(20 * time.Second)
	s.restartExporter(2 * time.Second)
	assert.Equal(t, before.Requests.Failed, s.latest().Requests.Failed)
}

func TestPreStopAdvice(t *testing.T) {
	for _, c := range []struct {
		preStop          time.Duration
		comeFor, readFor int
		want             string
	}{
		{5 * time.Second, 2, 5, ""},
		{5800 * time.Millisecond, 4, 9, "In 2 stops, requests kept coming for up to 4 s after the deletion, and preStop is 5.8 s. Set preStop to 9 s."},
		{5 * time.Second, 4, 9, "In 2 stops, requests kept coming for up to 4 s after the deletion, and preStop is 5 s. They had not ceased when the port closed, so that is a lower bound. Set preStop to 9 s or more."},
		{5 * time.Second, 5, 5, "In 2 stops, requests kept coming for up to 5 s after the deletion, and preStop is 5 s. They had not ceased when the port closed, so that is a lower bound. Set preStop to 10 s or more."},
	} {
		w := onKubernetes(t)
		for _, name := range []string{"a1", "b1"} {
			w.listings[name].Platform.PreStop = c.preStop
			w.tell(name, w.listings[name], evidence.StopAnnounced{Reason: evidence.ReasonDeploy, Budget: 30 * time.Second})
			for second := range c.readFor {
				counted := evidence.RequestsCounted{From: w.now}
				if w.wait(time.Second); second < c.comeFor {
					counted.Total = 3
				}
				w.tell(name, counted)
			}
			w.tell(name, evidence.Exited{Code: new(0)}, evidence.Unlisted{})
			delete(w.answers, name)
			w.wait(10 * time.Second)
		}
		workload, said := w.snapshot().Workloads[0], ""
		for _, note := range workload.Deploys.Advice {
			said += note.Text + " " + note.Fix
		}
		assert.Equal(t, c.want, said)
		assert.InDelta(t, 2*c.comeFor, workload.LastRequestDelay.Seconds, 0.01)
	}
}

// during gives a share of failures for some time that is over.
func (s *shop) during(ago, length time.Duration, share float64) func(time.Time) float64 {
	span := record.Span{From: s.now.Add(-ago), Until: s.now.Add(length - ago)}
	return func(at time.Time) float64 { return map[bool]float64{true: share}[span.Covers(at)] }
}

func TestAnIncidentInTheBalancersHourExcusesNoLossAtAStop(t *testing.T) {
	for seed := range uint64(6) {
		s := newShop(t, seed, atRate(6), func(s *shop) { s.usual = s.during(8*time.Minute, time.Minute, 1) })
		s.release("2", 5)
		assert.Equal(t, "troubled old:requests_lost", says(s.verdict()), "at one stop, seed %d", seed)

		s = newShop(t, seed, atRate(6), func(s *shop) { s.blind, s.usual = true, steady(0) })
		s.blind = false
		s.wait(20 * time.Second)
		s.usual = steady(0.7)
		s.wait(time.Duration(20+2*seed) * time.Second)
		s.usual = steady(0)
		s.wait(45 * time.Second)
		s.release("2", 12, 15)
		d := s.verdict()
		assert.Equal(t, "troubled old:requests_lost", says(d), "in a short history, seed %d", seed)
		assert.Zero(t, d.Requests.ExpectedFailed, seed)
	}
}

func TestASlowSpellInTheBalancersHourExcusesNoSlowVersion(t *testing.T) {
	for _, since := range []time.Duration{45 * time.Second, 7 * time.Minute, 40 * time.Minute} {
		for slowBy, want := range map[float64]string{0: "clean", 0.4: "troubled new:slower"} {
			s := newShop(t, 39, noOwnCount, atRate(5), func(s *shop) { s.blind = true })
			s.blind = false
			s.wait(time.Minute)
			s.latency = 10
			s.wait(time.Minute)
			s.latency = 0.02
			s.wait(since)
			s.next.slowBy = slowBy
			assert.Equal(t, want, says(s.gate("2")), since)
		}
	}

	s := newShop(t, 39, underVerify, atRate(5), func(s *shop) { s.latency = 0.5 })
	s.latency = 0.02
	s.wait(45 * time.Second)
	s.next.slowBy = 0.4
	assert.Equal(t, "troubled new:slower", says(s.gate("2")), "where the spell fills the hour, the sample tells")
}

func TestSlowRequestsThatAStopCutsOffAreNotPutDownToTheBalancer(t *testing.T) {
	s := newShop(t, 40, atRate(6), func(s *shop) { s.latency = 1.5 })
	s.release("2", 4, 6)
	assert.Contains(t, s.verdict().Findings[0].Text, "cut off")
}

func TestFailuresThatBothVersionsAnswerAreNotPutDownToEither(t *testing.T) {
	s := newShop(t, 41)
	s.deploy("2", func() {
		delete(s.processes, "orders-1")
		s.replace("orders-1")
		s.processes["orders-1"] = &process{startedAt: s.now}
		s.wait(4 * time.Second)
		s.usual = s.during(0, 3*time.Second, 1)
		s.wait(8 * time.Second)
		delete(s.processes, "orders-2")
		s.replace("orders-2")
		s.processes["orders-2"] = &process{startedAt: s.now}
	})
	d := s.verdict()
	require.Equal(t, "troubled :requests_lost", says(d))
	assert.Contains(t, d.Findings[0].Text, "Both versions answered them")
}
