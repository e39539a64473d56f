package health

import (
	"mime"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
)

const (
	// The most of Server-Timing that is read. Its times differ in each response, so every probe pays for all of it.
	maxTimingHeader  = 16 << 10
	maxTimingEntries = 128
	// starterEntry is how our Spring Boot starter shows itself.
	starterEntry = "availexporter-starter"
	// SlowComponent is the time from which a component that is no leaf is worth an indicator of its own.
	SlowComponent = time.Second
)

// Timing is what the Server-Timing header of a health response says, as in `db;dur=12.5;status=UP`.
type Timing struct {
	// Starter is set if our Spring Boot starter wrote it. Only that says whether the service is Refusing traffic or ShuttingDown.
	Starter, Refusing, ShuttingDown bool
	// Requests is the starter's count since the process started, and InFlight that of those which have not ended. Each is nil where it gives none.
	Requests *evidence.Requests
	InFlight *int
	// Pending are the checks that have not answered, with how long they have run.
	Pending []evidence.Indicator
	// answered have an empty Status where the entry gives only a time.
	answered []evidence.Indicator
}

// ParseTiming reads the header's values. Proxies and tracers write entries too, so one that cannot be read is passed over.
func ParseTiming(values []string) (t Timing) {
	header := strings.Join(values, ",")
	if len(header) > maxTimingHeader {
		return t
	}
	for n := 0; header != "" && n < maxTimingEntries; n++ {
		var entry string
		entry, header = cutEntry(header)
		t.add(entry)
	}
	return t
}

// cutEntry cuts at the first comma that is not in quotes.
func cutEntry(header string) (entry, rest string) {
	quoted := false
	for i := 0; i < len(header); i++ {
		switch c := header[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\' && quoted:
			i++
		case c == ',' && !quoted:
			return header[:i], header[i+1:]
		}
	}
	return header, ""
}

func (t *Timing) add(entry string) {
	escaped, rest, _ := strings.Cut(entry, ";")
	name, err := url.PathUnescape(strings.TrimSpace(escaped))
	_, params, paramsErr := mime.ParseMediaType("entry;" + rest)
	if err != nil || paramsErr != nil || name == "" {
		return
	}
	if name == starterEntry {
		t.Starter, t.ShuttingDown = true, params["status"] == "stopping"
		t.Refusing = t.ShuttingDown || params["status"] == "refusing"
		total, totalErr := strconv.ParseUint(params["requests"], 10, 53)
		failed, _ := strconv.ParseUint(params["failed"], 10, 53)
		clientErrors, _ := strconv.ParseUint(params["client_errors"], 10, 53)
		micros, _ := strconv.ParseUint(params["micros"], 10, 63)
		if totalErr == nil {
			t.Requests = &evidence.Requests{Total: int64(total), Failed: int64(min(failed, total)), ClientErrors: int64(min(clientErrors, total)), Seconds: float64(micros) / 1e6}
		}
		if inFlight, err := strconv.ParseUint(params["in_flight"], 10, 30); err == nil {
			t.InFlight = new(int(inFlight))
		}
		return
	}
	check := evidence.Indicator{Name: CleanName(name), Status: statusOf(params["status"])}
	if millis, err := strconv.ParseFloat(params["dur"], 64); err == nil && millis >= 0 {
		took := duration(millis, time.Millisecond)
		check.Duration, check.Timed = max(took, 0), took != untimed
	}
	if strings.EqualFold(params["status"], "pending") {
		check.Status = evidence.IndicatorUnknown
		t.Pending = append(t.Pending, check)
	} else {
		t.answered = append(t.answered, check)
	}
}

// Complete returns a document's indicators with the header's times, and with the checks that only the header gives a status for.
// The document's own word wins, and its slice, which is sorted by name, is left as it is.
func (t Timing) Complete(listed []evidence.Indicator) []evidence.Indicator {
	if len(t.answered) == 0 {
		return listed
	}
	all := slices.Clone(listed)
	for _, check := range t.answered {
		at, found := slices.BinarySearchFunc(listed, check.Name, byName)
		part, _ := slices.BinarySearchFunc(listed, check.Name+"/", byName)
		hasParts := part < len(listed) && strings.HasPrefix(listed[part].Name, check.Name+"/")
		switch {
		case found && !all[at].Timed:
			all[at].Duration, all[at].Timed = check.Duration, check.Timed
		case !found && check.Status != "" && (!hasParts || check.Duration >= SlowComponent):
			all = append(all, check)
		}
	}
	return Merge(all)
}

func byName(i evidence.Indicator, name string) int { return strings.Compare(i.Name, name) }
