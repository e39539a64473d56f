package deploys_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/core/deploys"
	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

const scrape = 15 * time.Second

// shop is a world with clients, whose requests a balancer and the instances count.
type shop struct {
	*world
	random *rand.Rand
	// rate is in requests a second. usual gives the share that fails at a time, whatever the version.
	rate  float64
	usual func(time.Time) float64
	// latency is that of a warm instance, in seconds.
	latency float64
	// long is the share of requests, such as exports, that take longSeconds more.
	long, longSeconds float64
	// Deploys wait for a sample of the old version if they are verified or notified. sampled is how long the last did.
	verified, notified bool
	sampled            time.Duration
	// reports is the share of requests that go to a route which takes 2 s more, and flaky the share of those that fail.
	reports, flaky float64
	// balanced and counting say who counts. While blind, the balancer's counts are lost.
	balanced, counting, blind bool
	// gauged is set if instances say how many requests are in flight, and streams is how many stay open on them all.
	gauged  bool
	streams int64
	// lose is how many the balancer fails in the next second, and refusing the share that it fails for want of a server.
	lose     int64
	refusing float64
	// scanned is how many requests a second a scanner sends on top, which all get a 4xx.
	scanned float64
	// checked is set if the instances cannot tell a balancer's check, which comes every two seconds, from a request.
	checked bool
	// next is what a process that starts now is like.
	next      process
	processes map[string]*process

	unscraped evidence.Requests
	scrapedAt time.Time
	// failed is the truth, since the deploy began.
	failed int64
}

type process struct {
	broken, slowBy float64
	// forbids is the share of its requests that get a 4xx.
	forbids float64
	// hangs is the share of its requests that never end, and hung counts them.
	hangs float64
	hung  int64
	// uncounted is set if it has no count of its own.
	uncounted bool
	// cold is for how long it fails every request at first.
	cold      time.Duration
	startedAt time.Time
	served    int64
	latency   float64
	unread    evidence.Requests
	routes    evidence.Routes
	// It has been read ever more rarely from readSince on, as the prober does.
	readAt, readSince time.Time
}

var machines = []string{"orders-1", "orders-2"}

// newShop has two instances that have served for an hour.
func newShop(t *testing.T, seed uint64, set ...func(*shop)) *shop {
	s := &shop{
		world: onMachines(t, machines...), random: rand.New(rand.NewPCG(seed, 26)), processes: map[string]*process{},
		rate: 20, usual: steady(0), latency: 0.01, balanced: true, counting: true,
	}
	for _, change := range set {
		change(s)
	}
	for _, name := range machines {
		s.processes[name] = &process{startedAt: s.now.Add(-time.Hour), served: 1e6}
	}
	const tick = 5 * time.Second
	s.scrapedAt = s.now.Add(-time.Hour - time.Duration(s.random.IntN(3))*tick)
	for at := s.scrapedAt.Add(tick); !at.After(s.now); at = at.Add(tick) {
		s.serve(at, tick)
	}
	s.everySecond = func() { s.serve(s.now, time.Second); s.readOwnCounts() }
	return s
}

func steady(share float64) func(time.Time) float64 { return func(time.Time) float64 { return share } }

func (s *shop) poisson(mean float64) (n int64) {
	if mean > 30 {
		return max(0, int64(math.Round(mean+s.random.NormFloat64()*math.Sqrt(mean))))
	}
	for sum := s.random.ExpFloat64(); sum < mean; sum += s.random.ExpFloat64() {
		n++
	}
	return n
}

