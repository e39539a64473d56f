package probe

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestActiveRequestsAreReadInEachOfMicrometersForms(t *testing.T) {
	for name, scrape := range map[string]string{
		"the simple client": `# TYPE @ summary
@_active_count{method="GET",uri="UNKNOWN",} 2.0
@_duration_sum{method="GET",uri="UNKNOWN",} 9.5
@_active_count{method="PUT",uri="} 7",} 1.0
`,
		"a summary": `# TYPE @ summary
@_count{method="GET",uri="UNKNOWN"} 3
@_sum{method="GET",uri="UNKNOWN"} 9.5
# TYPE @_max gauge
@_max{method="GET",uri="UNKNOWN"} 7
`,
		"a gauge histogram": `# HELP @
# TYPE @ histogram
@_bucket{method="GET",le="120.0"} 3
@_bucket{method="GET",le="+Inf"} 3
# HELP @_gcount
# TYPE @_gcount gauge
@_gcount{method="GET"} 3
# HELP @_gsum
# TYPE @_gsum gauge
@_gsum{method="GET"} 9.5
`,
	} {
		body := strings.ReplaceAll(scrape, "@", "http_server_requests_active_seconds")
		assert.Equal(t, new(3), inFlightIn([]byte(body)), name)
	}
}
