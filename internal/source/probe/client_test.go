package probe_test

import (
	"compress/gzip"
	"compress/zlib"
	"context"
	"crypto/tls"
	"encoding/pem"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/config"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	grpchealth "google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/sim"
	"github.com/availexporter/availexporter/internal/source/probe"
	"github.com/availexporter/availexporter/internal/target"
	"github.com/availexporter/availexporter/internal/testkit/testenv"
)

func look(t *testing.T, settings config.HTTPClientConfig, endpoints target.Endpoints) probe.Survey {
	t.Helper()
	client, err := probe.NewClient(probe.Settings{Timeout: testenv.Patience, HTTP: settings}, nil)
	require.NoError(t, err)
	return client.Survey(t.Context(), endpoints)
}

func readinessAt(t *testing.T, settings config.HTTPClientConfig, base string) string {
	t.Helper()
	return verdict(look(t, settings, target.Endpoints{Base: base}).Results[readiness])
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

var anonymous config.HTTPClientConfig

func TestCredentials(t *testing.T) {
	service := sim.NewService()
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "sesame" && r.Header.Get("Authorization") != "Bearer sesame" {
			http.Redirect(w, r, "/login", http.StatusFound)
			return
		}
		service.ServeHTTP(w, r)
	})
	tokens := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if _, secret, _ := r.BasicAuth(); secret != "right" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, `{"access_token":"sesame","token_type":"Bearer"}`)
	})
	file := filepath.Join(t.TempDir(), "token")
	require.NoError(t, os.WriteFile(file, []byte("sesame\r\n"), 0o600))

	for _, c := range []struct {
		want     string
		settings config.HTTPClientConfig
	}{
		{"unreadable unauthorized", config.HTTPClientConfig{FollowRedirects: true}},
		{"yes", config.HTTPClientConfig{BasicAuth: &config.BasicAuth{Username: "monitor", Password: "sesame"}}},
		{"yes", config.HTTPClientConfig{Authorization: &config.Authorization{Type: "Bearer", CredentialsFile: file}}},
		{"yes", config.HTTPClientConfig{HTTPHeaders: &config.Headers{Headers: map[string]config.Header{"Authorization": {Values: []string{"Bearer sesame"}}}}}},
		{"blind", config.HTTPClientConfig{Authorization: &config.Authorization{Type: "Bearer", CredentialsFile: file + ".gone"}}},
		{"yes", config.HTTPClientConfig{OAuth2: &config.OAuth2{ClientID: "monitor", ClientSecret: "right", TokenURL: tokens.URL}}},
		{"blind", config.HTTPClientConfig{OAuth2: &config.OAuth2{ClientID: "monitor", ClientSecret: "wrong", TokenURL: tokens.URL}}},
		{"blind", config.HTTPClientConfig{OAuth2: &config.OAuth2{ClientID: "monitor", TokenURL: "http://" + testenv.FreeAddress(t)}}},
	} {
		assert.Equal(t, c.want, readinessAt(t, c.settings, server.URL), c.settings.String())
	}
}

func trusting(server *httptest.Server) config.TLSConfig {
	return config.TLSConfig{CA: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))}
}

func TestTLS(t *testing.T) {
	secure := httptest.NewTLSServer(sim.NewService())
	defer secure.Close()
	plain := serve(t, sim.NewService().ServeHTTP)
	assert.Equal(t, "yes", readinessAt(t, config.HTTPClientConfig{TLSConfig: trusting(secure)}, secure.URL))
	assert.Equal(t, "silent tls", readinessAt(t, anonymous, secure.URL))
	assert.Equal(t, "silent tls", readinessAt(t, anonymous, strings.Replace(plain.URL, "http", "https", 1)))
}