func (s *shop) serve(at time.Time, length time.Duration) {
	sent := s.rate * length.Seconds()
	refused := s.lose + s.poisson(sent*s.refusing)
	s.lose, s.failed, s.unscraped = 0, s.failed+refused, s.unscraped.Plus(evidence.Requests{Total: refused, Failed: refused})
	for _, name := range machines {
		p := s.processes[name]
		if p == nil {
			continue
		}
		its, share := sent*(1-s.refusing)/float64(len(s.processes)), max(p.broken, s.usual(at))
		if p.hangs > 0 {
			p.hung, its = p.hung+s.poisson(its*p.hangs), its*(1-p.hangs)
		}
		if at.Sub(p.startedAt) <= p.cold && p.cold > 0 {
			share = 1
		}
		r := evidence.Requests{Failed: s.poisson(its * share)}
		r.Total = r.Failed + s.poisson(its*(1-share))
		if p.forbids+s.scanned > 0 {
			scanned := s.poisson(s.scanned * length.Seconds() / float64(len(s.processes)))
			r.Total, r.ClientErrors = r.Total+scanned, int64(math.Round(p.forbids*float64(r.Total-r.Failed)))+scanned
		}
		// A JVM is five times slower at first, and its first requests load classes.
		cold := 1 + 4*math.Exp(-at.Sub(p.startedAt).Seconds()/20)
		p.latency = s.latency*cold + p.slowBy
		r.Seconds = float64(r.Total)*p.latency*(0.5+s.random.Float64()) + 1.5*math.Log(float64(p.served+r.Total+1)/float64(p.served+1))
		if s.long > 0 {
			r.Seconds += s.longSeconds * float64(min(r.Total, s.poisson(float64(r.Total)*s.long)))
		}
		if s.reports > 0 {
			slow := min(r.Total, s.poisson(float64(r.Total)*s.reports))
			flaked := min(r.Total-r.Failed, s.poisson(float64(slow)*s.flaky))
			p.routes = maps.Collect(maps.All(p.routes))
			p.routes.Add("/items", evidence.Requests{Total: r.Total - slow, Failed: r.Failed, Seconds: float64(r.Total-slow) * r.Mean()})
			p.routes.Add("/reports", evidence.Requests{Total: slow, Failed: flaked, Seconds: float64(slow) * (r.Mean() + 2)})
			r.Seconds, r.Failed = r.Seconds+2*float64(slow), r.Failed+flaked
		}
		p.served, p.unread, s.unscraped, s.failed = p.served+r.Total, p.unread.Plus(r), s.unscraped.Plus(r), s.failed+r.Failed
	}
	if at.Sub(s.scrapedAt) < scrape {
		return
	}
	if s.balanced && !s.blind {
		s.report("", at, evidence.RequestsCounted{Counter: "traefik", From: s.scrapedAt, Through: at, Step: 5 * time.Second, Requests: s.unscraped})
	}
	s.unscraped, s.scrapedAt = evidence.Requests{}, at
}

func (s *shop) readOwnCounts() {
	for _, name := range machines {
		p := s.processes[name]
		if p == nil || p.uncounted || !s.counting {
			continue
		}
		if !s.core.CountsRequests(s.now, evidence.InstanceID{WorkloadID: orders, Target: name}) {
			p.readSince = time.Time{}
			continue
		}
		if p.readSince = record.Earliest(p.readSince, s.now); s.now.Sub(p.readAt) < min(max(s.now.Sub(p.readSince)/10, 2*time.Second), 15*time.Second) {
			continue
		}
		counted := evidence.RequestsCounted{Counter: "micrometer", From: p.readAt, Requests: p.unread, Routes: p.routes}
		if counted.WithProbes = s.checked; s.checked {
			counted.Total += s.now.Unix()/2 - record.Latest(p.readAt, p.startedAt).Unix()/2
		}
		if instances := len(s.processes); s.gauged {
			counted.InFlight = new(int(p.hung + s.streams/int64(instances) + s.poisson(s.rate/float64(instances)*(p.latency+s.long*s.longSeconds))))
		}
		s.report(name, s.now, counted)
		p.unread, p.readAt = evidence.Requests{}, s.now
	}
}

func (s *shop) report(target string, at time.Time, fact evidence.Fact) {
	if err := s.core.Apply(s.now, evidence.Evidence{About: evidence.InstanceID{WorkloadID: orders, Target: target}, Time: at, Fact: fact}); err != nil {
		require.NoError(s, err)
	}
}

// release deploys a version, and loses so many requests at each instance's stop.
func (s *shop) release(version string, lost ...int64) {
	s.failed = 0
	s.deploy(version, func() {
		for s.sampled = 0; s.sampled == 0 || s.verified && s.sampled < deploys.FirstSample || (s.verified || s.notified) && s.latest().Sampling; s.sampled += time.Second {
			s.wait(time.Second)
		}
		for n, name := range machines {
			delete(s.processes, name)
			s.stop(name, 4*time.Second, 143)
			if n < len(lost) {
				s.lose = lost[n]
			}
			s.start(name)
			started := s.next
			started.startedAt, s.processes[name] = s.now, &started
		}
	})
}

// verdict is what verify would give.
func (s *shop) verdict() *deploys.Deploy {
	for range 150 {
		if d := s.latest(); d.Phase.Settled() {
			return d
		}
		s.wait(2 * time.Second)
	}
	require.FailNow(s, "the deploy never settled")
	return nil
}
