package probe

import (
	"bytes"
	"context"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	// A server that accepts no new client may go on answering an old one, so no connection is used for long.
	// Lives differ, lest all that began together be renewed together.
	shortestLife = 24 * time.Second
	longestLife  = 28 * time.Second

	// maxHold is the longest that we hold a connection open while a request waits on another.
	// A server with one thread serves nobody meanwhile, and a kubelet gives up after a second.
	maxHold = 250 * time.Millisecond

	// busyFor is how long after a request no server closes a connection for being idle.
	busyFor = 750 * time.Millisecond

	// The wait between trials doubles between these, until a connection has lasted its whole life.
	minTrialWait = 2 * time.Second
	maxTrialWait = 10 * time.Minute
)

// keeper keeps one connection between a target's requests.
//
// A server may give each connection one of a few threads for as long as it is open. So a connection is kept only if it was answered
// while we held another open: when we close that one, the server has room for someone else. The other is the one that it replaces,
// or else comes from a trial, in which a request is sent twice. The server must also be of a kind that needs no thread for it,
// since the two may have reached different processes behind one address.
type keeper struct {
	mu     sync.Mutex
	idle   *connection
	closed bool
	// keptAt is when idle was last used, and cutAt when we last found that the server had closed a connection so soon after.
	keptAt, cutAt time.Time
	trialWait     time.Duration
	nextTrial     time.Time
	// unaccepting is where a new connection has timed out since one was last made.
	unaccepting origin
}

// needsNoThread holds for HTTP/2, and for Spring Boot's servers. Version 2 of Actuator's content type is no proof, as Python's Pyctuator sends it too.
func (c *connection) needsNoThread(response Response) bool {
	return c.http2 != nil || strings.HasPrefix(response.Header.Get("Content-Type"), "application/vnd.spring-boot.actuator.v3")
}

// take returns nil unless there is a connection to this origin, on which nothing has happened since its last answer.
func (k *keeper) take(to origin) *connection {
	k.mu.Lock()
	c := k.idle
	if c == nil || c.origin != to {
		k.mu.Unlock()
		return nil
	}
	k.idle = nil
	misleads := k.unaccepting == to
	k.mu.Unlock()
	if misleads { // It may still be answered, though no new client is.
		c.close()
		return nil
	}
	if !c.quiet() {
		c.close()
		k.noteCut()
		return nil
	}
	return c
}

func (k *keeper) noteConnect(to origin, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if isTimeout(err) {
		k.unaccepting = to
	} else if k.unaccepting == to {
		k.unaccepting = origin{}
	}
}

func (k *keeper) noteCut() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.keptAt) < busyFor {
		k.cutAt = time.Now()
	}
}

// takeCut reports, once, that the server has just closed a connection in use, as it does when its process ends.
func (k *keeper) takeCut() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	cut := time.Since(k.cutAt) < busyFor
	k.cutAt = time.Time{}
	return cut
}

func (k *keeper) keep(c *connection) {
	k.mu.Lock()
	if !k.closed {
		c, k.idle, k.keptAt = k.idle, c, time.Now()
	}
	k.mu.Unlock()
	if c != nil {
		c.close()
	}
}

func (k *keeper) close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed = true; k.idle != nil {
		k.idle.close()
		k.idle = nil
	}
}

func (k *keeper) trialDue() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return !time.Now().Before(k.nextTrial)
}

func (k *keeper) noteTrial() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.trialWait = min(max(2*k.trialWait, minTrialWait), maxTrialWait)
	k.nextTrial = time.Now().Add(k.trialWait)
}

func (k *keeper) noteRenewal() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.trialWait, k.nextTrial = 0, time.Time{}
}

