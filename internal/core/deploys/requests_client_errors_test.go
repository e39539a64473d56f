package deploys_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/core/deploys"
	"github.com/availexporter/availexporter/internal/core/evidence"
)

func TestAVersionThatTurnsItsClientsAway(t *testing.T) {
	for name, counts := range map[string]func(*shop){"own": noBalancer, "balancer": noOwnCount, "both": func(*shop) {}} {
		for _, rate := range []float64{1, 50} {
			s := newShop(t, 1, counts, underVerify, atRate(rate))
			s.next.forbids = 0.9
			for _, version := range []string{"2", "3"} {
				d := s.gate(version)
				require.Equal(t, "troubled new:errors", says(d), "version %s at %g a second, by %s count", version, rate, name)
				assert.Contains(t, d.Findings[0].Text, "of requests get a 4xx")
				assert.Equal(t, deploys.RollBack, d.Verdict())
				lost, _ := d.LostRequests()
				assert.Greater(t, float64(lost), 80*rate)
			}
			s.next.forbids = 0
			assert.Equal(t, "clean", says(s.gate("1")), name)
			assert.Contains(t, says(s.snapshot().Deploys[1]), "new:errors", name)
		}
	}
}

func TestClientErrorsThatAreNotTheDeploys(t *testing.T) {
	for _, counts := range []func(*shop){noBalancer, noOwnCount} {
		for _, rate := range []float64{0, 0.1, 2, 50} {
			s := newShop(t, 2, counts, underVerify, atRate(rate))
			s.release("2")
			s.scanned = 200
			s.wait(2 * time.Minute)
			assert.Equal(t, "clean", says(s.verdict()), "a scanner beside %g a second", rate)
		}

		s := newShop(t, 2, counts, underVerify)
		s.next.forbids = 0.9
		for _, p := range s.processes {
			p.forbids = 0.9
		}
		s.wait(time.Minute)
		assert.Equal(t, "clean", says(s.gate("2")), "a key that ran out before the deploy")
	}
}

func TestAVersionThatFindsNoPathIsNoPassBehindABalancer(t *testing.T) {
	s := newShop(t, 3, underVerify)
	s.release("2")
	everySecond := s.everySecond
	s.everySecond = func() {
		for _, p := range s.processes {
			p.unread = evidence.Requests{} // An instance's count leaves its 404s out, and this balancer has no series for them.
		}
		s.readOwnCounts()
		everySecond()
	}
	s.wait(2 * time.Minute)
	assert.Equal(t, "unknown :not_seen", says(s.verdict()))
}
