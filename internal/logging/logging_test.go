package logging

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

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
