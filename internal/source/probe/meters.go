package probe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
)

// Micrometer's meters of requests, below Actuator's base path.
const (
	finishedMeter = "/metrics/http.server.requests"
	activeMeter   = finishedMeter + ".active"
)

// fetch asks beside the health endpoint, without the watch's lock meanwhile. Its code is 0 if there was no answer.
func (w *watch) fetch(path, query string) Response {
	e := cmp.Or(w.actuator(), w.main()).at(path, query)
	e.header = e.header.with(http.Header{"Accept": {"text/plain, application/json"}})
	timeout := w.client.pace.timeout
	if w.draining {
		timeout = min(timeout, drainTimeout)
	}
	w.awaitSpacing()
	asked := w.requestFor(e, time.Now().Add(timeout))
	asked.once = w.underWay > 0
	w.underWay++
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		w.underWay--
	}()
	response, err := w.client.get(w.ctx, asked, new(bytes.Buffer))
	if err != nil {
		return Response{}
	}
	return response
}

// fetchActuator is fetch for a path below Actuator's base path, if the service has one.
func (w *watch) fetchActuator(path, query string) Response {
	if base := w.actuator(); base != nil {
		return w.fetch(base.path()+path, query)
	}
	return Response{}
}

// hidesMeters reports whether it is certain that requests in flight cannot be read.
func (w *watch) hidesMeters() bool {
	index := w.fetchActuator("", "")
	var page struct {
		Links map[string]any `json:"_links"`
	}
	switch {
	case json.Unmarshal(index.Body, &page) != nil || len(page.Links) == 0:
		return whyUnreadable(index) == evidence.ReasonUnauthorized
	case page.Links["metrics"] == nil:
		return page.Links["prometheus"] == nil
	}
	// Both meters are missing until the first request.
	return w.fetchActuator(activeMeter, "").Code == http.StatusNotFound && w.fetchActuator(finishedMeter, "").Code == http.StatusOK
}

// inFlight asks Micrometer how many requests are active, not counting our own.
func (w *watch) inFlight() (int, bool) {
	w.acquire(&w.count.busy)
	defer w.release(&w.count.busy)
	d := &w.drain
	meter := w.fetchActuator(activeMeter, "")
	requests := activeTasks(meter)
	switch {
	case requests != nil && d.countsUs == nil:
		finished := w.fetchActuator(finishedMeter, "")
		if finished.Code == 0 {
			return 0, false
		}
		d.countsUs = new(managementURI.Match(finished.Body))
	case requests == nil && meter.Code != 0:
		scrape := w.fetchActuator("/prometheus", "includedNames="+meterNames)
		if requests = inFlightIn(scrape.Body); requests != nil {
			d.countsUs = new(managementURI.Match(scrape.Body))
		}
	}
	if requests == nil {
		return 0, false
	}
	if *d.countsUs {
		*requests--
	}
	return max(*requests, 0), true
}

// meterNames has each name that some version of the Prometheus registry filters by.
const meterNames = "http_server_requests_seconds,http_server_requests_seconds_count,http_server_requests_seconds_sum," +
	"http_server_requests_active_seconds,http_server_requests_active_seconds_active_count"

// managementURI finds our probes among the finished requests: where those are counted, so is the request for the meter.
var managementURI = regexp.MustCompile(`/health/(\*\*|\{\*path\})"|/metrics/\{requiredMetricName\}"|/actuator/(health|prometheus)"`)

// activeTasks is nil unless the response is the meter of active requests.
func activeTasks(response Response) *int {
	var m meter
	if response.Code != http.StatusOK || json.Unmarshal(response.Body, &m) != nil {
		return nil
	}
	for _, measured := range m.Measurements {
		if measured.Statistic == "ACTIVE_TASKS" && plausible(measured.Value) {
			return new(int(measured.Value))
		}
	}
	return nil
}
