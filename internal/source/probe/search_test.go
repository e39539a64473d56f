package probe_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/sim"
	"github.com/availexporter/availexporter/internal/target"
)

var (
	up       = page{200, `{"status":"UP"}`}
	down     = page{503, `{"status":"DOWN"}`}
	checksUp = page{200, `{"status":"UP","checks":[{"name":"db","status":"UP"}]}`}
	ok       = page{200, "ok"}
	html     = page{200, "<html></html>"}
)

func named(path string) target.Endpoints {
	return target.Endpoints{Base: base, Health: target.Endpoint{URL: base + path}}
}

func fromSpec(path string) target.Endpoint { return target.Endpoint{URL: base + path, FromSpec: true} }

func TestSearch(t *testing.T) {
	for name, c := range map[string]struct {
		given target.Endpoints
		pages map[string]page
		// found gives the paths of readiness, liveness and the document, with "-" for none.
		found, verdict string
	}{
		"Spring Boot without probes": {bare, map[string]page{rootPath: up}, "- - /actuator/health", "yes"},
		"Spring Security that opens only the root": {
			bare, map[string]page{"*": {401, ""}, rootPath: up}, "- - /actuator/health", "yes",
		},
		"Quarkus": {
			bare, map[string]page{"/q/health/ready": checksUp, "/q/health/live": checksUp, "/q/health": checksUp},
			"/q/health/ready /q/health/live /q/health", "yes",
		},
		"Micronaut": {
			bare, map[string]page{"/health/readiness": down, "/health/liveness": up, "/health": down},
			"/health/readiness /health/liveness /health", "no",
		},
		"Helidon SE": {
			bare, map[string]page{"/observe/health/ready": {204, ""}, "/observe/health/live": {204, ""}, "/observe/health": {204, ""}},
			"/observe/health/ready /observe/health/live /observe/health", "yes",
		},
		"Kubernetes style": {
			bare, map[string]page{"/readyz?verbose": {200, "[+]ping ok\n"}, "/livez": ok, "/healthz": ok}, "/readyz /livez -", "yes",
		},
		"Dropwizard": {
			bare, map[string]page{"/health-check?name=all&type=ready": {503, "[]"}, "/health-check?name=all&type=alive": {200, "[]"}},
			"/health-check /health-check -", "no",
		},
		"Dropwizard's admin port":          {bare, map[string]page{"/healthcheck": {500, `{"db":{"healthy":false}}`}}, "- - /healthcheck", "no"},
		"a web page on every other path":   {bare, map[string]page{"*": html, "/healthz": ok}, "- - /healthz", "yes"},
		"an empty 200 on every other path": {bare, map[string]page{"*": {200, ""}, "/health": {503, "Unhealthy"}}, "- - /health", "no"},
		"a 500 on every other path":        {bare, map[string]page{"*": {500, ""}, "/health": ok}, "- - /health", "yes"},
		"a bare 503 on one path":           {bare, map[string]page{"/health": {503, ""}}, "- - /health", "no"},
		"a document that hangs":            {bare, map[string]page{rootPath: {}}, "- - /actuator/health", "hung timeout"},
		"credentials wanted on one path":   {bare, map[string]page{"/health": {403, ""}}, "- - -", "unreadable unauthorized"},
		"nothing":                          {bare, nil, "- - -", "unreadable not_found"},
		"a named document with probes below it": {
			named("/manage/health?token=CANARY"),
			map[string]page{"/manage/health": down, "/manage/health/readiness?token=CANARY": up, "/manage/health/liveness?token=CANARY": up},
			"/manage/health/readiness /manage/health/liveness /manage/health", "yes",
		},
		"a named document that takes any path below it": {
			named("/status"), map[string]page{"*": {503, `{"status":"error"}`}}, "- - /status", "no",
		},
		"a named document that is missing": {named("/status"), map[string]page{"/health": ok}, "- - /status", "unreadable not_found"},
		"a named document that is none":    {named("/status"), map[string]page{"*": html}, "- - /status", "unreadable bad_response"},
		"a named readiness endpoint":       {named("/readyz"), map[string]page{"/readyz?verbose": ok, "/livez": ok}, "/readyz /livez -", "yes"},
		"the status code alone": {
			target.Endpoints{Base: base, Health: target.Endpoint{URL: base + "/"}, Format: "status_code"}, map[string]page{"*": html}, "- - /", "yes",
		},
		"a readiness_path": {
			target.Endpoints{Base: base, Readiness: target.Endpoint{URL: base + "/serving"}, Liveness: target.Endpoint{URL: base + "/ping"}},
			map[string]page{"/serving": {503, ""}, "/ping": ok, rootPath: up, readinessPath: up}, "/serving /ping /actuator/health", "no",
		},
		"a readiness_path that is not enabled": {
			target.Endpoints{Base: base, Readiness: target.Endpoint{URL: base + "/serving"}}, map[string]page{rootPath: up}, "- - /actuator/health", "yes",
		},
		"a pod's probes": {
			target.Endpoints{Base: base, Readiness: fromSpec("/"), Liveness: fromSpec("/")},
			map[string]page{"/": html, rootPath: up}, "/ / /actuator/health", "yes",
		},
		"a pod whose probe is the document": {
			target.Endpoints{Base: base, Readiness: fromSpec(rootPath)}, map[string]page{rootPath: down, readinessPath: up}, "- - /actuator/health", "no",
		},
		"a pod behind a mesh agent": {
			target.Endpoints{Readiness: target.Endpoint{URL: base + "/app-health/app/readyz", FromSpec: true, Proxied: true}},
			map[string]page{"*": {500, ""}}, "/app-health/app/readyz - -", "silent connection_refused",
		},
	} {
		t.Run(name, func(t *testing.T) {
			virtual(t, func(t *testing.T, r *rig, _ *sim.Service) {
				r.serve(c.pages)
				r.watch(c.given)
				r.pass(time.Hour)
				r.expect(readiness, c.verdict)
				assert.NotContains(t, r.verdicts(liveness), "no")
				var found []string
				for _, kind := range []evidence.Probe{readiness, liveness, document} {
					url, inUse := r.survey().Endpoints[kind]
					if !inUse {
						url = "-"
					}
					found = append(found, strings.TrimPrefix(url, base))
				}
				assert.Equal(t, c.found, strings.Join(found, " "))
				assert.Less(t, r.count(""), 2500, "it does not keep searching")
			})
		})
	}
}

