package traffic_test

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/source/traffic"
	"github.com/availexporter/availexporter/internal/testkit/testenv"
)

// fleet keeps the latest count for each time, as the core does.
type fleet struct {
	backends map[evidence.WorkloadID]string
	counts   map[string]map[time.Time]evidence.RequestsCounted
	unread   map[string]evidence.RequestsUnread
}

// newFleet takes names as NAMESPACE/WORKLOAD, with =BACKEND where that differs.
func newFleet(names ...string) *fleet {
	f := &fleet{map[evidence.WorkloadID]string{}, map[string]map[time.Time]evidence.RequestsCounted{}, map[string]evidence.RequestsUnread{}}
	for _, name := range names {
		name, backend, _ := strings.Cut(name, "=")
		namespace, workload, _ := strings.Cut(name, "/")
		f.backends[evidence.WorkloadID{Namespace: namespace, Workload: workload}], f.counts[name] = backend, map[time.Time]evidence.RequestsCounted{}
	}
	return f
}

func (f *fleet) Backends() map[evidence.WorkloadID]string { return maps.Clone(f.backends) }

func (f *fleet) Report(e evidence.Evidence) {
	switch name := e.About.Namespace + "/" + e.About.Workload; fact := e.Fact.(type) {
	case evidence.RequestsCounted:
		f.counts[name][e.Time] = fact
		delete(f.unread, name)
	case evidence.RequestsUnread:
		f.unread[name] = fact
	}
}

func (f *fleet) sum(name string) (counter string, sum evidence.Requests) {
	for _, c := range f.counts[name] {
		counter, sum = c.Counter, sum.Plus(c.Requests)
	}
	return counter, sum
}

const (
	scrapes  = 40
	absent   = -1
	interval = 15 * time.Second
)

// history is ten minutes of scrapes.
type history struct {
	start time.Time
	text  strings.Builder
}

// add takes a series with no closing brace, and its value at each scrape.
func (h *history) add(series, replica string, value func(scrape int) int) {
	phase := time.Duration(len(replica)) * 3100 * time.Millisecond
	for n := range scrapes {
		if v := value(n); v != absent {
			fmt.Fprintf(&h.text, "%sjob=\"edge\",instance=%q} %d %.3f\n", series, replica, v, float64(h.start.Add(phase+time.Duration(n)*interval).UnixMilli())/1000)
		}
	}
}

func rising(by int) func(int) int { return func(n int) int { return 1000 + by*n } }

// from is absent before a scrape.
func from(first int, value func(int) int) func(int) int {
	return func(n int) int { return map[bool]int{true: absent, false: value(n)}[n < first] }
}

func always(v int) func(int) int { return func(int) int { return v } }

func (h *history) serve(t *testing.T) string {
	dir, address := t.TempDir(), testenv.FreeAddress(t)
	samples, config := filepath.Join(dir, "samples"), filepath.Join(dir, "prometheus.yml")
	require.NoError(t, os.WriteFile(samples, []byte(h.text.String()+"# EOF\n"), 0o600))
	require.NoError(t, os.WriteFile(config, nil, 0o600))
	output, err := exec.Command(testenv.Tool(t, "promtool"), "tsdb", "create-blocks-from", "openmetrics", samples, dir+"/data").CombinedOutput()
	require.NoError(t, err, "%s", output)
	server := testenv.Start(t, exec.Command(testenv.Tool(t, "prometheus"), "--config.file="+config, "--web.listen-address="+address, "--storage.tsdb.path="+dir+"/data"))
	testenv.AwaitReady(t, server, "http://"+address)
	return "http://" + address
}

