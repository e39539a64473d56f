// Package probe polls instances and reports what they answer. It decides no states.
package probe

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/common/config"

	"github.com/availexporter/availexporter/internal/health"
	"github.com/availexporter/availexporter/internal/lifecycle"
	"github.com/availexporter/availexporter/internal/target"
)

// Settings are one job's. A zero duration means the default.
type Settings struct {
	Interval, LivenessInterval, DetailInterval, Timeout time.Duration
	HTTP                                                config.HTTPClientConfig
}

// Observer takes the evidence and knows each instance's state.
type Observer interface {
	Report(lifecycle.Evidence)
	State(lifecycle.InstanceID) lifecycle.State
}

// Network carries requests and connections.
type Network interface {
	http.RoundTripper
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// Options are all optional.
type Options struct {
	Network Network
	OnStart func(lateness time.Duration)
}

// Prober polls one job's targets.
type Prober struct{}

// New returns a Prober with no targets.
func New(Settings, Observer, Options) (*Prober, error) { return &Prober{}, nil }

// Watch starts to probe a target.
func (p *Prober) Watch(target.Target) {}

// Forget stops probing an instance.
func (p *Prober) Forget(lifecycle.InstanceID) {}

// Close stops all probes.
func (p *Prober) Close() {}

// Client makes single requests.
type Client struct{}

// NewClient returns a client. A nil network is the real one.
func NewClient(Settings, Network) (*Client, error) { return &Client{}, nil }

// Close closes idle connections.
func (c *Client) Close() {}

// Response is the answer to a GET.
type Response struct {
	Code     int
	Header   http.Header
	Body     []byte
	Duration time.Duration
}

// Get requests a URL once.
func (c *Client) Get(ctx context.Context, url string) (Response, error) { return Response{}, nil }

// Survey is one look at a service.
type Survey struct {
	lifecycle.Surveyed
	Results   map[lifecycle.Probe]lifecycle.Probed
	Documents map[lifecycle.Probe]health.Document
	Timings   []lifecycle.IndicatorRead
	Actuator  string
}

// Survey finds a service's endpoints and reads each once.
func (c *Client) Survey(ctx context.Context, endpoints target.Endpoints) Survey { return Survey{} }
