package deploys_test

import (
	"flag"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/core/deploys"
	"github.com/availexporter/availexporter/internal/core/record"
)

var (
	simulated = flag.Int("simulated", 100, "how many deploys with requests to simulate")
	firstSeed = flag.Uint64("simulated.seed", 0, "the seed of the first")
)

func (s *shop) between(low, high float64) float64 {
	return low * math.Pow(high/low, s.random.Float64())
}

// anyService draws a rate, a latency, who counts, and how many streams stay open. Half have rare long requests, and a quarter do not wait for a sample.
func anyService(s *shop) {
	s.rate, s.latency = s.between(0.1, 1000), s.between(0.002, 0.3)
	s.balanced, s.counting = true, s.random.IntN(2) == 0
	s.gauged, s.streams = s.random.IntN(2) == 0, s.random.Int64N(2)*int64(s.between(1, 1000))
	s.long, s.longSeconds = float64(s.random.IntN(2))*s.between(0.0005, 0.1), s.between(0.5, 30)
	waits := s.random.IntN(4)
	s.verified, s.notified = waits < 2, waits == 2
}

// anyErrors draws a steady share of failures for most services. Over half also have bursts, every 3 to 15 minutes on average,
// in which 1% to 30% of requests fail for 5 to 45 seconds.
func anyErrors(s *shop) {
	if s.random.IntN(4) == 0 {
		s.balanced, s.counting = false, true
	}
	base := 0.0
	if s.random.Float64() < 0.7 {
		base = s.between(1e-5, 0.05)
	}
	var bursts []record.Span
	var shares []float64
	gap, height := s.between(180, 900), s.between(0.01, 0.3)
	for at, bursty := s.now.Add(-time.Hour), s.random.Float64() < 0.6; bursty && at.Before(s.now.Add(20*time.Minute)); {
		at = at.Add(time.Duration(s.random.ExpFloat64() * gap * float64(time.Second)))
		bursts = append(bursts, record.Span{From: at, Until: at.Add(time.Duration(s.between(5, 45) * float64(time.Second)))})
		shares = append(shares, height*(0.5+s.random.Float64()))
	}
	s.usual = func(at time.Time) float64 {
		for len(bursts) > 0 && !at.Before(bursts[0].Until) {
			bursts, shares = bursts[1:], shares[1:]
		}
		if len(bursts) > 0 && bursts[0].Covers(at) {
			return base + shares[0]
		}
		return base
	}
}

func TestHealthyDeploysRarelyGetAFinding(t *testing.T) {
	t.Parallel()
	blamed := 0
	for n := range uint64(*simulated) {
		s := newShop(t, *firstSeed+n, anyService, anyErrors)
		s.release("2")
		d := s.verdict()
		for len(d.Findings) == 0 && d.Phase != deploys.Final {
			s.wait(time.Minute)
			d = s.latest()
		}
		if len(d.Findings) > 0 {
			blamed++
			t.Logf("seed %d, %.1f a second, balancer %t, after %.0f s: %s, %s", *firstSeed+n, s.rate, s.balanced, d.WatchedSeconds, says(d), d.Findings[0])
		}
	}
	t.Logf("%d of %d got a finding", blamed, *simulated)
	assert.LessOrEqual(t, blamed, max(1, *simulated/1000))
}

func TestDeploysThatLoseTwentyRequestsGetAFinding(t *testing.T) {
	t.Parallel()
	missed := 0
	for n := range uint64(*simulated) {
		// A quiet service fails up to one request a minute, and up to one in a hundred.
		s := newShop(t, *firstSeed+n, anyService, func(s *shop) { s.usual = steady(s.random.Float64() * min(0.01, 1/(60*s.rate))) })
		first := s.random.Int64N(21)
		s.release("2", first, 20-first)
		if d := s.verdict(); !slices.ContainsFunc(d.Findings, func(f deploys.Finding) bool { return f.Kind == deploys.RequestsLost }) {
			missed++
			t.Logf("seed %d, %.1f a second: %s", *firstSeed+n, s.rate, d.Requests)
		}
	}
	t.Logf("%d of %d were missed", missed, *simulated)
	assert.LessOrEqual(t, missed, *simulated/100)
}

func TestTheOldVersionsRequestsDoNotCountTowardsTheEndOfAWarmUp(t *testing.T) {
	for _, seed := range []uint64{918732, 817734, 816048} { // Each has about one request a second, and a balancer that times them.
		s := newShop(t, seed, anyService, anyErrors)
		s.release("2")
		for range 30 {
			s.wait(5 * time.Second)
			require.Empty(t, s.latest().Findings, seed)
		}
	}
}
