package deploys_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/core/deploys"
	"github.com/availexporter/availexporter/internal/core/evidence"
)

func TestAnOldIncidentInAProcessesLifeExcusesNothing(t *testing.T) {
	for want, next := range map[string]process{"new:errors": {broken: 0.2}, "new:slower": {slowBy: 0.5}} {
		s := newShop(t, 26, noBalancer, func(s *shop) { s.rate = 100 })
		for _, p := range s.processes {
			p.unread = p.unread.Plus(evidence.Requests{Total: 1e5, Failed: 1e5, Seconds: 1e6})
		}
		s.next = next
		s.release("2")
		s.wait(150 * time.Second)
		assert.Contains(t, says(s.verdict()), want)
	}
}

func pastIncident(s *shop) {
	for _, p := range s.processes {
		p.unread = p.unread.Plus(evidence.Requests{Total: p.unread.Total / 3, Failed: p.unread.Total / 3})
	}
}

func TestErrorsThatOnlyAProcessesWholeLifeExcusesAreNoPass(t *testing.T) {
	for _, rate := range []float64{2, 5, 20} {
		for _, broken := range []float64{0, 0.1, 0.25} {
			s := newShop(t, 29, noBalancer, func(s *shop) { s.rate = rate })
			pastIncident(s)
			s.next.broken = broken
			s.release("2")
			s.wait(2 * time.Minute)
			assert.Equal(t, broken == 0, s.verdict().Result == deploys.Clean, "%g of %g a second: %s", broken, rate, s.verdict().Findings)
		}
	}
	s := newShop(t, 29, noBalancer, func(s *shop) { s.usual = steady(0.2) })
	s.release("2")
	s.wait(2 * time.Minute)
	assert.Equal(t, "clean", says(s.verdict()), "the old version failed as many to its end")
}

func underVerify(s *shop) { s.verified = true }

func atRate(perSecond float64) func(*shop) { return func(s *shop) { s.rate = perSecond } }

// withPast gives the processes' unread requests a share of failures and a mean time.
func (s *shop) withPast(share, mean float64) {
	for _, p := range s.processes {
		p.unread.Failed, p.unread.Seconds = int64(share*float64(p.unread.Total)), mean*float64(p.unread.Total)
	}
}

// gate deploys a version, and gives the result after verify's watch.
func (s *shop) gate(version string) *deploys.Deploy {
	s.release(version)
	s.wait(2 * time.Minute)
	return s.verdict()
}

func TestASampleTellsAPastIncidentFromErrorsAllDay(t *testing.T) {
	for _, c := range []struct{ rate, share float64 }{{8, 0.04}, {14, 0.04}, {50, 0.02}, {500, 0.01}} {
		for seed := range uint64(5) {
			s := newShop(t, seed, noBalancer, underVerify, atRate(c.rate))
			s.withPast(c.share, 0.01)
			s.next.broken = c.share
			d := s.gate("2")
			require.Contains(t, says(d), "troubled new:errors", c)
			assert.Contains(t, d.Findings[0].Text, "the old did to none")
			assert.Zero(t, d.Requests.ExpectedFailed)

			s = newShop(t, seed, noBalancer, underVerify, atRate(c.rate), func(s *shop) { s.usual = steady(c.share) })
			assert.Equal(t, "clean", says(s.gate("2")), c)
			assert.Less(t, s.sampled, 20*time.Second, c)
		}
	}
}

func TestASampleTellsAPastSlowSpellFromASlowService(t *testing.T) {
	for _, rate := range []float64{1, 3, 100} {
		for slowBy, want := range map[float64]string{0: "clean", 0.7: "troubled new:slower"} {
			s := newShop(t, 1, noBalancer, underVerify, atRate(rate))
			s.withPast(0, 0.3)
			s.next.slowBy = slowBy
			d := s.gate("2")
			require.Equal(t, want, says(d), rate)
			assert.Equal(t, slowBy > 0, d.Requests.MeanSecondsBefore < 0.02)
		}
	}
}

func TestASampleThatLacksTheRareLongRequestsBlamesNoVersion(t *testing.T) {
	for seed := range uint64(20) {
		s := newShop(t, seed, noBalancer, underVerify, atRate(30), func(s *shop) { s.long, s.longSeconds = 0.005, 30 })
		s.release("2")
		for range 30 {
			s.wait(15 * time.Second)
			require.Empty(t, s.latest().Findings, seed)
		}
	}
}

