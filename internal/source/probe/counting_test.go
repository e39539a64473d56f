package probe_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/sim"
	"github.com/availexporter/availexporter/internal/target"
)

const prometheusPath = "/actuator/prometheus"

func (r *rig) CountsRequests(evidence.InstanceID) (wanted bool) {
	r.locked(func() { wanted = r.counts })
	return wanted
}

func (r *rig) wantCounts(wanted bool) { r.locked(func() { r.counts = wanted }) }

// countAt counts the requests of a service whose pages change. A page with no code is not found.
func (r *rig) countAt(pageAt func(path string) page) {
	r.answerWith(func(req *http.Request) (*http.Response, error) {
		return cmp.Or(pageAt(req.URL.Path), page{code: http.StatusNotFound}).response(), nil
	})
	r.wantCounts(true)
	r.watch(named("/health"))
}

func sumOf(counts []evidence.RequestsCounted) (sum evidence.Requests) {
	for _, c := range counts {
		sum = sum.Plus(c.Requests)
	}
	return sum
}

func TestRequestsAreCountedOnlyWhenWanted(t *testing.T) {
	virtual(t, func(t *testing.T, r *rig, service *sim.Service) {
		service.SetLoad(sim.Load{PerSecond: 10, Failing: 0.2})
		r.watch(bare)
		r.pass(time.Minute)
		assert.Zero(t, r.count(prometheusPath))

		r.wantCounts(true)
		r.pass(10 * time.Minute)
		counts := facts[evidence.RequestsCounted](r)
		assert.Less(t, len(counts), 80)
		assert.True(t, counts[0].From.IsZero(), "the first is all since the start")
		sum := sumOf(counts)
		assert.InDelta(t, 6600, sum.Total, 160)
		assert.InDelta(t, 0.2, sum.Share(), 0.001)
		assert.InDelta(t, 0.02, sum.Mean(), 0.001)

		r.locked(func() { r.state = evidence.Draining })
		r.pass(10 * time.Second)
		assert.InDelta(t, 18, r.count(prometheusPath), 4)

		r.wantCounts(false)
		r.pass(5 * time.Second)
		r.pass(time.Minute)
		assert.Zero(t, r.count(prometheusPath))
	})
}

