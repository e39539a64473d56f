package probe

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/prometheus/common/config"
	"golang.org/x/net/http/httpguts"
)

// transport is the real network. It keeps connections between requests, but unlike http.Transport it gives
// them no goroutines or buffers meanwhile, and a request runs on its caller's goroutine.
type transport struct {
	*dialer
	settings *config.HTTPClientConfig
	proxy    func(*http.Request) (*url.URL, error)
	// keeper serves RoundTrip. Each watch has its own.
	keeper keeper

	// security is for the CA file as it was last read.
	securityMu sync.Mutex
	security   *tls.Config
	authority  string
}

func newTransport(settings *config.HTTPClientConfig, timeout time.Duration, log *slog.Logger) (*transport, error) {
	t := &transport{dialer: newDialer(timeout, log), settings: settings, proxy: settings.Proxy()}
	_, err := t.tlsConfig()
	return t, err
}

// NetworkOver is the real network but for its sockets, so that it can run in virtual time.
func NetworkOver(dial DialFunc) (Network, error) {
	t, err := newTransport(&config.HTTPClientConfig{}, 0, slog.Default())
	t.open = dial
	return t, err
}

// RoundTrip makes the transport a Network.
func (t *transport) RoundTrip(asked *http.Request) (*http.Response, error) {
	deadline, limited := asked.Context().Deadline()
	if !limited {
		return nil, errors.New("a request needs a deadline")
	}
	r := request{location: locationOf(asked.URL), header: new(header).with(asked.Header), deadline: deadline}
	r.virtualHost, r.once, r.keeper, r.repeatable = asked.Host, asked.Close, &t.keeper, true
	body := new(bytes.Buffer)
	response, err := t.get(asked.Context(), &r, body)
	if err != nil {
		return nil, err
	}
	response.Header.Del("Content-Encoding")
	return &http.Response{StatusCode: response.Code, Header: response.Header, ContentLength: int64(body.Len()), Body: io.NopCloser(body)}, nil
}

// connect leaves HTTP/2 to net/http's own client.
func (t *transport) connect(ctx context.Context, r *request) (*connection, error) {
	ctx, cancel := within(ctx, r.deadline)
	defer cancel()
	address, err := addressOf(r.url())
	if err != nil {
		return nil, err
	}
	c, err := t.reach(ctx, r.origin, address)
	if err != nil || r.scheme == "http" {
		return c, err
	}
	secure, err := t.handshake(ctx, c.stream, address, t.settings.EnableHTTP2)
	if err == nil && secure.ConnectionState().NegotiatedProtocol == "h2" {
		general := &http.Transport{
			DialTLSContext:    func(context.Context, string, string) (net.Conn, error) { return secure, nil },
			ForceAttemptHTTP2: true, DisableCompression: true, MaxResponseHeaderBytes: maxHeaderBytes,
		}
		c.http2, err = general.NewClientConn(ctx, r.scheme, address)
	}
	if err != nil {
		_ = c.socket.Close()
		return nil, err
	}
	c.stream = secure
	return c, nil
}

// reach opens a stream to an origin's address, through the job's proxy if that applies.
func (t *transport) reach(ctx context.Context, to origin, address string) (*connection, error) {
	proxy, err := proxyFor(t.proxy, to)
	if err != nil {
		return nil, err
	}
	c := &connection{origin: to}
	if proxy != nil {
		c.machine = machineAt(address)
		return c, t.reachThrough(ctx, c, proxy, address)
	}
	if c.socket, err = t.DialContext(ctx, "tcp", address); err != nil {
		return nil, err
	}
	c.stream, c.machine = c.socket, machineAt(c.socket.RemoteAddr().String())
	return c, nil
}

var defaultPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

func addressOf(u *url.URL) (string, error) {
	return httpguts.PunycodeHostPort(net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPorts[u.Scheme])))
}

// handshake resumes no session, since a new client would have none and would see the certificate.
func (t *transport) handshake(ctx context.Context, stream net.Conn, address string, offerHTTP2 bool) (*tls.Conn, error) {
	security, err := t.tlsConfig()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoCredentials, err)
	}
	host, _, _ := net.SplitHostPort(address)
	security.ServerName = cmp.Or(security.ServerName, host)
	if offerHTTP2 {
		security.NextProtos = []string{"http/1.1", "h2"}
	}
	secure := tls.Client(stream, security)
	return secure, secure.HandshakeContext(ctx)
}

// tlsConfig returns a copy that follows the CA file. A client certificate is read at each handshake anyway.
func (t *transport) tlsConfig() (*tls.Config, error) {
	var authority []byte
	if file := t.settings.TLSConfig.CAFile; file != "" {
		authority, _ = os.ReadFile(file) // NewTLSConfig reports the error.
	}
	t.securityMu.Lock()
	defer t.securityMu.Unlock()
	if t.security == nil || t.authority != string(authority) {
		security, err := config.NewTLSConfig(&t.settings.TLSConfig)
		if err != nil {
			return nil, err
		}
		t.security, t.authority = security, string(authority)
	}
	return t.security.Clone(), nil
}
