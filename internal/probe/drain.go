package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/availexporter/availexporter/internal/lifecycle"
	"github.com/availexporter/availexporter/internal/target"
)

const (
	// drainTimeout bounds a probe of a draining instance, whose shutdown waits for it.
	drainTimeout = time.Second
	// cheap is the longest that a full document may have taken to be read during a drain.
	cheap = 250 * time.Millisecond
	// blindSpell is the longest that we watch only a port, which a restart or a port forwarder may keep open.
	blindSpell = 30 * time.Second
)

// drainState lasts for one drain.
type drainState struct {
	portOnlySince time.Time
	// countsUs is nil until we know whether Micrometer counts our own request.
	countsUs *bool
	// noMetrics and noScrape rule out each way to read a meter.
	noMetrics, noScrape bool
}

func (w *watch) drainTurn() {
	e, timeout := w.main(), min(w.client.pace.timeout, drainTimeout)
	if w.watchesPortOnly() {
		if r := w.read(newEndpoint(target.Endpoint{URL: "tcp://" + e.url.Host}, ""), timeout); r.Answer != yes {
			w.conclude(&r, false)
			return
		}
	} else {
		r := w.read(e, timeout)
		e.backoff.note(&r, w.client.pace.readiness, maxStateBackoff)
		if w.conclude(&r, false); !r.answered() {
			return
		}
	}
	if requests, known := w.inFlight(); known {
		w.report(time.Now(), lifecycle.InFlight{Requests: requests})
	}
}

// watchesPortOnly reports whether the only source of readiness runs checks that could hold up the shutdown.
func (w *watch) watchesPortOnly() bool {
	if w.readiness != nil || w.client.proxies(w.health.url) || w.actuator() == nil && w.lastHealth.Duration < cheap {
		return false
	}
	if w.drain.portOnlySince.IsZero() {
		w.drain.portOnlySince = time.Now()
	}
	if time.Since(w.drain.portOnlySince) < blindSpell {
		return true
	}
	w.drain.portOnlySince = time.Now()
	return false
}

// fetch reads one of Actuator's other endpoints, without the watch's lock meanwhile. Its code is 0 if there was no answer.
func (w *watch) fetch(path, query string, timeout time.Duration) Response {
	base := w.actuator()
	if base == nil {
		return Response{}
	}
	e := base.at(base.path()+path, query)
	e.header = e.header.Clone()
	e.header.Set("Accept", "*/*")
	w.mu.Unlock()
	defer w.mu.Lock()
	ctx, cancel := context.WithTimeout(w.ctx, timeout)
	defer cancel()
	response, err := w.client.get(ctx, e, new(bytes.Buffer))
	if err != nil {
		return Response{}
	}
	return response
}

// hidesMeters reports whether Actuator's index shows that no meter can be read.
func (w *watch) hidesMeters() bool {
	index := w.fetch("", "", w.client.pace.timeout)
	var page struct {
		Links map[string]any `json:"_links"`
	}
	if json.Unmarshal(index.Body, &page) == nil && len(page.Links) > 0 {
		return page.Links["metrics"] == nil && page.Links["prometheus"] == nil
	}
	return whyUnreadable(index) == lifecycle.ReasonUnauthorized
}

// inFlight asks Micrometer how many requests are active, not counting our own.
func (w *watch) inFlight() (requests int, known bool) {
	d, timeout := &w.drain, min(w.client.pace.timeout, drainTimeout)
	if !d.noMetrics {
		if requests, known = activeTasks(w.fetch("/metrics/http.server.requests.active", "", timeout)); known && d.countsUs == nil {
			d.countsUs = new(managementURI.Match(w.fetch("/metrics/http.server.requests", "", timeout).Body))
		}
		d.noMetrics = !known && d.countsUs == nil
	}
	if d.noMetrics && !d.noScrape {
		scrape := w.fetch("/prometheus", "includedNames="+meterNames, timeout)
		requests, known = activeSamples(scrape)
		d.countsUs, d.noScrape = new(managementURI.Match(scrape.Body)), !known
	}
	if known && *d.countsUs {
		requests--
	}
	return max(requests, 0), known
}

// meterNames has each name that some version of the Prometheus registry filters by.
const meterNames = "http_server_requests_seconds,http_server_requests_seconds_count,http_server_requests_active_seconds," +
	"http_server_requests_active_seconds_active_count"

var (
	// managementURI finds our probes among the finished requests: where those are counted, so is the request for the meter.
	managementURI = regexp.MustCompile(`/health/(\*\*|\{\*path\})"|/metrics/\{requiredMetricName\}"|/actuator/(health|prometheus)"`)
	activeSample  = regexp.MustCompile(`(?m)^http_server_requests_active_seconds_(?:count|gcount|active_count)(?:\{.*\})? (\S+)`)
)

func activeTasks(response Response) (int, bool) {
	var meter struct {
		Measurements []struct {
			Statistic string
			Value     float64
		}
	}
	if response.Code == http.StatusOK && json.Unmarshal(response.Body, &meter) == nil {
		for _, m := range meter.Measurements {
			if m.Statistic == "ACTIVE_TASKS" {
				return count(m.Value)
			}
		}
	}
	return 0, false
}

func activeSamples(response Response) (int, bool) {
	samples := activeSample.FindAllSubmatch(response.Body, -1)
	var sum float64
	for _, sample := range samples {
		value, err := strconv.ParseFloat(string(sample[1]), 64)
		if err != nil {
			return 0, false
		}
		sum += value
	}
	requests, plausible := count(sum)
	return requests, plausible && len(samples) > 0 && response.Code == http.StatusOK
}

func count(value float64) (int, bool) {
	if value >= 0 && value < 1e9 {
		return int(value), true
	}
	return 0, false
}
