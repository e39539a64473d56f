package probe

import (
	"context"
	"sync"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/source/health"
	"github.com/availexporter/availexporter/internal/target"
)

// watch probes one instance. Its tasks take turns under one lock, which each gives up only while it waits for the network.
type watch struct {
	prober   *Prober
	client   *Client
	id       evidence.InstanceID
	given    target.Endpoints
	ctx      context.Context
	cancel   context.CancelFunc
	keeper   keeper
	grpc     channels
	workload *workload
	// seat is the instance's place in its workload's turns.
	seat int64

	mu                                                                         sync.Mutex
	started                                                                    bool
	readinessTask, livenessTask, detailTask, sweepTask, trafficTask, countTask task

	// Each endpoint is nil where there is none. Without readiness, health stands in for it.
	readiness, liveness, health, traffic *endpoint
	// Each is the last result of its kind; lastReadiness may be the stand-in's.
	lastReadiness, lastLiveness, lastHealth, lastTraffic result
	// format is the last that any endpoint spoke, a structured one first.
	format             string
	structured, spring bool
	// starter is set while the service has our Spring Boot starter, which times its checks and names those that hang.
	starter bool

	// draining is as of the start of the latest turn.
	draining bool
	// tookBefore is how long the readiness probe before the last took.
	tookBefore time.Duration
	// underWay counts the requests that are open.
	underWay int
	released sync.Cond
	// laneTaken makes turns follow one another while they are quick, so that one connection serves them all.
	laneTaken bool

	limit  rateLimit
	search searchState
	detail detailState
	hang   hangState
	drain  drainState
	count  countState
	survey evidence.Surveyed
}

func (p *Prober) newWatch(ctx context.Context, id evidence.InstanceID, given target.Endpoints) *watch {
	w := &watch{prober: p, client: p.client, id: id, given: given, workload: new(workload)}
	w.released.L = &w.mu
	w.ctx, w.cancel = context.WithCancel(ctx)
	w.readinessTask = w.newTask("readiness", (*watch).readinessTurn)
	w.livenessTask = w.newTask("liveness", (*watch).livenessTurn)
	w.detailTask = w.newTask("detail", (*watch).detailTurn)
	w.sweepTask = w.newTask("sweep", (*watch).sweepTurn)
	w.trafficTask = w.newTask("traffic", (*watch).trafficTurn)
	w.countTask = w.newTask("count", (*watch).countTurn)
	w.planFromGiven()
	w.traffic = w.trafficEndpoint()
	return w
}

// start has the first probe within the window, and all others follow from it.
func (w *watch) start(window time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.started = true
	w.readinessTask.schedule(next{period: window})
}

// stop follows cancel.
func (w *watch) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.started = false
	w.keeper.close()
	w.grpc.close()
}

// acquire sets a flag that one task may hold at a time. While another does, it waits without the watch's lock.
func (w *watch) acquire(held *bool) {
	for *held {
		w.released.Wait()
	}
	*held = true
}

func (w *watch) release(held *bool) {
	*held = false
	w.released.Broadcast()
}

func (w *watch) report(at time.Time, fact evidence.Fact) {
	if w.ctx.Err() == nil {
		w.prober.observer.Report(evidence.Evidence{About: w.id, Time: at, Source: evidence.FromProbe, Fact: fact})
	}
}

func (w *watch) reportAs(probe evidence.Probe, r *reading) {
	fact := r.Probed
	fact.Probe = probe
	if probe != evidence.ProbeReadiness && !fact.StandsIn && len(w.lastReadiness.Versions) > 0 {
		fact.Versions = nil // Two documents may name the build in two ways.
	}
	w.report(r.at, fact)
}

func (w *watch) checkDraining() bool {
	w.draining = w.prober.observer.State(w.id) == evidence.Draining
	return w.draining
}

// learn notes what a reading shows of the framework.
func (w *watch) learn(r *reading) {
	if r.doc != nil && (r.doc.Structured() || !w.structured) {
		w.format, w.structured = r.doc.Format, r.doc.Structured()
	}
	w.spring = w.spring || r.spring
	if r.doc != nil {
		w.starter, w.count.told = r.timing.Starter, nil
		if r.timing.Requests != nil {
			w.count.told = &requestCount{counter: "starter", tally: tally{Requests: *r.timing.Requests}, inFlight: r.timing.InFlight}
		}
	}
}

func (w *watch) trafficEndpoint() *endpoint {
	e := newEndpoint(target.Endpoint{URL: w.given.Traffic}, health.StatusCode)
	if e != nil {
		e.public = true
		return e
	}
	if w.given.Traffic == "" || w.given.Readiness.Proxied || w.given.Liveness.Proxied || w.client.proxies(origin{"tcp", w.given.Traffic}) {
		return nil
	}
	return newEndpoint(target.Endpoint{URL: "tcp://" + w.given.Traffic}, "")
}