func newSource(t *testing.T, url string, own ...traffic.Balancer) *traffic.Source {
	source, err := traffic.New(traffic.Settings{URL: url, Balancers: own}, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	return source
}

func TestCountsAreExactInARealPrometheus(t *testing.T) {
	h := &history{start: time.Now().Add(-20 * time.Minute).Truncate(time.Minute)}
	h.add("up{", "a", always(1))
	h.add("up{", "bbb", always(1))
	h.add("up{", "late", from(20, always(1)))
	haproxy := func(proxy, code string) string {
		return fmt.Sprintf("haproxy_backend_http_responses_total{proxy=%q,code=%q,", proxy, code)
	}
	const gains = scrapes - 1
	want := map[string]evidence.Requests{}

	h.add(haproxy("replicated", "2xx"), "a", rising(10))
	h.add(haproxy("replicated", "2xx"), "bbb", rising(5))
	h.add(haproxy("replicated", "5xx"), "bbb", rising(1))
	h.add(haproxy("replicated", "4xx"), "a", rising(3))
	want["shop/replicated haproxy"] = evidence.Requests{Total: 19 * gains, Failed: gains, ClientErrors: 3 * gains}

	// After the reset, the failures are already above their old value.
	h.add(haproxy("reset", "2xx"), "a", func(n int) int { return map[bool]int{true: 1000 + 10*n, false: 10 * (n - 29)}[n < 30] })
	h.add(haproxy("reset", "5xx"), "a", func(n int) int { return map[bool]int{true: 3, false: 20}[n < 30] })
	want["shop/reset haproxy"] = evidence.Requests{Total: 10*gains + 20, Failed: 20}

	h.add(haproxy("gap", "5xx"), "a", func(n int) int { return map[bool]int{true: absent, false: 1000 + n}[n >= 20 && n < 30] })
	want["shop/gap haproxy"] = evidence.Requests{Total: gains, Failed: gains}

	// A balancer that has run for long before it is first scraped.
	h.add(haproxy("old", "5xx"), "late", from(20, always(9000)))
	want["shop/old haproxy"] = evidence.Requests{}

	h.add(haproxy(`a"} or vector(1) #`, "2xx"), "a", rising(1))
	want["shop/odd haproxy"] = evidence.Requests{Total: gains}
	h.add(haproxy("twice", "2xx"), "a", rising(1))

	h.add(`traefik_service_requests_total{service="shop-born-8080@kubernetes",code="200",`, "a", rising(10))
	h.add(`traefik_service_requests_total{service="shop-born-8080@kubernetes",code="502",`, "a", from(25, always(40)))
	h.add(`traefik_service_requests_total{service="shop-born-8080@kubernetes",code="401",`, "a", from(27, always(7)))
	want["shop/born traefik"] = evidence.Requests{Total: 10*gains + 47, Failed: 40, ClientErrors: 7}

	for name, series := range map[string][3]string{
		"shop/cart ingress-nginx": {
			`nginx_ingress_controller_requests{namespace="ingress",exported_namespace="shop",service="controller",exported_service="cart",status="200",`,
			`nginx_ingress_controller_requests{namespace="ingress",exported_namespace="shop",service="controller",exported_service="cart",status="503",`,
			`nginx_ingress_controller_request_duration_seconds_sum{namespace="ingress",exported_namespace="shop",service="controller",exported_service="cart",status="200",`,
		},
		"shop/search envoy": {
			`envoy_cluster_upstream_rq_xx{envoy_cluster_name="shop_search_80",envoy_response_code_class="2",`,
			`envoy_cluster_upstream_rq_xx{envoy_cluster_name="shop_search_80",envoy_response_code_class="5",`,
			`envoy_cluster_upstream_rq_time_sum{envoy_cluster_name="shop_search_80",`,
		},
		"shop/billing istio": {
			`istio_requests_total{reporter="source",destination_service_namespace="shop",destination_service_name="billing",response_code="200",`,
			`istio_requests_total{reporter="source",destination_service_namespace="shop",destination_service_name="billing",destination_workload="unknown",response_code="503",`,
			`istio_request_duration_milliseconds_sum{reporter="source",destination_service_namespace="shop",destination_service_name="billing",`,
		},
		"shop/mail linkerd": {
			`response_total{direction="outbound",dst_namespace="shop",dst_service="mail",classification="success",`,
			`response_total{direction="outbound",dst_namespace="shop",dst_service="mail",classification="failure",`,
			`response_latency_ms_sum{direction="outbound",dst_namespace="shop",dst_service="mail",`,
		},
		"shop/stock gateway": {`gateway_total{to="stock",ok="yes",`, `gateway_total{to="stock",ok="no",`, `gateway_seconds{to="stock",`},
	} {
		h.add(series[0], "a", rising(10))
		h.add(series[1], "a", rising(2))
		h.add(series[2], "a", rising(map[bool]int{true: 1, false: 1000}[strings.Contains(series[2], "_seconds")]))
		want[name] = evidence.Requests{Total: 12 * gains, Failed: 2 * gains, Seconds: gains}
	}
	h.add(`istio_requests_total{reporter="destination",destination_service_namespace="shop",destination_service_name="billing",response_code="200",`, "a", rising(10))

	url, end := h.serve(t), h.start.Add(11*time.Minute)
	own := traffic.Balancer{Name: "gateway", Requests: "gateway_total # all", Failed: `gateway_total{ok="no"}`, Seconds: "gateway_seconds", BackendLabel: "to"}
	require.NoError(t, own.Validate())
	for _, first := range []time.Time{h.start.Add(time.Minute), end} {
		f := newFleet("shop/replicated", "shop/reset", "shop/gap", "shop/old", `shop/odd=a"} or vector(1) #`, "shop/born", "shop/cart", "shop/search",
			"shop/billing", "shop/mail", "shop/stock", "test/cart", "shop/twice", "test/twice")
		source := newSource(t, url, own)
		for now := first; !now.After(end); now = now.Add(25 * time.Second) {
			source.Read(t.Context(), now, f)
		}
		got := map[string]evidence.Requests{}
		for name := range f.counts {
			if counter, sum := f.sum(name); counter != "" {
				got[name+" "+counter] = sum
			}
		}
		if first != end {
			assert.Equal(t, want, got)
		}
		// The time before the first reading is counted by the minute, so a target's first minute is left out.
		for name, counted := range want {
			assert.InDelta(t, counted.Total, got[name].Total, 0.15*float64(counted.Total), name)
		}
		assert.Equal(t, `Prometheus has no recent series of a backend named "cart": its balancer is not being scraped, or has another name for it.`, f.unread["test/cart"].Why.Text)
		assert.Contains(t, f.unread["shop/twice"].Why.Text, "several namespaces")

		lastOfA := h.start.Add(3100*time.Millisecond + gains*interval)
		var through time.Time
		for _, c := range f.counts["shop/replicated"] {
			if c.Through.After(through) {
				through = c.Through
			}
		}
		assert.WithinDuration(t, lastOfA, through, time.Millisecond, "complete only as far as the replica that was scraped first")
	}
}

func TestAPrometheusThatTellsNothingIsNamedAsTheCause(t *testing.T) {
	answering := func(code int, body string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(code)
			_, _ = w.Write([]byte(body))
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	for url, cause := range map[string]string{
		"http://" + testenv.FreeAddress(t) + "/?token=secret": "connection refused",
		answering(401, "no"):           "401",
		answering(200, "<html>Log in"): "bad_response",
		answering(200, `{"status":"success","data":{"resultType":"matrix","result":[]}}`): "no recent series",
	} {
		f := newFleet("shop/orders")
		newSource(t, url).Read(context.Background(), time.Now(), f)
		unread := f.unread["shop/orders"]
		assert.Contains(t, unread.Why.Text, cause)
		assert.NotContains(t, unread.Why.Text, "secret")
		assert.False(t, unread.NoBackend, "it must not pass for a workload that has no balancer")
	}
}

func TestAHistoryThatIsTooLargeIsLeftOut(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("step") == "60" {
			http.Error(w, `{"status":"error","errorType":"execution","error":"too many samples"}`, http.StatusUnprocessableEntity)
			return
		}
		_, _ = w.Write([]byte(`{"status":"success","data":{"resultType":"matrix","result":[]}}`))
	}))
	defer server.Close()
	f, source := newFleet("shop/orders"), newSource(t, server.URL)
	source.Read(t.Context(), time.Now(), f)
	assert.Contains(t, f.unread["shop/orders"].Why.Text, "too many samples")
	source.Read(t.Context(), time.Now(), f)
	assert.Contains(t, f.unread["shop/orders"].Why.Text, "no recent series")
}

func TestABalancerTakesOnlySelectors(t *testing.T) {
	b := traffic.Balancer{Name: "edge", Requests: "rate(edge_total[1m])", Failed: "edge_failed_total", BackendLabel: "to"}
	assert.ErrorContains(t, b.Validate(), "requests must select counters")
	b.Requests, b.BackendLabel = "edge_total", "to) (x"
	assert.ErrorContains(t, b.Validate(), "not the name of a label")
}
