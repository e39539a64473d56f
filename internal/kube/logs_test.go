package kube

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"

	"github.com/availexporter/availexporter/internal/lifecycle"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return r(request) }

// followLog follows one pod's log, which each try reads from the next body. It returns what was reported and what failed.
func followLog(t *testing.T, code int, bodies ...io.Reader) (heard []string) {
	client, err := groupClient(rest.Config{
		Host:          "127.0.0.1:1",
		ContentConfig: rest.ContentConfig{NegotiatedSerializer: serializer.NewCodecFactory(runtime.NewScheme()).WithoutConversion()},
		Transport: roundTripper(func(request *http.Request) (*http.Response, error) {
			assert.Equal(t, "/api/v1/namespaces/shop/pods/p/log", request.URL.Path)
			assert.Equal(t, "2000-01-01T00:01:38Z", request.URL.Query().Get("sinceTime"))
			body := bodies[0]
			bodies = bodies[1:]
			return &http.Response{StatusCode: code, Body: io.NopCloser(body)}, nil
		}),
	}, "/api", corev1.SchemeGroupVersion)
	require.NoError(t, err)

	b := &bench{t: t}
	newLogFollower(t.Context(), client, b, Options{
		Logger:    slog.New(slog.DiscardHandler),
		OnFailure: func(resource string) { b.note("%s failed", resource) },
		ParseLog: func(line string) []lifecycle.Evidence {
			return []lifecycle.Evidence{{Fact: lifecycle.PhaseEntered{Phase: lifecycle.Phase(line[:min(len(line), 5)])}}}
		},
	}).follow(lifecycle.InstanceID{Target: "p"}, trimPod(newPod("p", "")), "app", at(100).Time)
	time.Sleep(time.Minute)
	synctest.Wait()
	assert.Empty(t, bodies, "tries left")
	return b.heard
}

func stamped(second int, text string) string {
	return fmt.Sprintf("%s %s\n", at(second).Format(time.RFC3339Nano), text)
}

func TestBrokenLogIsResumedWithNoLineTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		broken := io.MultiReader(strings.NewReader(stamped(100, "one")), iotest.ErrReader(io.ErrUnexpectedEOF))
		whole := strings.NewReader(stamped(100, "one") + stamped(101, "two") + stamped(101, "three"))
		assert.Equal(t, []string{"p at 100: {Phase:one}", "p at 101: {Phase:two}", "p at 101: {Phase:three}"}, followLog(t, http.StatusOK, broken, whole))
	})
}

func TestRestOfALongLineIsNoLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		long := stamped(100, strings.Repeat("x", 2*maxLogLine))[:maxLogLine] + stamped(101, "inner")
		assert.Equal(t, []string{"p at 100: {Phase:xxxxx}", "p at 102: {Phase:next}"}, followLog(t, http.StatusOK, strings.NewReader(long+stamped(102, "next"))))
	})
}

func TestLogThatCannotBeRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		empty := strings.NewReader("")
		assert.Empty(t, followLog(t, http.StatusNotFound, empty))
		assert.Equal(t, []string{"pods/log failed"}, followLog(t, http.StatusForbidden, empty))
		assert.Equal(t, []string{"pods/log failed"}, followLog(t, http.StatusBadGateway, empty, empty, empty, empty))
	})
}