func TestTheDocumentStandsInUntilARestartBringsProbes(t *testing.T) {
	virtual(t, func(t *testing.T, r *rig, s *sim.Service) {
		s.Update(func(s *sim.Script) { s.NoProbes, s.NoComponents, s.NoMetrics = true, true, true })
		r.watch(bare)
		r.pass(time.Minute)
		assert.Equal(t, []string{"no_readiness", "no_liveness", "no_indicators", "no_in_flight"}, gapCodes(r.survey()))
		assert.Contains(t, r.survey().Gaps[0].Fix, "management.endpoint.health.probes.enabled")
		r.pass(time.Hour)
		assert.Equal(t, 360, r.count(rootPath))
		assert.Equal(t, 360, r.count(""))

		s.SetFault(sim.Closed)
		r.pass(10 * time.Second)
		s.SetFault(sim.Hanging) // A server may accept connections before it answers them.
		r.pass(3 * time.Second)
		s.Update(func(s *sim.Script) { *s = sim.Script{} })
		r.pass(30 * time.Second)
		assert.Empty(t, r.survey().Gaps)
		assert.Equal(t, base+readinessPath, r.survey().Endpoints[readiness])

		s.Update(func(s *sim.Script) { s.NoProbes = true })
		r.pass(time.Minute)
		r.expect(readiness, "yes")
		assert.Contains(t, gapCodes(r.survey()), "no_readiness")
	}, sim.Indicator{Name: "db"})
}

func TestAnEndpointThatAppearsLaterIsFound(t *testing.T) {
	virtual(t, func(t *testing.T, r *rig, _ *sim.Service) {
		r.serve(nil)
		r.watch(bare)
		r.pass(time.Hour)
		assert.Equal(t, []string{"no_health_endpoint"}, gapCodes(r.survey()))
		r.serve(map[string]page{"/hc": ok})
		r.pass(11 * time.Minute)
		r.expect(readiness, "unreadable not_found", "yes")
	})
}

func TestOneHandlerForEveryPathGivesNoLiveness(t *testing.T) {
	for _, given := range []target.Endpoints{bare, named("/health"), {Base: base, Readiness: fromSpec("/health/ready")}} {
		virtual(t, func(t *testing.T, r *rig, _ *sim.Service) {
			r.watch(given)
			for _, answer := range []page{up, down, checksUp} {
				r.serve(map[string]page{"*": answer})
				r.pass(time.Minute)
				r.expect(liveness)
				if answer == up {
					assert.Contains(t, gapCodes(r.survey()), "no_liveness")
				}
			}
		})
	}
}