func TestADeployIsHeldBackOnlyWhereASampleCanTell(t *testing.T) {
	for name, c := range map[string]struct {
		rate, share float64
		set         func(*shop)
		want        time.Duration
	}{
		"after an incident":    {6, 0.04, noBalancer, deploys.LongestSample},
		"with no past trouble": {6, 0, noBalancer, 5 * time.Second},
		"with few requests":    {0.2, 0.01, noBalancer, 5 * time.Second},
		"with a balancer":      {6, 0.04, func(*shop) {}, 5 * time.Second},
		"in an emergency":      {6, 0.04, func(s *shop) { s.balanced, s.usual = false, steady(0.5) }, 5 * time.Second},
	} {
		s := newShop(t, 2, underVerify, atRate(c.rate), c.set)
		s.withPast(c.share, 0.01)
		s.release("2")
		assert.Equal(t, c.want, s.sampled, name)
	}

	for share, want := range map[float64]time.Duration{0: deploys.FirstSample, 0.02: deploys.LongestSample} {
		s := newShop(t, 2, atRate(8), noBalancer, func(s *shop) { s.notified = true })
		s.withPast(share, 0.01)
		s.release("2")
		assert.Equal(t, want, s.sampled, "under notify")
	}

	for version, want := range map[string]time.Duration{"3": deploys.LongestSample, "1": 5 * time.Second} {
		s := newShop(t, 2, underVerify, atRate(6), noBalancer)
		s.release("2")
		s.wait(3 * time.Hour)
		s.withPast(0.04, 0.01)
		s.release(version)
		assert.Equal(t, want, s.sampled, "and never in a rollback")
	}
}

func TestWithNoSampleTheOldVersionsOwnWatchTells(t *testing.T) {
	for name, c := range map[string]struct {
		usual, share, mean float64
		next               process
		want               string
	}{
		"errors after an incident":      {share: 0.04, mean: 0.01, next: process{broken: 0.04}, want: "unknown :not_seen"},
		"slowness after a slow spell":   {mean: 0.3, next: process{slowBy: 0.7}, want: "unknown :not_seen"},
		"a good version after both":     {share: 0.04, mean: 0.3, want: "clean"},
		"errors that it had from birth": {usual: 0.2, share: 0.2, mean: 0.01, want: "clean"},
	} {
		s := newShop(t, 3, noBalancer, func(s *shop) { s.usual = steady(c.usual) })
		s.release("1.5")
		s.wait(3 * time.Hour)
		s.withPast(c.share, c.mean)
		s.next = c.next
		allAtOnce(s)
		s.wait(2 * time.Minute)
		assert.Equal(t, c.want, says(s.verdict()), name)
	}
}

func TestErrorsWithLittleToCompareThemWithAreNoPass(t *testing.T) {
	for _, c := range []struct {
		lifetime evidence.Requests
		broken   float64
		want     deploys.Result
	}{{evidence.Requests{}, 0.5, deploys.Troubled}, {evidence.Requests{}, 0.12, deploys.Unknown}, {evidence.Requests{Total: 20, Failed: 1}, 0.12, deploys.Unknown}} {
		s := newShop(t, 4, noBalancer, atRate(5))
		for _, p := range s.processes {
			p.unread = c.lifetime
		}
		s.next.broken, s.rate = c.broken, 0
		allAtOnce(s)
		s.rate = 5
		s.wait(2 * time.Minute)
		assert.Equal(t, c.want, s.verdict().Result, c)
	}
}

// passes counts the clean results of 20 deploys, whose new version fails a share of the requests.
func passes(t *testing.T, past, broken float64, set ...func(*shop)) (clean int) {
	for seed := range uint64(20) {
		s := newShop(t, seed, append(set, noBalancer)...)
		s.withPast(past, 0.01)
		if s.next.broken = broken; s.gate("2").Result == deploys.Clean {
			clean++
		}
	}
	return clean
}

func TestFewErrorsAreNoPassIfTheOldVersionSpeaksAgainstThem(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		rate, past, broken float64
		verified           bool
	}{
		"by its sample":                     {8, 0.02, 0.02, true},
		"by its sample, with fewer":         {20, 0.01, 0.01, true},
		"by a life with a few failures":     {6, 0.001, 0.02, false},
		"by a life that holds an incident":  {6, 0.2, 0.02, false},
		"by a life with a third as many":    {50, 0.004, 0.014, false},
		"by a life with none, though short": {6, 0, 0.015, false},
	} {
		assert.LessOrEqual(t, passes(t, c.past, c.broken, atRate(c.rate), func(s *shop) { s.verified = c.verified }), 1, name)
	}
}

