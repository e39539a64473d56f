package target_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/target"
)

func TestABadTargetIsRefusedInFewWordsAndWithNoSecret(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	for _, c := range []struct{ label, value, want string }{
		{"__address__", "http://u:12/CANARY@host/h", "credentials"},
		{"__address__", "u:12#CANARY@host", "credentials"},
		{"__address__", "u:CANARY?x@host", "credentials"},
		{"__address__", "orders:CANARY", `"http://orders`},
		{"__address__", "orders:80/%zzCANARY", `"http://orders`},
		{"__address__", "orders:80;token=CANARY", `"http://orders`},
		{"__address__", "orders token=CANARY", `"http://orders`},
		{"__address__", "[::1]:0/CANARY", `"http://[::1]:0…" needs a port`},
		{"__address__", "ftp://orders/CANARY", "scheme"},
		{"__address__", "tcp://orders", "needs a port"},
		{"__address__", "http:/orders:8080", "a slash of ://"},
		{"__address__", "tcp://orders:80/CANARY", "takes no path"},
		{"__address__", "events://orders?CANARY", "takes no path"},
		{"__address__", "http:///CANARY", "no host"},
		{"__address__", long, "limit of 8192 bytes"},
		{"__address__", long[:600], "at most 512 bytes"},
		{"__traffic_port__", "http://u:CANARY@orders/livez", "traffic_port"},
		{"__health_path__", long, "limit of 8192 bytes"},
		{"__target__", long[:600], "at most 512 bytes"},
		{"workload", long, "limit of 512 bytes"},
		{"namespace", "\xff", "UTF-8"},
		{"team", long, "limit of 512 bytes"},
	} {
		labels := map[string]string{"__address__": "orders:80"}
		labels[c.label] = c.value
		_, _, err := target.Template{KeepLabels: []string{"team"}}.Build(labels)
		require.ErrorContains(t, err, c.want)
		assert.NotContains(t, err.Error(), "CANARY")
		assert.Less(t, len(err.Error()), 200)
	}
}
