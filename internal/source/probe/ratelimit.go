package probe

import (
	"bytes"
	"net/http"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
)

// spacing keeps our requests below any usual limit, and leaves most of that to the service's own clients.
const spacing = 1100 * time.Millisecond

// rateLimit is what we know of a server that turns away requests which come close together, as those of a search do.
type rateLimit struct {
	// met is set once we keep our requests apart, and refusing while the last of them was turned away.
	met, refusing bool
	// askedAt is when our latest request began, or will.
	askedAt time.Time
}

// mayBeRateLimit includes nginx's 503, which is its answer both to too many requests and to an ingress with no endpoints.
func mayBeRateLimit(response Response) bool {
	return response.Code == http.StatusTooManyRequests || response.Code == http.StatusServiceUnavailable && bytes.Contains(response.Body, []byte(nginxPage))
}

// awaitSpacing comes before each request, and waits without the watch's lock.
// It reports whether the request follows so closely on another that a limit would be our own doing.
func (w *watch) awaitSpacing() (crowded bool) {
	now, free := time.Now(), w.limit.askedAt.Add(spacing)
	if !w.limit.met || !now.Before(free) {
		w.limit.askedAt = now
		return now.Before(free)
	}
	w.limit.askedAt = free
	w.mu.Unlock()
	defer w.mu.Lock()
	select {
	case <-time.After(free.Sub(now)):
	case <-w.ctx.Done():
	}
	return false
}

// read probes an endpoint. If our own haste may have met a rate limit, it asks again after a pause, and keeps to that pace if it helps.
func (w *watch) read(e *endpoint, timeout time.Duration) reading {
	crowded := w.awaitSpacing() && !w.limit.refusing
	r := w.readNow(e, timeout)
	if crowded && r.limited && r.retryAfter <= spacing {
		w.limit.met = true
		w.awaitSpacing()
		r = w.readNow(e, timeout)
		w.limit.met = !r.limited || r.Failure == evidence.ReasonRateLimited
	}
	w.limit.refusing = r.limited
	return r
}
