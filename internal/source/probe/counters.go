package probe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/availexporter/availexporter/internal/core/evidence"
)

// clientLeft is what some servers count for a client that gave up waiting, which is no answer of theirs.
const clientLeft = "499"

// requestFamily names the series with which one library counts requests.
type requestFamily struct{ counter, count, seconds string }

var (
	requestFamilies = []requestFamily{
		{"micrometer", "http_server_requests_seconds_count", "http_server_requests_seconds_sum"},
		{"opentelemetry", "http_server_request_duration_seconds_count", "http_server_request_duration_seconds_sum"},
		{"http_requests_total", "http_requests_total", "http_request_duration_seconds_sum"},
		{"http_request_duration_seconds", "http_request_duration_seconds_count", "http_request_duration_seconds_sum"},
		{"flask", "flask_http_request_duration_seconds_count", "flask_http_request_duration_seconds_sum"},
		{"starlette", "starlette_requests_total", "starlette_request_duration_seconds_sum"},
		{"django", "django_http_responses_total_by_status_view_method_total", "django_http_requests_latency_seconds_by_view_method_sum"},
	}
	// inFlightGauges begin with the names that the versions of Micrometer give theirs.
	inFlightGauges = []string{
		"http_server_requests_active_seconds_count", "http_server_requests_active_seconds_gcount", "http_server_requests_active_seconds_active_count",
		"http_server_active_requests", "http_requests_in_flight", "http_requests_in_progress", "http_requests_inprogress", "starlette_requests_in_progress",
	}
	statusLabels = []model.LabelName{"status", "code", "status_code", "http_response_status_code", "http_status"}
	routeLabels  = []model.LabelName{"uri", "http_route", "route", "handler", "path", "endpoint", "url", "url_rule"}
	// probeRoute matches the routes that kubelets, balancers and scrapers ask for.
	probeRoute = regexp.MustCompile(`^/?(actuator|q/health|q/metrics|health[a-z_-]*|live(z|ness)?|ready?(z|iness)?|metrics|prometheus)(/|$)`)
	// probeView does the same for Django, which names a view and not its route.
	probeView = regexp.MustCompile(`(?i)(^|[._:-])(health(z|_?check)?|live(z|ness)|ready(z)?|readiness|metrics|ping)([._:-]|$)`)
)

// scraping reads a page in Prometheus' text format.
func scraping(path string) func(*watch) (requestCount, bool) {
	return func(w *watch) (requestCount, bool) {
		query := ""
		if w.actuator() != nil { // The whole page can be large, and its gauges can be slow.
			query = "includedNames=" + meterNames
		}
		if response := w.fetch(path, query); response.Code == http.StatusOK && !w.hasRestarted(response.Body) {
			w.count.hasPage = true
			return countIn(response.Body, w.isProbeRoute)
		}
		return requestCount{}, false
	}
}

func (w *watch) isProbeRoute(route string) bool {
	if base := w.actuator(); base != nil && base.path() != "" && strings.HasPrefix(route+"/", base.path()+"/") {
		return true
	}
	return probeRoute.MatchString(route) || slices.ContainsFunc([]*endpoint{w.readiness, w.liveness, w.health}, func(e *endpoint) bool {
		return e != nil && e.path() != "" && e.path() == strings.TrimSuffix(route, "/")
	})
}

func countIn(page []byte, isProbeRoute func(string) bool) (count requestCount, known bool) {
	for _, family := range requestFamilies {
		count = requestCount{counter: family.counter, routes: evidence.Routes{}}
		timesAll := false
		for _, sample := range samplesOf(page, family.count, family.seconds) {
			status, route := firstOf(sample.Metric, statusLabels), firstOf(sample.Metric, routeLabels)
			isCount, value := string(sample.Metric[model.MetricNameLabel]) == family.count, float64(sample.Value)
			known = known || isCount && status != ""
			timesAll = timesAll || !isCount && status == ""
			view := string(sample.Metric["view"])
			if isProbeRoute(route) || probeView.MatchString(view) || !plausible(value) {
				continue
			}
			r := evidence.Requests{Seconds: value}
			if isCount {
				r = requestsWith(status, int64(value))
			}
			switch {
			case status == "404": // It may be the answer to our search.
				count.onlyTimed += r.Total
			case status == "503" && route == "":
				count.unavailable += r.Total
			default:
				count.Requests, count.unrouted = count.Plus(r), count.unrouted || isCount && route == ""
				count.routes.Add(cmp.Or(route, view), r)
			}
		}
		if count.withProbes = count.unrouted; !timesAll {
			count.onlyTimed = 0
		}
		if known {
			break
		}
	}
	// A counter is absent until a request ends, and none does if they all hang.
	if count.inFlight = inFlightIn(page); !known && count.inFlight != nil && *count.inFlight > racingProbes {
		return requestCount{counter: "in_flight", inFlight: count.inFlight, withProbes: true}, true
	}
	return count, known
}

