package probe

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/prometheus/common/config"

	"github.com/availexporter/availexporter/internal/source/health"
)

// Network carries requests and connections.
type Network interface {
	http.RoundTripper
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// Client makes single requests with a job's credentials, TLS settings and proxy. It follows no redirects.
type Client struct {
	network     Network
	pace        pace
	host        string
	http        config.HTTPClientConfig
	credentials *authorizer
}

// Response is the answer to a GET.
type Response struct {
	Code     int
	Header   http.Header
	Body     []byte
	Duration time.Duration
}

// NewClient returns a client. A nil network is the real one.
func NewClient(settings Settings, network Network) (*Client, error) {
	return newClient(settings, network, slog.Default())
}

func newClient(settings Settings, network Network, log *slog.Logger) (*Client, error) {
	c := &Client{network: network, pace: settings.pace(), host: settings.Host, http: settings.HTTP, credentials: newAuthorizer(&settings.HTTP)}
	if network != nil {
		return c, nil
	}
	actual, err := newTransport(&c.http, c.pace.timeout, log)
	if err != nil {
		return nil, fmt.Errorf("setting up the HTTP client: %w", err)
	}
	c.network = actual
	return c, nil
}

// Get requests a URL once, within the timeout. A body longer than health.MaxBody is an error.
func (c *Client) Get(ctx context.Context, address string) (Response, error) {
	u, err := url.Parse(address)
	if err != nil {
		return Response{}, errors.Unwrap(err) // The wrapper repeats the URL, whose query may be secret.
	}
	start := time.Now()
	response, err := c.get(ctx, &request{location: locationOf(u), header: commonHeader, deadline: start.Add(c.pace.timeout), once: true}, new(bytes.Buffer))
	response.Duration = time.Since(start)
	return response, err
}

// request is a GET.
type request struct {
	location
	header   *header
	deadline time.Time
	// virtualHost takes the place of the URL's host in the Host header.
	virtualHost string
	// anonymous leaves out the job's credentials and headers.
	anonymous bool
	// once asks for a connection that is new and is not kept. Any other request needs a keeper.
	once   bool
	keeper *keeper
	// repeatable allows a second request at once, to find out whether a connection can be kept.
	repeatable bool
	// lifeLeft is how long a kept connection must still have, to be used.
	lifeLeft time.Duration
}

// get returns a body that lies in the buffer. If only the body failed, the code is still set.
func (c *Client) get(ctx context.Context, r *request, buffer *bytes.Buffer) (response Response, err error) {
	if !r.anonymous {
		if r.header, err = c.credentials.authorize(ctx, r.deadline, r.header); err != nil {
			return Response{}, err
		}
	}
	r.virtualHost = cmp.Or(r.header.host, c.host)
	if actual, ok := c.network.(*transport); ok {
		return actual.get(ctx, r, buffer)
	}
	return roundTrip(ctx, c.network, r, "", buffer)
}

func roundTrip(ctx context.Context, via http.RoundTripper, r *request, machine string, buffer *bytes.Buffer) (Response, error) {
	ctx, cancel := context.WithDeadline(ctx, r.deadline)
	defer cancel()
	asked := http.Request{Method: http.MethodGet, URL: r.url(), Header: r.header.fields, Host: r.virtualHost, Close: r.once}
	if machine != "" {
		asked.Header = maps.Clone(asked.Header)
		asked.Header.Set(machineField, machine)
	}
	answer, err := via.RoundTrip(asked.WithContext(ctx))
	if err != nil {
		return Response{}, err
	}
	defer func() { _ = answer.Body.Close() }()
	return readResponse(answer, buffer)
}

func readResponse(answer *http.Response, buffer *bytes.Buffer) (Response, error) {
	response := Response{Code: answer.StatusCode, Header: answer.Header}
	if answer.StatusCode == http.StatusSwitchingProtocols { // What follows is no body, and may never end.
		return response, nil
	}
	if answer.ContentLength > health.MaxBody {
		return response, health.ErrOverLimit
	}
	if err := readLimited(buffer, answer.Body); err != nil {
		return response, err
	}
	if err := unpack(buffer, answer.Header.Get("Content-Encoding")); err != nil {
		return response, err
	}
	response.Body = buffer.Bytes()
	return response, nil
}

func readLimited(buffer *bytes.Buffer, body io.Reader) error {
	_, err := buffer.ReadFrom(io.LimitReader(body, health.MaxBody+1))
	if err == nil && buffer.Len() > health.MaxBody {
		return health.ErrOverLimit
	}
	return err
}

// unpack undoes the compression that some servers apply though we ask for none.
func unpack(buffer *bytes.Buffer, encoding string) (err error) {
	if buffer.Len() == 0 {
		return nil
	}
	var body io.Reader
	switch strings.ToLower(encoding) {
	case "gzip", "x-gzip":
		body, err = gzip.NewReader(bytes.NewReader(bytes.Clone(buffer.Bytes())))
	case "deflate":
		body, err = zlib.NewReader(bytes.NewReader(bytes.Clone(buffer.Bytes())))
	default:
		return nil
	}
	if err != nil {
		return err
	}
	buffer.Reset()
	return readLimited(buffer, body)
}

// dial opens a stream for a protocol other than HTTP.
func (c *Client) dial(ctx context.Context, to origin) (net.Conn, error) {
	if actual, ok := c.network.(*transport); ok {
		reached, err := actual.reach(ctx, to, to.host)
		if err != nil {
			return nil, err
		}
		return reached.stream, nil
	}
	return c.network.DialContext(ctx, "tcp", to.host)
}

func (c *Client) connect(ctx context.Context, deadline time.Time, to origin) error {
	ctx, cancel := within(ctx, deadline)
	defer cancel()
	conn, err := c.dial(ctx, to)
	if err == nil {
		_ = conn.Close()
	}
	return err
}

// proxies reports whether the job's proxy stands between us and an origin.
func (c *Client) proxies(to origin) bool {
	proxy, _ := proxyFor(c.http.Proxy(), to)
	return proxy != nil
}
