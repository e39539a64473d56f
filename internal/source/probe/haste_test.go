package probe_test

import (
	"net/http"
	"slices"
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

// changingRig has an instance that served for a minute, and is now being replaced. Its server answers a path no sooner than it is told.
func changingRig(t *testing.T, state evidence.State, endpoints target.Endpoints, answersAt func(path string) time.Time) *rig {
	r := &rig{Network: sim.NewNetwork(), t: t, open: map[string]bool{}}
	var err error
	r.Prober, err = probe.New(probe.Settings{}, r, probe.Options{Network: r, Changing: func(evidence.InstanceID) bool { return true }})
	require.NoError(t, err)
	r.Add(address, sim.NewService())
	var stopped atomic.Bool
	r.answerWith(func(req *http.Request) (*http.Response, error) {
		var wait time.Duration
		if stopped.Load() {
			wait = time.Until(answersAt(req.URL.Path))
		}
		select {
		case <-time.After(wait):
		case <-req.Context().Done():
			return nil, req.Context().Err()
		}
		return page{map[bool]int{true: 200, false: 404}[req.URL.Path == "/health"], "ok"}.response(), nil
	})
	r.watch(endpoints)
	r.pass(time.Minute)
	r.locked(func() { r.state = state })
	stopped.Store(true)
	return r
}

func TestAServerThatListensBeforeItHasLoadedIsSeenReadyAtOnce(t *testing.T) {
	for n, endpoints := range slices.Repeat([]target.Endpoints{{Readiness: fromSpec("/health")}, bare}, 2) {
		state := []evidence.State{evidence.Draining, evidence.Starting}[n/2]
		for boot := 6 * time.Second; boot < 100*time.Second; boot += 1700 * time.Millisecond {
			synctest.Test(t, func(t *testing.T) {
				loaded := time.Now().Add(time.Minute + boot)
				r := changingRig(t, state, endpoints, func(string) time.Time { return loaded })
				defer r.Close()
				r.pass(boot + time.Second)
				probes := facts[evidence.Probed](r)
				assert.Equal(t, evidence.Yes, probes[len(probes)-1].Answer, "case %d, after %s", n, boot)
			})
		}
	}
}

func TestACheckThatHangsInADrainIsStillAskedRarely(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked atomic.Int64
		r := changingRig(t, evidence.Draining, target.Endpoints{Readiness: fromSpec("/health")}, func(path string) time.Time {
			if path != "/health" {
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