func requestsWith(status string, total int64) evidence.Requests {
	r := evidence.Requests{Total: total}
	if strings.HasPrefix(status, "5") {
		r.Failed = total
	} else if strings.HasPrefix(status, "4") && status != clientLeft {
		r.ClientErrors = total
	}
	return r
}

// inFlightIn is nil for a page with no gauge of them.
func inFlightIn(page []byte) *int {
	sums := map[string]float64{}
	for _, sample := range samplesOf(page, inFlightGauges...) {
		sums[string(sample.Metric[model.MetricNameLabel])] += float64(sample.Value)
	}
	for _, name := range inFlightGauges {
		if sum, found := sums[name]; found && plausible(sum) {
			return new(int(sum))
		}
	}
	return nil
}

// samplesOf parses only the lines of some series, so that the rest of a page costs little and cannot spoil them.
func samplesOf(page []byte, names ...string) (samples model.Vector) {
	var wanted bytes.Buffer
	for line := range bytes.Lines(page) {
		if end := bytes.IndexAny(line, "{ "); end > 0 && slices.Contains(names, string(line[:end])) {
			wanted.Write(bytes.TrimSpace(line))
			wanted.WriteByte('\n')
		}
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(&wanted)
	if err != nil {
		return nil
	}
	for _, family := range families {
		more, _ := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, family)
		samples = append(samples, more...)
	}
	return samples
}

func firstOf(series model.Metric, names []model.LabelName) string {
	for _, name := range names {
		if value := series[name]; value != "" {
			return string(value)
		}
	}
	return ""
}

// meter is an answer of Actuator's metrics endpoint.
type meter struct {
	Measurements []struct {
		Statistic string
		Value     float64
	}
	AvailableTags []struct {
		Tag    string
		Values []string
	}
}

// readMeter serves where Actuator has no Prometheus endpoint. It takes the probes' routes from the total,
// so a probe between two of its reads counts as a request.
func (w *watch) readMeter() (requestCount, bool) {
	known := true
	ask := func(tags ...string) (m meter) {
		if known {
			response := w.fetchActuator(finishedMeter, url.Values{"tag": tags}.Encode())
			// A tag that no request has had gives a 404.
			known = response.Code == http.StatusOK && json.Unmarshal(response.Body, &m) == nil || response.Code == http.StatusNotFound && len(tags) > 0
		}
		return m
	}
	// lessProbes takes a meter that was read with these tags. It lists the routes that have them.
	lessProbes := func(m meter, tags ...string) (total int64, seconds float64) {
		routes := slices.DeleteFunc(slices.Sorted(slices.Values(m.valuesOf("uri"))), func(route string) bool { return !w.isProbeRoute(route) })
		for _, route := range routes[:min(len(routes), probeRoutes)] {
			probes := ask(append(tags, "uri:"+route)...)
			total, seconds = total-int64(probes.measure("COUNT")), seconds-probes.measure("TOTAL_TIME")
		}
		if len(routes) > 0 {
			m = ask(tags...) // Read last, it has every probe that was taken off.
		}
		return max(0, total+int64(m.measure("COUNT"))), max(0, seconds+m.measure("TOTAL_TIME"))
	}
	count, all := requestCount{counter: "micrometer", withProbes: true}, ask()
	withOutcome := func(outcome string) (total int64) {
		if slices.Contains(all.valuesOf("outcome"), outcome) {
			total, _ = lessProbes(ask("outcome:"+outcome), "outcome:"+outcome)
		}
		return total
	}
	count.Failed, count.ClientErrors = withOutcome("SERVER_ERROR"), withOutcome("CLIENT_ERROR")
	count.Total, count.Seconds = lessProbes(all)
	if known {
		count.inFlight = activeTasks(w.fetchActuator(activeMeter, ""))
	}
	if last := w.count.last; last.Total-count.Total < racingProbes && last.Failed-count.Failed < racingProbes {
		count.Total, count.Failed = max(count.Total, last.Total), max(count.Failed, last.Failed)
	}
	return count, known && len(all.Measurements) > 0
}

func (m meter) valuesOf(tag string) []string {
	for _, t := range m.AvailableTags {
		if t.Tag == tag {
			return t.Values
		}
	}
	return nil
}

func (m meter) measure(statistic string) float64 {
	for _, measured := range m.Measurements {
		if measured.Statistic == statistic && plausible(measured.Value) {
			return measured.Value
		}
	}
	return 0
}

// plausible is false of NaN too.
func plausible(count float64) bool { return count >= 0 && count < 1<<53 }

// readStarterCount takes what came with the last probe, once.
func (w *watch) readStarterCount() (requestCount, bool) {
	told := w.count.told
	if w.count.told = nil; told == nil {
		return requestCount{}, false
	}
	return *told, true
}
