package logging

import (
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prometheus/exporter-toolkit/web"
	"github.com/stretchr/testify/require"
)

func TestSecretsInURLsReachNoLog(t *testing.T) {
	for _, format := range Formats {
		var out strings.Builder
		log, err := New(&out, "info", format)
		require.NoError(t, err)
		log.Debug("hidden")
		log.Error("Failed", "err", errors.New(`Get "https://admin:hunter2@sd.example/list?a=1&token=hunter2": timeout`), "target", "a\nb")
		require.Contains(t, out.String(), `https://xxx@sd.example/list?xxx`)
		require.NotContains(t, out.String(), "hunter2")
		require.Equal(t, 1, strings.Count(out.String(), "\n"), "a value must stay on its line")
		require.Equal(t, format == "json", json.Valid([]byte(out.String())))
	}
}

func TestAPasswordWithASlashIsHidden(t *testing.T) {
	require.Equal(t, "at http://xxx@host/h?xxx now", Redact("at http://u:12/hunter2@host/h?to=a@b&token=hunter2 now"))
}

func TestTheBodyOfConsulsErrorIsHidden(t *testing.T) {
	require.Equal(t, "Unexpected response code: 401 (xxx) job=a", Redact("Unexpected response code: 401 (bad (or old)\ntoken hunter2) job=a"))
}

func TestAPathsParameterIsHidden(t *testing.T) {
	require.Equal(t, "at http://host/h;xxx now", Redact("at http://host/h;jsessionid=hunter2 now"))
}

func TestAMistypedPasswordInTheWebConfigurationIsHidden(t *testing.T) {
	for _, text := range []string{"basic_auth_users: a:hunter2", "basic_auth_users: {a: *hunter2}", "basic_auth_users: {a: !!int hunter2}", "{a:hunter2}"} {
		path := filepath.Join(t.TempDir(), "web.yml")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		err := web.Validate(path)
		require.ErrorContains(t, err, "hunter2")
		require.NotContains(t, Redact(err.Error()), "hunter2")
	}
}

// lines passes on what is logged.
type lines chan string

func (l lines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func TestWhatAServerSendsPastItsResponseReachesNoLog(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, "HTTP/1.1 204 No Content\r\n\r\n"+`{"a":"; err=","password":"hunter2"}`)
			_ = conn.Close()
		}
	}))
	defer server.Close()
	defer slog.SetDefault(slog.Default())
	for _, format := range Formats {
		out := make(lines, 1)
		log, err := New(out, "info", format)
		require.NoError(t, err)
		slog.SetDefault(log)
		response, err := server.Client().Get(server.URL)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		line := <-out
		require.Contains(t, line, "Unsolicited response")
		require.NotContains(t, line, "hunter2")
		require.Equal(t, format == "json", json.Valid([]byte(line)))
	}
}