func TestEachKindOfCounterIsRead(t *testing.T) {
	for counter, c := range map[string]struct {
		page string
		want evidence.RequestsCounted
	}{
		"opentelemetry": {`
			broken line {
			http_server_active_requests{http_request_method="GET"} 4
			http_server_active_requests{http_request_method="PUT"} 2
			http_server_request_duration_seconds_count{http_route="/orders",http_response_status_code="200"} 90
			http_server_request_duration_seconds_sum{http_route="/orders",http_response_status_code="200"} 4.5
			http_server_request_duration_seconds_count{http_route="/api/health",http_response_status_code="503"} 10
			http_server_request_duration_seconds_count{http_route="/up",http_response_status_code="503"} 7
			http_server_request_duration_seconds_count{http_route="/metrics",http_response_status_code="200"} 7
			http_server_request_duration_seconds_count{http_route="/nan",http_response_status_code="500"} NaN
			http_server_request_duration_seconds_count{http_response_status_code="404"} 3`,
			evidence.RequestsCounted{Requests: evidence.Requests{Total: 100, Failed: 10, Seconds: 4.5}, InFlight: new(6),
				Routes: evidence.Routes{"/orders": {Total: 90, Seconds: 4.5}, "/api/health": {Total: 10, Failed: 10}}}},
		"flask": {`
			flask_http_request_duration_seconds_count{method="GET",status="200",url_rule="/up"} 50
			flask_http_request_duration_seconds_count{endpoint="health",method="GET",status="503"} 50
			flask_http_request_duration_seconds_count{method="GET",path="/orders",status="500"} 2
			flask_http_request_duration_seconds_sum{method="GET",path="/orders",status="500"} 0.5
			flask_http_request_total{method="GET",status="200"} 50`,
			evidence.RequestsCounted{Requests: evidence.Requests{Total: 2, Failed: 2, Seconds: 0.5}, Routes: evidence.Routes{"/orders": {Total: 2, Failed: 2, Seconds: 0.5}}}},
		"starlette": {`
			starlette_requests_in_progress{app_name="starlette",method="GET"} 3.0
			starlette_requests_total{app_name="starlette",method="GET",path="/orders",status_code="499"} 4.0
			starlette_request_duration_seconds_sum{app_name="starlette",method="GET",path="/orders",status_code="499"} 20.0`,
			evidence.RequestsCounted{Requests: evidence.Requests{Total: 4, Seconds: 20}, InFlight: new(3), Routes: evidence.Routes{"/orders": {Total: 4, Seconds: 20}}}},
		"django": {`
			django_http_requests_latency_seconds_by_view_method_sum{method="GET",view="orders"} 1.5
			django_http_responses_total_by_status_view_method_total{method="GET",status="200",view="shop.views.health"} 70.0
			django_http_responses_total_by_status_view_method_total{method="GET",status="200",view="orders"} 9.0
			django_http_responses_total_by_status_view_method_total{method="GET",status="500",view="orders"} 1.0`,
			evidence.RequestsCounted{Requests: evidence.Requests{Total: 10, Failed: 1, Seconds: 1.5}, WithProbes: true,
				Routes: evidence.Routes{"orders": {Total: 10, Failed: 1, Seconds: 1.5}}}},
		"http_request_duration_seconds": {`
			http_request_duration_seconds_count{handler="/orders",code="200"} 1
			http_request_duration_seconds_count{handler="/orders",code="404"} 99
			http_request_duration_seconds_sum{handler="/orders"} 25`,
			evidence.RequestsCounted{Requests: evidence.Requests{Total: 1, Seconds: 0.25}, Routes: evidence.Routes{"/orders": {Total: 1, Seconds: 25}}}},
		"in_flight": {`
			http_requests_in_progress{path="/orders"} 40`,
			evidence.RequestsCounted{InFlight: new(40), WithProbes: true}},
		"http_requests_total": {`
			http_requests_total{status="2xx"} 90
			http_requests_total{status="4xx"} 8
			http_requests_total{status="5xx"} 2`,
			evidence.RequestsCounted{Requests: evidence.Requests{Total: 100, Failed: 2, ClientErrors: 8}, WithProbes: true, Routes: evidence.Routes{}}},
	} {
		virtual(t, func(t *testing.T, r *rig, _ *sim.Service) {
			r.serve(map[string]page{"/up": {200, "ok"}, "/metrics": {200, strings.ReplaceAll(c.page, "\t", "")}})
			r.wantCounts(true)
			r.watch(target.Endpoints{Base: base, Health: target.Endpoint{URL: base + "/up"}})
			r.pass(30 * time.Second)
			c.want.Counter = counter
			require.NotEmpty(t, facts[evidence.RequestsCounted](r), counter)
			assert.Equal(t, c.want, facts[evidence.RequestsCounted](r)[0])
		})
	}
}

func TestActuatorsMeterIsReadLessTheProbes(t *testing.T) {
	virtual(t, func(t *testing.T, r *rig, _ *sim.Service) {
		const path, probes, failed = "/actuator/metrics/http.server.requests", "tag=uri%3A%2Factuator%2Fhealth", "tag=outcome%3ASERVER_ERROR"
		meter := func(count int) page {
			return page{200, fmt.Sprintf(`{"measurements": [{"statistic": "COUNT", "value": %d}], "availableTags": [
				{"tag": "uri", "values": ["/work", "/actuator/health"]}, {"tag": "outcome", "values": ["SERVER_ERROR", "CLIENT_ERROR"]}]}`, count)}
		}
		r.serve(map[string]page{
			rootPath: {200, `{"status": "UP"}`}, path: meter(130), path + "?" + probes: meter(30), path + "?" + failed: meter(9), path + "?" + failed + "&" + probes: meter(4),
			path + "?tag=outcome%3ACLIENT_ERROR": {200, `{"measurements": [{"statistic": "COUNT", "value": 7}], "availableTags": [{"tag": "uri", "values": ["/work"]}]}`},
			path + ".active":                     {200, `{"measurements": [{"statistic": "ACTIVE_TASKS", "value": 12}]}`},
		})
		r.wantCounts(true)
		r.watch(bare)
		r.pass(30 * time.Second)
		require.NotEmpty(t, facts[evidence.RequestsCounted](r))
		assert.Equal(t, evidence.Requests{Total: 100, Failed: 5, ClientErrors: 7}, facts[evidence.RequestsCounted](r)[0].Requests)
		assert.Equal(t, new(12), facts[evidence.RequestsCounted](r)[0].InFlight)
	})
}