func TestABare5xxOnLiveness(t *testing.T) {
	for want, ready := range map[string]page{"unreadable bad_response": up, "no": ok} {
		virtual(t, func(_ *testing.T, r *rig, _ *sim.Service) {
			r.serve(map[string]page{"/ready": ready, "/live": {503, ""}})
			r.watch(target.Endpoints{Readiness: fromSpec("/ready"), Liveness: fromSpec("/live")})
			r.pass(time.Minute)
			r.expect(liveness, want)
		})
	}
}

func TestChecksThatOnlyReadinessListsAreCleared(t *testing.T) {
	virtual(t, func(_ *testing.T, r *rig, _ *sim.Service) {
		r.serve(map[string]page{"/readyz": {500, "[-]store failed\n"}})
		r.watch(target.Endpoints{Base: base, Readiness: fromSpec("/readyz")})
		r.pass(time.Minute)
		r.serve(map[string]page{"/readyz": ok})
		r.pass(time.Minute)
		r.expect(document, "yes")
	})
}

func TestAPodsProbes(t *testing.T) {
	virtual(t, func(t *testing.T, r *rig, s *sim.Service) {
		r.watch(target.Endpoints{Readiness: target.Endpoint{URL: "tcp://" + address, FromSpec: true}})
		r.pass(time.Minute)
		r.expect(readiness, "yes")
		assert.Zero(t, r.count(""), "a port that may not speak HTTP gets none")
		s.SetFault(sim.Closed)
		r.pass(time.Minute)
		r.expect(readiness, "silent connection_refused")

		r.serve(map[string]page{"/ping": html})
		ping := fromSpec("/ping")
		ping.Header = http.Header{"host": {"orders.example"}, "X-Probe": {"1"}}
		r.watch(target.Endpoints{Base: base, Liveness: ping})
		r.pass(time.Minute)
		r.expect(liveness, "yes")
		r.expect(readiness) // The platform's own view is all there is.
		for _, req := range r.requests {
			if req.URL.Path == "/ping" {
				assert.Equal(t, "orders.example", req.Host)
				assert.Equal(t, "1", req.Header.Get("X-Probe"))
			}
		}
	})
}

// limitedTo turns away each request that comes too soon after one that it let through, as nginx's limit_req does.
func (r *rig) limitedTo(gap time.Duration, refusal page, pages map[string]page) (refused func() int) {
	r.serve(pages)
	var last time.Time
	serve, count := r.answer, 0
	r.answerWith(func(req *http.Request) (*http.Response, error) {
		soon := false
		r.locked(func() {
			if soon = time.Since(last) < gap; soon {
				count++
			} else {
				last = time.Now()
			}
		})
		if soon {
			return &http.Response{StatusCode: refusal.code, ContentLength: -1, Body: io.NopCloser(strings.NewReader(refusal.body))}, nil
		}
		return serve(req)
	})
	return func() (n int) {
		r.locked(func() { n = count })
		return n
	}
}

var nginx503 = page{503, "<center><h1>503 Service Temporarily Unavailable</h1></center>"}

func TestARateLimitIsMetOnlyOnce(t *testing.T) {
	for _, refusal := range []page{nginx503, {429, ""}} {
		for _, gap := range []time.Duration{100 * time.Millisecond, time.Second} {
			for _, given := range []target.Endpoints{bare, named("/health")} {
				virtual(t, func(t *testing.T, r *rig, _ *sim.Service) {
					refused := r.limitedTo(gap, refusal, map[string]page{"/health": ok, "/health/ready": ok, "/health/live": ok})
					r.watch(given)
					r.pass(time.Hour)
					r.expect(readiness, "yes")
					r.expect(liveness, "yes")
					assert.Equal(t, 1, refused())
				})
			}
		}
	}
}

func TestAnIngressWithNoEndpointsIsNoRateLimit(t *testing.T) {
	virtual(t, func(t *testing.T, r *rig, _ *sim.Service) {
		r.serve(map[string]page{"/health/ready": ok, "/health/live": ok})
		r.watch(bare)
		r.pass(time.Minute)
		r.serve(map[string]page{"*": nginx503})
		r.pass(5 * time.Second)
		r.expect(readiness, "silent connection_refused")
	})
}
