package probe_test

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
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

const (
	address       = "orders-1:8080"
	base          = "http://" + address
	rootPath      = "/actuator/health"
	readinessPath = rootPath + "/readiness"
	livenessPath  = rootPath + "/liveness"
)

var bare = target.Endpoints{Base: base}

func instance(name string) evidence.InstanceID {
	return evidence.InstanceID{WorkloadID: evidence.WorkloadID{Namespace: "shop", Workload: "orders"}, Target: name}
}

// rig is a prober in virtual time, with its network and its observer. It fails a test that has two requests at once for one URL.
type rig struct {
	*probe.Prober
	*sim.Network
	t *testing.T

	mu       sync.Mutex
	answer   func(*http.Request) (*http.Response, error) // stands in for the network
	state    evidence.State
	counts   bool
	stall    time.Duration // of the next call of State
	evidence []evidence.Evidence
	requests []request
	open     map[string]bool
}

type request struct {
	*http.Request
	at time.Time
}

// virtual runs a test in virtual time, with a service at address that is not yet watched.
func virtual(t *testing.T, test func(*testing.T, *rig, *sim.Service), indicators ...sim.Indicator) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{Network: sim.NewNetwork(), t: t, open: map[string]bool{}}
		var err error
		r.Prober, err = probe.New(probe.Settings{}, r, probe.Options{Network: r})
		require.NoError(t, err)
		defer r.Close()
		service := sim.NewService(indicators...)
		r.Add(address, service)
		test(t, r, service)
	})
}

func (r *rig) watch(endpoints target.Endpoints) {
	r.Watch(target.Target{ID: instance(address), Endpoints: endpoints})
}

// pass forgets all that has happened, and lets time pass.
func (r *rig) pass(d time.Duration) {
	r.locked(func() { r.evidence, r.requests = nil, nil })
	time.Sleep(d)
	synctest.Wait()
}

func (r *rig) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *rig) Report(e evidence.Evidence) { r.locked(func() { r.evidence = append(r.evidence, e) }) }

func (r *rig) State(evidence.InstanceID) (state evidence.State) {
	var stall time.Duration
	r.locked(func() { state, stall, r.stall = r.state, r.stall, 0 })
	time.Sleep(stall)
	return state
}

func (r *rig) RoundTrip(req *http.Request) (*http.Response, error) {
	key, answer := req.URL.String(), r.Network.RoundTrip
	r.locked(func() {
		assert.Equal(r.t, http.MethodGet, req.Method)
		assert.False(r.t, r.open[key] && req.Context().Err() == nil, "two requests at once for %s", key)
		r.open[key] = true
		r.requests = append(r.requests, request{req, time.Now()})
		if r.answer != nil {
			answer = r.answer
		}
	})
	defer r.locked(func() { delete(r.open, key) })
	return answer(req)
}

// page is a canned response. A code of 0 never comes.
type page struct {
	code int
	body string
}

// serve answers by path and query, else by path, else with the page for "*", else with 404.
func (r *rig) serve(pages map[string]page) {
	r.answerWith(func(req *http.Request) (*http.Response, error) {
		p := page{code: http.StatusNotFound}
		for _, key := range []string{"*", req.URL.Path, req.URL.RequestURI()} {
			if better, found := pages[key]; found {
				p = better
			}
		}
		if p.code == 0 {
			<-req.Context().Done()
			return nil, context.Cause(req.Context())
		}
		return p.response(), nil
	})
}

func (p page) response() *http.Response {
	return &http.Response{StatusCode: p.code, ContentLength: -1, Body: io.NopCloser(strings.NewReader(p.body))}
}

func (r *rig) answerWith(answer func(*http.Request) (*http.Response, error)) {
	r.locked(func() { r.answer = answer })
}

// times gives when a path was requested, or when any was if it is empty.
func (r *rig) times(path string) (times []time.Time) {
	r.locked(func() {
		for _, req := range r.requests {
			if req.URL.Path == cmp.Or(path, req.URL.Path) {
				times = append(times, req.at)
			}
		}
	})
	return times
}

func (r *rig) count(path string) int { return len(r.times(path)) }

func facts[F evidence.Fact](r *rig) (all []F) {
	r.locked(func() {
		for _, e := range r.evidence {
			if fact, is := e.Fact.(F); is && e.About.Target == address {
				all = append(all, fact)
			}
		}
	})
	return all
}

// verdicts lists what one probe found, each run of equal results once: "yes", "no", or the reason of a failure.
func (r *rig) verdicts(kind evidence.Probe) []string {
	var all []string
	for _, p := range facts[evidence.Probed](r) {
		if p.Probe == kind || kind == evidence.ProbeReadiness && p.StandsIn {
			all = append(all, verdict(p))
		}
	}
	return slices.Compact(all)
}

func verdict(p evidence.Probed) string {
	words := map[evidence.Answer]string{
		evidence.Yes: "yes", evidence.No: "no", evidence.Silent: "silent ", evidence.Unreadable: "unreadable ",
	}
	if p.Hung {
		return "hung " + string(p.Failure)
	}
	return words[p.Answer] + string(p.Failure)
}

func (r *rig) expect(kind evidence.Probe, verdicts ...string) {
	r.t.Helper()
	assert.Equal(r.t, verdicts, r.verdicts(kind), kind)
}

func (r *rig) survey() evidence.Surveyed {
	r.t.Helper()
	surveys := facts[evidence.Surveyed](r)
	require.NotEmpty(r.t, surveys)
	return surveys[len(surveys)-1]
}

func gapCodes(survey evidence.Surveyed) (codes []string) {
	for _, gap := range survey.Gaps {
		codes = append(codes, gap.Code)
	}
	return codes
}

// timings gives each indicator's last time, or "hangs".
func (r *rig) timings() map[string]string { return timings(facts[evidence.IndicatorRead](r)) }

func timings(reads []evidence.IndicatorRead) map[string]string {
	all := map[string]string{}
	for _, read := range reads {
		if read.TimedOut {
			all[read.Indicator.Name] = "hangs"
		} else if read.Indicator.Timed {
			all[read.Indicator.Name] = read.Indicator.Duration.String()
		}
	}
	return all
}

// waits gives the whole seconds from the end of each request that timed out to the start of the next.
func waits(starts []time.Time) (seconds []int) {
	for i := 1; i < len(starts); i++ {
		seconds = append(seconds, int(starts[i].Sub(starts[i-1]).Round(time.Second).Seconds())-5)
	}
	return seconds
}
