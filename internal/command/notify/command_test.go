package notify

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/core/deploys"
	"github.com/availexporter/availexporter/internal/source/events"
)

func write(t *testing.T, dir, name, text string) string {
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func newCommand(exporter string) *Command {
	return &Command{
		Type: "shutdown_started", Fields: Fields{"workload": "orders", "target": "a:80"},
		Exporters: []string{exporter}, Timeout: time.Minute, Getenv: environment("AVAILEXPORTER_TOKEN=s3cret"),
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	first, second := newExporter(), newExporter()
	guarded := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password == "pw" {
			second.ServeHTTP(w, r)
		}
	}))
	dir := t.TempDir()
	write(t, dir, "password", "pw\n")
	c := newCommand(serve(t, first) + ", " + guarded)
	c.Getenv = environment("AVAILEXPORTER_TOKEN=stale")
	c.TokenFile = write(t, dir, "token", "\ufeffs3cret\r\n")
	c.HTTPConfigFile = write(t, dir, "http.yml", "\ufeffbasic_auth:\r\n  username: ci\r\n  password_file: password\r\n")
	require.NoError(t, c.Run(t.Context(), slog.New(slog.DiscardHandler)))
	assert.Len(t, first.ids, 1)
	assert.Len(t, second.ids, 1)
}

func TestADeployWaitsWhileTheExporterWantsItsSample(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		kind         string
		sample       time.Duration
		wanted, asks int32
	}{
		"as a rule":         {"deploy_started", time.Minute, 0, 1},
		"after an incident": {"deploy_started", time.Minute, 2, 3},
		"with --sample=0":   {"deploy_started", 0, 2, 0},
		"at its end":        {"deploy_finished", time.Minute, 2, 0},
	} {
		var asked atomic.Int32
		routes := http.NewServeMux()
		routes.Handle(events.Path, newExporter())
		routes.HandleFunc(deploys.Path, func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, "namespace=default&workload=orders", r.URL.RawQuery)
			_ = json.NewEncoder(w).Encode(deploys.Answer{Time: time.Now(), Deploys: []*deploys.Deploy{{Sampling: asked.Add(1) <= c.wanted}}})
		})
		command := newCommand(serve(t, routes))
		command.Type, command.Fields, command.Sample = c.kind, Fields{"workload": "orders"}, c.sample
		require.NoError(t, command.Run(t.Context(), slog.New(slog.DiscardHandler)))
		assert.Equal(t, c.asks, asked.Load(), name)
	}
}

func TestAHookThatRepeatsItselfKeepsItsID(t *testing.T) {
	id := func(run, target string) string {
		api := newExporter()
		c := newCommand(serve(t, api))
		c.Type, c.Systemd, c.Fields["target"], c.Fields["budget"] = "", true, target, "60s"
		c.Getenv = environment("AVAILEXPORTER_TOKEN=s3cret EXIT_CODE=exited EXIT_STATUS=0 INVOCATION_ID=" + run)
		require.NoError(t, c.Run(t.Context(), slog.New(slog.DiscardHandler)))
		require.Len(t, api.ids, 1)
		return <-api.ids
	}
	first := id("1", "a:80")
	assert.Equal(t, first, id("1", "a:80"))
	assert.NotEqual(t, first, id("2", "a:80"))
	assert.NotEqual(t, first, id("1", "a:81"))
}

func TestAMistakeFailsAScriptButNeverAStop(t *testing.T) {
	hung, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = hung.Close() }()
	api, dir := newExporter(), t.TempDir()
	url := serve(t, api)
	for want, mistake := range map[string]func(*Command){
		"budget must be a duration": func(c *Command) { c.Fields["budget"] = "soon" },
		"there is no token":         func(c *Command) { c.Getenv = environment("") },
		"no such file":              func(c *Command) { c.TokenFile = filepath.Join(dir, "missing") },
		"must be one line":          func(c *Command) { c.TokenFile = write(t, dir, "token", "a\nb") },
		"line 1: unknown key":       func(c *Command) { c.HTTPConfigFile = write(t, dir, "http.yml", "basicauth: {}") },
		"deadline exceeded":         func(c *Command) { c.Exporters, c.Timeout = []string{hung.Addr().String()}, 50*time.Millisecond },
	} {
		var logged bytes.Buffer
		c, log := newCommand(url), slog.New(slog.NewTextHandler(&logged, nil))
		mistake(c)
		assert.ErrorContains(t, c.Run(t.Context(), log), want)
		c.Systemd = true
		assert.NoError(t, c.Run(t.Context(), log))
		assert.Contains(t, logged.String(), want)
	}
	assert.Empty(t, api.ids)
}