func TestAServiceWithNoCounterOrASlowOneIsLeftAlone(t *testing.T) {
	for metrics, most := range map[page]int{{404, ""}: 3, {}: 3, {200, "go_goroutines 7\n"}: 20} {
		virtual(t, func(t *testing.T, r *rig, _ *sim.Service) {
			r.serve(map[string]page{"/health": {200, "ok"}, "/metrics": metrics})
			r.wantCounts(true)
			r.watch(bare)
			r.pass(10 * time.Minute)
			assert.Positive(t, r.count("/metrics"))
			assert.LessOrEqual(t, r.count("/metrics"), most)
			assert.Empty(t, facts[evidence.RequestsCounted](r))
		})
	}
}

func TestOurOwnRequestsAreTakenFromACounterWithNoRoute(t *testing.T) {
	for _, counts := range [][]string{nil, {"/health"}, {"/health", "/metrics"}} {
		virtual(t, func(t *testing.T, r *rig, _ *sim.Service) {
			var ours atomic.Int64
			began := time.Now()
			r.countAt(func(path string) page {
				p := map[string]page{
					"/health":  ok,
					"/metrics": {200, fmt.Sprintf(`http_requests_total{code="200"} %d`, ours.Load()+int64(time.Since(began)/time.Second))},
				}[path]
				if slices.Contains(counts, path) {
					ours.Add(1)
				}
				return p
			})
			r.pass(5 * time.Minute)
			var clients int64
			all := facts[evidence.RequestsCounted](r)
			for _, counted := range all[1:] {
				clients += counted.Total
			}
			assert.InDelta(t, 285, clients, 12, "one a second, with %v counted", counts)
		})
	}
}

func TestWorkersThatCountApartAreNotCountedTwice(t *testing.T) {
	for _, loads := range [][]float64{{3}, {1, 1.02, 0.98}, {0.5, 1, 1.5}} {
		virtual(t, func(t *testing.T, r *rig, _ *sim.Service) {
			began, random := time.Now(), rand.New(rand.NewPCG(1, 2))
			r.countAt(func(path string) page {
				p := ok
				if path == "/metrics" {
					served := int(loads[random.IntN(len(loads))] * time.Since(began).Seconds())
					p.body = fmt.Sprintf("http_requests_total{path=\"/a\",code=\"200\"} %d\nhttp_requests_total{path=\"/a\",code=\"500\"} %d", served-served/10, served/10)
				}
				return p
			})
			r.pass(5 * time.Minute)
			sum := sumOf(facts[evidence.RequestsCounted](r))
			assert.LessOrEqual(t, sum.Total, int64(900), loads)
			assert.Greater(t, sum.Total, int64(250), loads)
			assert.InDelta(t, 0.1, sum.Share(), 0.01, loads)
		})
	}
}

func TestOld503sOfOneWorkerAreNotCountedAgainAtEachOfItsAnswers(t *testing.T) {
	virtual(t, func(t *testing.T, r *rig, _ *sim.Service) {
		began, random := time.Now(), rand.New(rand.NewPCG(1, 2))
		r.countAt(func(path string) page {
			p, worker := ok, random.IntN(2)
			if path == "/metrics" {
				p.body = fmt.Sprintf("http_requests_total{code=\"200\"} %d\nhttp_requests_total{code=\"503\"} %d", 1000*worker+int(time.Since(began).Seconds()), 40*worker)
			}
			return p
		})
		r.pass(5 * time.Minute)
		assert.LessOrEqual(t, sumOf(facts[evidence.RequestsCounted](r)).Failed, int64(40))
	})
}