// get makes a request on the kept connection if it can. Whatever may be the fault of a connection of ours, it asks again on a new one.
func (t *transport) get(ctx context.Context, r *request, body *bytes.Buffer) (Response, error) {
	if r.once {
		return t.getOnce(ctx, r, body)
	}
	kept := r.keeper.take(r.origin)
	switch {
	case kept == nil:
		return t.getWithTrial(ctx, r, body)
	case time.Until(kept.expires) <= r.lifeLeft:
		response, renewed, err := t.getBeside(ctx, kept, r, body)
		if renewed {
			r.keeper.noteRenewal()
		}
		return response, err
	}
	start := time.Now()
	response, sound, err := kept.get(ctx, r, body)
	// As a server closes an idle connection, its last word may cross our request. That is no JSON, and comes at once or with the close.
	doubtful := response.failed() && !strings.Contains(response.Header.Get("Content-Type"), "json")
	if sound && !doubtful {
		r.keeper.keep(kept)
		return response, err
	}
	lastWord := time.Since(start) < maxHold || !sound || !kept.quiet()
	if kept.close(); response.Code == 0 && r.stillWanted(ctx) {
		r.keeper.noteCut()
	}
	crossed := doubtful && lastWord && response.Header.Get("Retry-After") == ""
	if (response.Code == 0 || crossed) && r.stillWanted(ctx) {
		return t.getOnce(ctx, r, body)
	}
	return response, err
}

func (t *transport) getOnce(ctx context.Context, r *request, body *bytes.Buffer) (Response, error) {
	r.once = true
	_, response, err := t.getOnNew(ctx, r, body)
	return response, err
}

// getWithTrial repeats a request that was quick and went well, if a trial is due.
func (t *transport) getWithTrial(ctx context.Context, r *request, body *bytes.Buffer) (Response, error) {
	if !r.repeatable || !r.keeper.trialDue() {
		return t.getOnce(ctx, r, body)
	}
	start := time.Now()
	first, response, err := t.getOnNew(ctx, r, body)
	if first == nil {
		if !response.failed() {
			r.keeper.noteTrial()
		}
		return response, err
	}
	if time.Since(start) >= r.hold() {
		first.close()
		return response, err
	}
	r.keeper.noteTrial()
	response, _, err = t.getBeside(ctx, first, r, body)
	return response, err
}

// getBeside makes a request on a new connection, and keeps that if the server answers while another is still open. It closes the other.
func (t *transport) getBeside(ctx context.Context, other *connection, r *request, body *bytes.Buffer) (response Response, kept bool, err error) {
	giveWay := time.AfterFunc(r.hold(), other.close)
	c, response, err := t.getOnNew(ctx, r, body)
	held := giveWay.Stop()
	kept = c != nil && held && other.quiet()
	other.close()
	switch {
	case kept:
		c.expires = time.Now().Add(shortestLife + rand.N(longestLife-shortestLife))
		r.keeper.keep(c)
	case c != nil:
		c.close()
	case held && response.failed() && r.stillWanted(ctx): // The server may turn a second connection away.
		response, err = t.getOnce(ctx, r, body)
	}
	return response, kept, err
}

// getOnNew also returns the connection, if that is fit to keep.
func (t *transport) getOnNew(ctx context.Context, r *request, body *bytes.Buffer) (*connection, Response, error) {
	body.Reset()
	c, err := t.connect(ctx, r)
	if r.keeper != nil {
		r.keeper.noteConnect(r.origin, err)
	}
	if err != nil {
		return nil, Response{}, err
	}
	response, sound, err := c.get(ctx, r, body)
	if !sound || response.failed() || r.once || !c.needsNoThread(response) || !t.mayKeep(c.socket) {
		c.close()
		return nil, response, err
	}
	return c, response, err
}

// hold leaves a request most of its time.
func (r *request) hold() time.Duration { return min(maxHold, time.Until(r.deadline)/4) }

func (r *request) stillWanted(ctx context.Context) bool {
	return ctx.Err() == nil && time.Until(r.deadline) > 0
}

// failed reports no response, or an error that is not about the path.
func (r *Response) failed() bool {
	switch r.Code {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return false
	}
	return r.Code == 0 || r.Code >= http.StatusBadRequest
}
