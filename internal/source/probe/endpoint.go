package probe

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/source/health"
	"github.com/availexporter/availexporter/internal/target"
)

// stallSlack is how late a probe may start, or end after its timeout, before we take it that we were stalled.
const stallSlack = time.Second

// endpoint is one URL of an instance.
type endpoint struct {
	location
	header *header
	// format is empty unless one is forced.
	format string
	// fromSpec and proxied are as in target.Endpoint.
	fromSpec, proxied bool
	// public marks the traffic port, which we ask as any client would: on a new connection, and with no credentials.
	public bool
	// lists asks for all of a gRPC server's services.
	lists bool
	// busy keeps two requests from being under way at once, and so guards reader. The watch's lock guards it and backoff.
	busy    bool
	reader  health.Reader
	backoff backoff
	// notBefore is from Retry-After. Turns keep their period meanwhile, and ask nothing.
	notBefore time.Time
}

func (e *endpoint) resting() bool {
	return e.backoff.resting() || !e.notBefore.IsZero() && time.Now().Before(e.notBefore)
}

// newEndpoint returns nil if there is no usable URL.
func newEndpoint(given target.Endpoint, format string) *endpoint {
	u, err := url.Parse(given.URL)
	if err != nil || u.Host == "" {
		return nil
	}
	return &endpoint{
		location: locationOf(u), header: commonHeader.with(given.Header),
		format: format, fromSpec: given.FromSpec, proxied: given.Proxied,
	}
}

// at returns an endpoint on the same server with the same header.
func (e *endpoint) at(escapedPath, query string) *endpoint {
	return &endpoint{location: location{e.origin, escapedPath, query}, header: e.header, format: e.format}
}

// below returns the endpoint under this one's path.
func (e *endpoint) below(path string) *endpoint { return e.at(e.path()+path, e.query) }

func (e *endpoint) same(other *endpoint) bool {
	return e != nil && other != nil && e.origin == other.origin && e.path() == other.path() && e.query == other.query && e.lists == other.lists
}

// readNow probes an endpoint, without the watch's lock meanwhile.
func (w *watch) readNow(e *endpoint, timeout time.Duration) reading {
	w.acquire(&e.busy)
	start := time.Now()
	asked := w.requestFor(e, start.Add(timeout))
	// A second connection is not kept, lest a spell of slowness double our descriptors.
	asked.once = e.public || w.underWay > 0
	w.underWay++
	w.mu.Unlock()
	var r reading
	defer func() {
		w.mu.Lock()
		if r.retryAfter > 0 && r.Answer == unreadable { // To rest during an outage would make that seem longer.
			e.notBefore = r.at.Add(r.retryAfter)
		}
		if r.Answer == yes && e.speaksHTTP() && !e.public {
			w.count.own.probes++
		}
		w.count.own.refused = w.count.own.refused || r.Answer == no
		w.underWay--
		w.release(&e.busy)
	}()

	switch {
	case e.speaksHTTP():
		w.client.readHTTP(w.ctx, e, asked, &r)
	case e.scheme == "tcp":
		r.Answer = yes
		if err := w.client.connect(w.ctx, asked.deadline, e.origin); err != nil {
			r.fail(err)
		}
	default:
		w.grpc.read(w.ctx, asked, w.client, e, &r)
	}
	r.at = time.Now()
	r.Duration = r.at.Sub(start)
	if r.Duration > timeout+stallSlack || r.timedOut() && w.prober.stalledSince(start) || w.ctx.Err() != nil {
		return reading{result: result{Probed: evidence.Probed{Answer: blind, Failure: evidence.ReasonBlind, Duration: timeout}, at: r.at, costly: r.costly}}
	}
	return r
}

func (w *watch) requestFor(e *endpoint, deadline time.Time) *request {
	r := &request{location: e.location, header: e.header, deadline: deadline, anonymous: e.public, keeper: &w.keeper}
	r.repeatable = e == w.main() && !w.draining
	if w.readiness == nil { // The document is read less often, and must try a new connection just as soon.
		r.lifeLeft = w.client.pace.standIn - w.client.pace.readiness
	}
	return r
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (c *Client) readHTTP(ctx context.Context, e *endpoint, asked *request, r *reading) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer func() {
		if buffer.Cap() <= 64<<10 {
			buffer.Reset()
			buffers.Put(buffer)
		}
	}()
	response, err := c.get(ctx, asked, buffer)
	if err != nil {
		if r.fail(err); r.Answer != unreadable || response.Code == 0 {
			return
		}
	} else if r.doc, err = e.reader.Read(response.Code, response.Body, e.format); err != nil {
		r.costly = errors.Is(err, health.ErrOverLimit)
	} else if r.doc.Format == health.StatusCode && e.format != health.StatusCode {
		r.doc = nil // A bare 5xx.
	}
	r.spring = strings.HasPrefix(response.Header.Get("Content-Type"), "application/vnd.spring-boot.actuator")
	r.timing = health.ParseTiming(response.Header["Server-Timing"])
	if why := gatewayFailure(response); why != "" && (r.doc == nil || r.doc.Status == evidence.IndicatorUnknown) {
		r.doc, r.Answer, r.Failure, r.costly = nil, silent, why, why == evidence.ReasonTimeout
	} else if r.doc != nil {
		r.take(r.doc)
	} else {
		r.Answer, r.Failure = e.judgeByCode(response)
	}
	if bare := r.doc == nil || r.doc.Format == health.StatusCode; r.Answer != yes && (bare || response.Code/100 == 4 && len(r.Indicators) == 0) {
		r.Status = response.Code
	}
	if r.doc == nil && (response.Code == http.StatusTooManyRequests || response.Code == http.StatusServiceUnavailable) {
		r.retryAfter = retryAfter(response.Header.Get("Retry-After"))
	}
	r.limited = r.doc == nil && mayBeRateLimit(response)
	if r.Failure == evidence.ReasonRateLimited { // Even with no time given, it ends a search or a round of components.
		r.retryAfter = max(r.retryAfter, time.Second)
	}
}

// retryAfter reads seconds or a date. No more is granted than after a timeout, lest the instance go unwatched.
func retryAfter(value string) time.Duration {
	wait, _ := time.ParseDuration(value + "s")
	if date, err := http.ParseTime(value); err == nil {
		wait = time.Until(date)
	}
	return min(max(wait, 0), maxStateBackoff)
}

// judgeByCode judges a response that is no health document.
func (e *endpoint) judgeByCode(response Response) (evidence.Answer, evidence.Reason) {
	why := whyUnreadable(response)
	switch code := response.Code; {
	case e.proxied && code == http.StatusInternalServerError:
		return silent, evidence.ReasonConnectionRefused
	case code >= http.StatusInternalServerError:
		return no, ""
	case e.fromSpec && code < http.StatusBadRequest, e.format == health.StatusCode && code < http.StatusMultipleChoices:
		return yes, ""
	case e.fromSpec && why == evidence.ReasonBadResponse:
		return no, ""
	}
	return unreadable, why
}