func TestErrorsAllDayPassAndTheReportSaysWhatThatRestsOn(t *testing.T) {
	t.Parallel()
	allDay := func(s *shop) { s.usual = steady(0.02) }
	for _, rate := range []float64{1, 6, 20} {
		assert.Equal(t, 20, passes(t, 0.02, 0, atRate(rate), allDay), rate)
		assert.Equal(t, 20, passes(t, 0.02, 0, atRate(rate), allDay, underVerify), rate)
	}

	s := newShop(t, 1, noBalancer, allDay, atRate(50))
	allAtOnce(s)
	s.wait(2 * time.Minute)
	require.Equal(t, "clean", says(s.verdict()))
	assert.Contains(t, fmt.Sprint(s.verdict().Checks()), "errors: taken to be usual")

	s = newShop(t, 1, noBalancer, allDay, atRate(50), underVerify)
	assert.NotContains(t, fmt.Sprint(s.gate("2").Checks()), "errors:")
}

func TestAShiftToASlowRouteBlamesNoVersion(t *testing.T) {
	for _, balanced := range []bool{false, true} {
		for _, c := range []struct {
			reports, slowBy float64
			want            string
		}{{0.3, 0, "clean"}, {0.01, 0.4, "troubled new:slower"}, {0.1, 1, "troubled new:slower"}} {
			s := newShop(t, 5, underVerify, func(s *shop) { s.balanced, s.reports = balanced, 0.01 })
			s.next.slowBy = c.slowBy
			s.release("2")
			s.reports = c.reports
			s.wait(2 * time.Minute)
			require.Equal(t, c.want, says(s.verdict()), c)
			assert.Equal(t, c.want == "clean", s.verdict().Requests.ShiftedToSlowRoutes)
		}
	}
}

func TestAnIncidentThatFillsMostOfAShortHistoryIsNotUsual(t *testing.T) {
	s := newShop(t, 6, noOwnCount, atRate(10), func(s *shop) { s.blind = true })
	s.blind, s.unscraped, s.scrapedAt = false, evidence.Requests{Total: 600, Failed: 54}, s.now.Add(-45*time.Second)
	s.wait(25 * time.Second)
	s.next.broken = 0.04
	d := s.gate("2")
	assert.Contains(t, says(d), "new:errors", d.Requests)

	s = newShop(t, 6, noOwnCount, atRate(10), func(s *shop) { s.blind = true })
	s.blind, s.unscraped, s.scrapedAt = false, evidence.Requests{Total: 300, Failed: 45}, s.now.Add(-30*time.Second)
	s.wait(25 * time.Second)
	s.release("2")
	s.wait(5 * time.Minute)
	assert.Zero(t, s.latest().Requests.ExpectedFailed, "nor once the counts are old enough to be joined")
}

func TestAShiftToAFlakyRouteBlamesNoVersion(t *testing.T) {
	for _, balanced := range []bool{false, true} {
		for broken, want := range map[float64]string{0: "clean", 0.3: "troubled new:errors"} {
			s := newShop(t, 5, underVerify, func(s *shop) { s.balanced, s.reports, s.flaky = balanced, 0.1, 0.15 })
			s.next.broken = broken
			s.release("2")
			s.reports = 0.6
			s.wait(2 * time.Minute)
			assert.Contains(t, says(s.verdict()), want, balanced)
		}
	}
}

func TestABalancerThatHasSeenLittleLeavesTheSampleToTell(t *testing.T) {
	for broken, passes := range map[float64]bool{0: true, 0.03: false} {
		s := newShop(t, 6, underVerify, atRate(6), func(s *shop) { s.blind = true })
		s.withPast(0.08, 0.01)
		s.blind, s.unscraped, s.scrapedAt = false, evidence.Requests{Total: 300, Failed: 40}, s.now.Add(-45*time.Second)
		s.wait(25 * time.Second)
		s.next.broken = broken
		assert.Equal(t, passes, s.gate("2").Result == deploys.Clean, broken)
	}
}
