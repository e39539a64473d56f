package testenv

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/stretchr/testify/require"
)

var build struct {
	sync.Once
	output []byte
	err    error
}

// Binary returns the path of availexporter, built from this checkout as a release is.
func Binary(t testing.TB) string {
	t.Helper()
	Slow(t)
	dir := filepath.Join(Root(t), "dist", "test")
	build.Do(func() {
		// Unlike build, install leaves a current binary alone, which the tests of other packages may be running.
		cmd := exec.Command("go", "install", "./cmd/availexporter")
		cmd.Dir, cmd.Env = Root(t), append(os.Environ(), "CGO_ENABLED=0", "GOBIN="+dir)
		build.output, build.err = cmd.CombinedOutput()
	})
	require.NoError(t, build.err, "%s", build.output)
	return filepath.Join(dir, "availexporter")
}

// Exporter is the real binary, running in a folder of its own.
type Exporter struct {
	*Process
	URL string
	// Dir holds config.yml, the storage, and a file named token that holds Token.
	Dir, Token string
	flags      []string
}

// StartExporter runs the binary with this configuration and waits until it is ready. An empty one leaves --config.file out.
func StartExporter(t testing.TB, config string, flags ...string) *Exporter {
	t.Helper()
	address := FreeAddress(t)
	e := &Exporter{URL: "http://" + address, Dir: t.TempDir(), Token: "test-token", flags: append([]string{"--web.listen-address=" + address}, flags...)}
	require.NoError(t, os.WriteFile(filepath.Join(e.Dir, "token"), []byte(e.Token+"\n"), 0o600))
	if config != "" {
		e.WriteConfig(t, config)
		e.flags = append(e.flags, "--config.file=config.yml")
	}
	e.Run(t)
	return e
}

// WriteConfig replaces the configuration file.
func (e *Exporter) WriteConfig(t testing.TB, config string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(e.Dir, "config.yml"), []byte(config), 0o600))
}

// Run starts the process, or starts it again after it has ended, and waits until it is ready.
func (e *Exporter) Run(t testing.TB) {
	t.Helper()
	cmd := exec.Command(Binary(t), e.flags...)
	cmd.Dir = e.Dir
	e.Process = Start(t, cmd)
	Await(t, "the exporter to be ready", func() bool {
		require.False(t, e.Ended(), "the exporter ended")
		code, _ := e.Request(http.MethodGet, "/-/ready", "")
		return code == http.StatusOK
	})
}

// Request sends a request with the token. The code is 0 if no answer came.
func (e *Exporter) Request(method, path, body string) (code int, answer string) {
	request, err := http.NewRequest(method, e.URL+path, strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	request.Header.Set("Authorization", "Bearer "+e.Token)
	response, err := exporterClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

// Send posts an event, which must be accepted.
func (e *Exporter) Send(t testing.TB, event string) {
	t.Helper()
	code, answer := e.Request(http.MethodPost, "/api/v1/events", event)
	require.Equal(t, http.StatusAccepted, code, answer)
}

// Metrics returns the text of /metrics.
func (e *Exporter) Metrics(t testing.TB) string {
	t.Helper()
	code, text := e.Request(http.MethodGet, "/metrics", "")
	require.Equal(t, http.StatusOK, code, text)
	return text
}

// Value sums the series that a selector such as avail_instances{state="ready"} matches, and says whether any did.
func (e *Exporter) Value(selector string) (float64, bool) {
	_, text := e.Request(http.MethodGet, "/metrics", "")
	return Sum(text, selector)
}

// AwaitValue waits until Value is present and as wanted.
func (e *Exporter) AwaitValue(t testing.TB, selector string, want float64) {
	t.Helper()
	Await(t, fmt.Sprintf("%s to be %g", selector, want), func() bool {
		got, present := e.Value(selector)
		return present && got == want
	})
}

// Sum is Value for metrics in hand. A selector that does not parse is a fault of the test, and panics.
func Sum(metrics, selector string) (sum float64, present bool) {
	matchers, err := parser.NewParser(parser.Options{}).ParseMetricSelector(selector)
	if err != nil {
		panic(err)
	}
	decoder := expfmt.SampleDecoder{Dec: expfmt.NewDecoder(strings.NewReader(metrics), expfmt.NewFormat(expfmt.TypeTextPlain)), Opts: &expfmt.DecodeOptions{}}
	for samples := (model.Vector{}); decoder.Decode(&samples) == nil; {
		for _, sample := range samples {
			differs := func(m *labels.Matcher) bool { return !m.Matches(string(sample.Metric[model.LabelName(m.Name)])) }
			if !slices.ContainsFunc(matchers, differs) {
				sum, present = sum+float64(sample.Value), true
			}
		}
	}
	return sum, present
}

// exporterClient has its own connections, as any httptest server that closes takes the default client's with it.
var exporterClient = &http.Client{Timeout: Patience, Transport: &http.Transport{IdleConnTimeout: Patience}}