func TestACAFileIsReadAgain(t *testing.T) {
	secure := httptest.NewTLSServer(sim.NewService())
	defer secure.Close()
	file := filepath.Join(t.TempDir(), "ca.pem")
	settings := probe.Settings{Timeout: testenv.Patience, HTTP: config.HTTPClientConfig{TLSConfig: config.TLSConfig{CAFile: file}}}
	_, err := probe.NewClient(settings, nil)
	require.ErrorContains(t, err, "ca.pem")

	require.NoError(t, os.WriteFile(file, []byte(trusting(secure).CA), 0o600))
	client, err := probe.NewClient(settings, nil)
	require.NoError(t, err)
	assert.Equal(t, "yes", verdict(client.Survey(t.Context(), target.Endpoints{Base: secure.URL}).Results[readiness]))
	require.NoError(t, os.WriteFile(file, []byte("half written"), 0o600))
	assert.Equal(t, "blind", verdict(client.Survey(t.Context(), target.Endpoints{Base: secure.URL}).Results[readiness]))
}

func TestFaultsOnARealConnection(t *testing.T) {
	for fault, want := range map[sim.Fault]string{
		sim.Closed: "silent connection_refused", sim.Resetting: "silent connection_reset",
		sim.Flooding: "unreadable bad_response", sim.GzipBomb: "unreadable bad_response",
	} {
		service := sim.NewService()
		service.SetFault(fault)
		address, err := service.Listen(testenv.FreeAddress(t))
		require.NoError(t, err)
		assert.Equal(t, want, readinessAt(t, anonymous, "http://"+address))
		service.Close()
	}
	notHTTP := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, "-ERR unknown command\r\n")
			_ = conn.Close()
		}
	})
	assert.Equal(t, "unreadable bad_response", readinessAt(t, anonymous, notHTTP.URL))
	longHeader := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Padding", strings.Repeat("x", 100<<10))
	})
	assert.Equal(t, "unreadable bad_response", readinessAt(t, anonymous, longHeader.URL))
}

func TestABodyCompressedUnaskedIsRead(t *testing.T) {
	for _, encoding := range []string{"gzip", "X-Gzip", "deflate"} {
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, "identity", r.Header.Get("Accept-Encoding"))
			w.Header().Set("Content-Encoding", encoding)
			var packer io.WriteCloser = gzip.NewWriter(w)
			if encoding == "deflate" {
				packer = zlib.NewWriter(w)
			}
			_, _ = io.WriteString(packer, `{"status":"DOWN"}`)
			_ = packer.Close()
		})
		assert.Equal(t, "no", readinessAt(t, anonymous, server.URL), encoding)
	}
}

func TestTheTrafficPortGetsNoCredentials(t *testing.T) {
	headers := make(chan http.Header, 1)
	public := serve(t, func(_ http.ResponseWriter, r *http.Request) { headers <- r.Header })
	settings := config.HTTPClientConfig{
		BasicAuth:   &config.BasicAuth{Username: "monitor", Password: "sesame"},
		HTTPHeaders: &config.Headers{Headers: map[string]config.Header{"X-Api-Key": {Secrets: []config.Secret{"sesame"}}}},
	}
	survey := look(t, settings, target.Endpoints{Base: serve(t, sim.NewService().ServeHTTP).URL, Traffic: public.URL + "/livez"})
	assert.Equal(t, "yes", verdict(survey.Results[traffic]))
	assert.ElementsMatch(t, []string{"Accept", "Accept-Encoding", "Availexporter-Machine", "Connection", "User-Agent"}, slices.Collect(maps.Keys(<-headers)))
}

func TestAnotherMachineIsNamedByItsAddress(t *testing.T) {
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Header.Get("Availexporter-Machine"))
	})
	client, err := probe.NewClient(probe.Settings{Timeout: testenv.Patience, HTTP: viaProxy(t, proxy.URL)}, nil)
	require.NoError(t, err)
	response, err := client.Get(t.Context(), "http://192.0.2.7:8080")
	require.NoError(t, err)
	assert.Equal(t, "192.0.2.7", string(response.Body))
}