func TestALaterStartOfTheProcessIsARestart(t *testing.T) {
	for name, c := range map[string]struct {
		extra    string
		later    time.Duration
		restarts int
	}{
		"of a Go server":              {"", 32 * time.Second, 1},
		"whose clock lags":            {"", 28 * time.Second, 1},
		"but not of a Python worker":  {"python_info 1", 31 * time.Second, 0},
		"nor of another that was old": {"", -time.Minute, 0},
		"nor by jitter":               {"", time.Second - time.Hour, 0},
	} {
		virtual(t, func(t *testing.T, r *rig, _ *sim.Service) {
			began := time.Now()
			r.countAt(func(path string) page {
				p, started, served := ok, began.Add(-time.Hour), 1000
				if time.Since(began) > 31*time.Second {
					started, served = began.Add(c.later), 7
				}
				if path == "/metrics" {
					p.body = fmt.Sprintf("%s\nprocess_start_time_seconds %d\nhttp_requests_total{path=\"/a\",code=\"200\"} %d", c.extra, started.Unix(), served)
				}
				return p
			})
			r.pass(time.Minute)
			restarts := slices.DeleteFunc(facts[evidence.Probed](r), func(p evidence.Probed) bool { return p.Restart.At.IsZero() })
			require.Len(t, restarts, c.restarts, name)
			assert.EqualValues(t, 1000+7*c.restarts, sumOf(facts[evidence.RequestsCounted](r)).Total, name)
			for _, p := range restarts {
				assert.WithinRange(t, p.Restart.At, p.Restart.After, began.Add(32*time.Second), name)
			}
		})
	}
}

func TestACounterThatWasResetIsFollowedPastItsOldValue(t *testing.T) {
	virtual(t, func(t *testing.T, r *rig, _ *sim.Service) {
		reset := time.Now().Add(30 * time.Second)
		r.countAt(func(path string) page {
			p, served, failed := ok, 100, 500
			if age := int(time.Since(reset).Seconds()); age > 0 {
				served, failed = 9*age, age
			}
			if path == "/metrics" {
				p.body = fmt.Sprintf("http_requests_total{path=\"/a\",code=\"200\"} %d\nhttp_requests_total{path=\"/a\",code=\"500\"} %d", served, failed)
			}
			return p
		})
		r.pass(330 * time.Second)
		var sum evidence.Requests
		resets := 0
		for _, counted := range facts[evidence.RequestsCounted](r)[1:] {
			if sum = sum.Plus(counted.Requests); counted.Reset {
				resets++
			}
		}
		assert.Equal(t, 1, resets)
		assert.InDelta(t, 290, sum.Failed, 10)
		assert.Equal(t, 10*sum.Failed, sum.Total)
	})
}

func TestA503WithNoRouteIsAFailureUnlessProbesGotThem(t *testing.T) {
	virtual(t, func(t *testing.T, r *rig, _ *sim.Service) {
		began := time.Now()
		r.countAt(func(path string) page {
			// Health is down for a minute, and a balancer asks once a second. After another, the clients' requests fail as often.
			age := int(time.Since(began).Seconds())
			p := map[string]page{
				"/health":  {map[bool]int{true: 503, false: 200}[age < 60], "ok"},
				"/metrics": {200, fmt.Sprintf(`http_requests_total{code="503"} %d`, min(age, 60)+min(max(age-120, 0), 100))},
			}[path]
			return p
		})
		r.pass(5 * time.Minute)
		sum := sumOf(facts[evidence.RequestsCounted](r))
		assert.Equal(t, evidence.Requests{Total: 100, Failed: 100}, sum)
	})
}
