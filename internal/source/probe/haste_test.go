package probe_test

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/sim"
	"github.com/availexporter/availexporter/internal/source/probe"
	"github.com/availexporter/availexporter/internal/target"
)

func TestAChangingInstanceIsProbedAsOftenAsItCanBear(t *testing.T) {
	for name, c := range map[string]struct {
		interval, check time.Duration
		// want is the number of probes in a minute.
		want int
	}{
		"a quick document": {want: 300},
		"a slow one":       {check: 300 * time.Millisecond, want: 20},
		"a long interval":  {interval: time.Minute, want: 10},
	} {
		synctest.Test(t, func(t *testing.T) {
			var changing atomic.Bool
			r := &rig{Network: sim.NewNetwork(), t: t, open: map[string]bool{}}
			var err error
			r.Prober, err = probe.New(probe.Settings{Interval: c.interval}, r, probe.Options{Network: r, Changing: func(evidence.InstanceID) bool { return changing.Load() }})
			require.NoError(t, err)
			defer r.Close()
			service := sim.NewService(sim.Indicator{Name: "db", Delay: c.check})
			service.Update(func(s *sim.Script) { s.NoProbes, s.NoComponents = true, true })
			r.Add(address, service)
			r.watch(target.Endpoints{Base: "http://" + address})
			inAMinute := func() int {
				time.Sleep(time.Minute)
				before := service.Requests("/actuator/health")
				time.Sleep(time.Minute)
				return service.Requests("/actuator/health") - before
			}
			usual := inAMinute()
			changing.Store(true)
			assert.InDelta(t, c.want, inAMinute(), 2, name)
			changing.Store(false)
			assert.InDelta(t, usual, inAMinute(), 1, name)
		})
	}
}

// changingRig has an instance that is being replaced, and whose server answers a path no sooner than it is told.
func changingRig(t *testing.T, state evidence.State, answersAt func(path string) time.Time) *rig {
	r := &rig{Network: sim.NewNetwork(), t: t, open: map[string]bool{}}
	var err error
	r.Prober, err = probe.New(probe.Settings{}, r, probe.Options{Network: r, Changing: func(evidence.InstanceID) bool { return true }})
	require.NoError(t, err)
	r.locked(func() { r.state = state })
	r.answerWith(func(req *http.Request) (*http.Response, error) {
		select {
		case <-time.After(time.Until(answersAt(req.URL.Path))):
		case <-req.Context().Done():
			return nil, req.Context().Err()
		}
		return &http.Response{StatusCode: map[bool]int{true: 200, false: 404}[req.URL.Path == "/ready"], ContentLength: -1, Body: io.NopCloser(strings.NewReader("ok"))}, nil
	})
	r.watch(target.Endpoints{Readiness: fromSpec("/ready")})
	return r
}

func TestAServerThatListensBeforeItHasLoadedIsSeenReadyAtOnce(t *testing.T) {
	for _, state := range []evidence.State{evidence.Draining, evidence.Starting} {
		for boot := 3 * time.Second; boot < 100*time.Second; boot += 1700 * time.Millisecond {
			synctest.Test(t, func(t *testing.T) {
				loaded := time.Now().Add(boot)
				r := changingRig(t, state, func(string) time.Time { return loaded })
				defer r.Close()
				r.pass(boot + 2100*time.Millisecond)
				probes := facts[evidence.Probed](r)
				assert.Equal(t, evidence.Yes, probes[len(probes)-1].Answer, "%s, after %s", state, boot)
			})
		}
	}
}

func TestACheckThatHangsInADrainIsStillAskedRarely(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked atomic.Int64
		r := changingRig(t, evidence.Draining, func(path string) time.Time {
			if path != "/ready" {
				return time.Now()
			}
			asked.Add(1)
			return time.Now().Add(time.Hour)
		})
		defer r.Close()
		r.pass(time.Minute)
		assert.LessOrEqual(t, asked.Load(), int64(6))
	})
}