func TestOurOwnMachineIsNamedByItsBootID(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, r.Proto+" "+r.Header.Get("Availexporter-Machine"))
		}))
		server.EnableHTTP2 = http2
		server.StartTLS()
		t.Cleanup(server.Close)
		settings := config.HTTPClientConfig{EnableHTTP2: true, TLSConfig: config.TLSConfig{InsecureSkipVerify: true}}
		client, err := probe.NewClient(probe.Settings{Timeout: testenv.Patience, Host: "orders.example", HTTP: settings}, nil)
		require.NoError(t, err)
		response, err := client.Get(t.Context(), server.URL)
		require.NoError(t, err)
		assert.Equal(t, map[bool]string{false: "HTTP/1.1", true: "HTTP/2.0"}[http2]+" "+testenv.BootID(t), string(response.Body))
	}
}

func TestTheJobsHostHeader(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Host+" "+r.RequestURI) })
	for want, settings := range map[string]config.HTTPClientConfig{
		"orders.example /": anonymous,
		// A proxy would send the request to that name, and not to the instance.
		"127.0.0.1:1 http://127.0.0.1:1/": viaProxy(t, server.URL),
	} {
		client, err := probe.NewClient(probe.Settings{Timeout: testenv.Patience, Host: "orders.example", HTTP: settings}, nil)
		require.NoError(t, err)
		address := server.URL
		if settings.ProxyURL.URL != nil {
			address = "http://127.0.0.1:1"
		}
		response, err := client.Get(t.Context(), address)
		require.NoError(t, err)
		assert.Equal(t, want, string(response.Body))
	}
}

func TestGRPC(t *testing.T) {
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	guard := func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
		if strings.Join(metadata.ValueFromIncomingContext(ctx, "authorization"), "") != "Bearer sesame" {
			return nil, status.Error(codes.Unauthenticated, "who are you?")
		}
		return next(ctx, request)
	}
	server := grpc.NewServer(grpc.UnaryInterceptor(guard), grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: certified.TLS.Certificates})))
	statuses := grpchealth.NewServer()
	statuses.SetServingStatus("shop.Orders", healthpb.HealthCheckResponse_NOT_SERVING)
	statuses.SetServingStatus("shop.Unsure", healthpb.HealthCheckResponse_UNKNOWN)
	healthpb.RegisterHealthServer(server, statuses)
	listener, err := net.Listen("tcp", testenv.FreeAddress(t))
	require.NoError(t, err)
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()

	base := "grpcs://" + listener.Addr().String()
	settings := config.HTTPClientConfig{TLSConfig: trusting(certified), Authorization: &config.Authorization{Credentials: "sesame"}}
	survey := look(t, settings, target.Endpoints{Base: base})
	assert.Equal(t, "grpc", survey.Format)
	assert.Equal(t, "yes", verdict(survey.Results[readiness]))
	assert.Equal(t, []evidence.Indicator{
		{Name: "shop.Orders", Status: evidence.IndicatorDown}, {Name: "shop.Unsure", Status: evidence.IndicatorUnknown},
	}, survey.Results[document].Indicators)

	for service, want := range map[string]string{"shop.Orders": "no", "shop.Unsure": "unreadable bad_response", "shop.Nope": "unreadable not_found"} {
		named := target.Endpoints{Base: base, Health: target.Endpoint{URL: base + "/" + service}}
		assert.Equal(t, want, verdict(look(t, settings, named).Results[readiness]))
	}
	assert.Equal(t, "unreadable unauthorized", readinessAt(t, config.HTTPClientConfig{TLSConfig: settings.TLSConfig}, base))
	assert.Equal(t, "silent tls", readinessAt(t, anonymous, base))
	server.Stop()
	assert.Equal(t, "silent connection_refused", readinessAt(t, settings, base))
}

func TestGetKeepsAQueryOutOfItsErrors(t *testing.T) {
	client, err := probe.NewClient(probe.Settings{Timeout: time.Minute}, nil)
	require.NoError(t, err)
	for _, address := range []string{"http://" + testenv.FreeAddress(t), "http://a b"} {
		_, err = client.Get(t.Context(), address+"/?token=CANARY")
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "CANARY")
	}
}
