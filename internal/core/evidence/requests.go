package evidence

import "time"

// Requests are those that ended in some time. Its JSON names are a storage format.
type Requests struct {
	Total int64 `json:"total,omitempty"`
	// Failed got a 5xx status, or what a balancer takes for one.
	Failed int64 `json:"failed,omitempty"`
	// ClientErrors got a 4xx status.
	ClientErrors int64 `json:"client_errors,omitempty"`
	// Seconds is what they took together; zero where they are not timed.
	Seconds float64 `json:"seconds,omitempty"`
}

// Plus adds two counts.
func (r Requests) Plus(s Requests) Requests {
	return Requests{r.Total + s.Total, r.Failed + s.Failed, r.ClientErrors + s.ClientErrors, r.Seconds + s.Seconds}
}

// Share is the part of them that failed.
func (r Requests) Share() float64 { return float64(r.Failed) / float64(max(r.Total, 1)) }

// ClientErrorShare is the part of them that got a 4xx status.
func (r Requests) ClientErrorShare() float64 {
	return float64(r.ClientErrors) / float64(max(r.Total, 1))
}

// Mean is in seconds.
func (r Requests) Mean() float64 { return r.Seconds / float64(max(r.Total, 1)) }

// mostRoutes bounds those of a service that has its paths for routes.
const mostRoutes = 200

// Routes are requests by their route.
type Routes map[string]Requests

// Add leaves out a route that has no name, or is one too many.
func (all Routes) Add(route string, r Requests) {
	if sum, known := all[route]; known || route != "" && len(all) < mostRoutes {
		all[route] = sum.Plus(r)
	}
}

// RequestsCounted is what a counter of requests gained up to the time of the evidence.
// It is a balancer's if it is about a workload, and the service's own if it is about an instance.
type RequestsCounted struct {
	// Counter names the balancer, or the library that keeps the service's own count.
	Counter string
	// From is the earliest that one of them can have ended. It is zero for all since the process started.
	From time.Time
	Requests
	// Routes hold all since the process started, where the service counts by route.
	Routes Routes
	// InFlight is how many had begun and not ended at that time; nil where the service does not say.
	InFlight *int
	// Step is set for a balancer: this count replaces those of that long before its time.
	Step time.Duration
	// Through is set for a balancer: each of its replicas has been scraped since then.
	Through time.Time
	// WithProbes is set if health checks cannot be told from the rest.
	WithProbes bool
	// Reset is set if the service's own counter fell, as after a restart or where its workers count apart.
	Reset bool
	// Gap is what this counter cannot show, where a setting would mend that.
	Gap Note
}

// RequestsUnread says why a balancer's count cannot be had for a workload. It holds until the next count.
type RequestsUnread struct {
	Why Note
	// NoBackend is set if balancers can be read, and none of them knows the workload.
	NoBackend bool
}

func (RequestsCounted) fact() {}
func (RequestsUnread) fact()  {}

// Restart is a new process that began At a time, and After the last read of the one before.
type Restart struct{ After, At time.Time }
