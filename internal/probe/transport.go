package probe

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"syscall"
	"time"

	"github.com/prometheus/common/config"
)

const maxHeaderBytes = 64 << 10

type realNetwork struct {
	http.RoundTripper
	dialer net.Dialer
}

// newRealNetwork puts prometheus/common's TLS, proxy and credentials around a transport of our own.
// Its ready-made one has no limit on headers, and keeps 16 KiB of buffers and traces for each connection.
func newRealNetwork(settings *config.HTTPClientConfig, pace pace) (*realNetwork, error) {
	// The transport goes on dialling when a request is cancelled, so the dialer needs its own timeout.
	n := &realNetwork{dialer: net.Dialer{Timeout: pace.timeout, KeepAlive: -1}}
	newTransport := func(security *tls.Config) (http.RoundTripper, error) {
		return &http.Transport{
			DialContext:            n.DialContext,
			Proxy:                  settings.Proxy(),
			ProxyConnectHeader:     settings.GetProxyConnectHeader(),
			TLSClientConfig:        security,
			TLSHandshakeTimeout:    pace.timeout,
			ForceAttemptHTTP2:      settings.EnableHTTP2,
			HTTP2:                  &http.HTTP2Config{SendPingTimeout: time.Minute},
			DisableCompression:     true,
			MaxIdleConnsPerHost:    1000, // A proxy is one host for all targets.
			IdleConnTimeout:        2*pace.standIn + time.Second,
			MaxResponseHeaderBytes: maxHeaderBytes,
			ReadBufferSize:         1024,
			WriteBufferSize:        512,
		}, nil
	}
	security, err := config.NewTLSConfig(&settings.TLSConfig)
	if err != nil {
		return nil, err
	}
	transport, err := newTransport(security)
	if file := settings.TLSConfig.CAFile; file != "" { // A client certificate is read again at each handshake anyway.
		transport, err = config.NewTLSRoundTripper(security, config.TLSRoundTripperSettings{CA: config.NewFileSecret(file)}, newTransport)
	}
	n.RoundTripper = withCredentials(settings, transport)
	return n, err
}

func (n *realNetwork) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := n.dialer.DialContext(ctx, network, address)
	if errors.Is(err, syscall.EADDRNOTAVAIL) {
		// On a host without IPv6 the error for ::1 hides what 127.0.0.1 said, and would pass for a fault of ours.
		if conn, errV4 := n.dialer.DialContext(ctx, "tcp4", address); !isA[*net.AddrError](errV4) {
			return conn, errV4
		}
	}
	return conn, err
}

func withCredentials(settings *config.HTTPClientConfig, next http.RoundTripper) http.RoundTripper {
	if a := settings.Authorization; a != nil {
		next = config.NewAuthorizationCredentialsRoundTripper(cmp.Or(a.Type, "Bearer"), secret(a.Credentials, a.CredentialsFile), next)
	}
	if settings.BearerToken != "" || settings.BearerTokenFile != "" {
		next = config.NewAuthorizationCredentialsRoundTripper("Bearer", secret(settings.BearerToken, settings.BearerTokenFile), next)
	}
	if b := settings.BasicAuth; b != nil {
		next = config.NewBasicAuthRoundTripper(secret(config.Secret(b.Username), b.UsernameFile), secret(b.Password, b.PasswordFile), next)
	}
	if o := settings.OAuth2; o != nil {
		key := secret(cmp.Or(o.ClientSecret, o.ClientCertificateKey), cmp.Or(o.ClientSecretFile, o.ClientCertificateKeyFile))
		next = config.NewOAuth2RoundTripper(key, o, next)
	}
	if settings.HTTPHeaders != nil {
		next = config.NewHeadersRoundTripper(settings.HTTPHeaders, next)
	}
	return next
}

func secret(text config.Secret, file string) config.SecretReader {
	if file != "" {
		return config.NewFileSecret(file)
	}
	return config.NewInlineSecret(string(text))
}
