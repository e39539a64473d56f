package deploys_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/core/deploys"
	"github.com/availexporter/availexporter/internal/core/evidence"
)

// stopBoth leaves no instance ready for a time. A balancer may hold the requests of that time back.
func (s *shop) stopBoth(length time.Duration, heldBack bool) {
	s.deploy("2", func() {
		s.wait(deploys.FirstSample)
		clear(s.processes)
		for _, name := range machines {
			s.tell(name, evidence.StopAnnounced{Reason: evidence.ReasonDeploy}, evidence.Exited{Code: new(0)})
			s.answers[name] = refused
		}
		s.wait(length)
		for _, name := range machines {
			s.answers[name], s.processes[name] = yes, &process{startedAt: s.now}
		}
		if heldBack {
			s.serve(s.now, length)
		}
		s.wait(time.Second)
	})
	s.wait(2 * time.Minute)
}

func TestRequestsThatFoundNoInstanceAreMissed(t *testing.T) {
	for seed := range uint64(10) {
		s := newShop(t, seed, noBalancer, atRate(20))
		s.stopBoth(10*time.Second, false)
		d := s.verdict()
		require.Equal(t, "failed :outage old:requests_lost", says(d), seed)
		lost, _ := d.LostRequests()
		assert.InDelta(t, 200, lost, 50)

		s = newShop(t, seed, noBalancer, atRate(20))
		s.stopBoth(10*time.Second, true)
		assert.Equal(t, "failed :outage", says(s.verdict()), "they came late")

		s = newShop(t, seed, noBalancer, atRate(0), func(s *shop) { s.checked = true })
		s.stopBoth(40*time.Second, false)
		assert.Equal(t, "failed :outage", says(s.verdict()), "they were health checks")
	}
}

func TestALongDrainDoesNotHideThatRequestsNeverCameBack(t *testing.T) {
	s := newShop(t, 1, noBalancer, atRate(7))
	s.deploy("2", func() {
		s.wait(deploys.FirstSample)
		s.rate = 0
		s.wait(2 * time.Minute)
		for _, name := range machines {
			s.replace(name)
			s.processes[name] = &process{startedAt: s.now}
		}
	})
	s.wait(2 * time.Minute)
	assert.Equal(t, "unknown :not_seen", says(s.verdict()))
}
