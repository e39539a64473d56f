package applog

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"
)

// record is a log line taken apart. Its time is zero unless the line gives one with a zone.
type record struct {
	time            time.Time
	logger, message string
}

var (
	colourCode = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	// The message starts at the first separator, so nothing that a message quotes can pose as the logger.
	separator = regexp.MustCompile(` (?::|--?) `)
	// A header starts with a time or a level, unlike the later lines of a long message or a stack trace.
	headerStart = regexp.MustCompile(`^\[?(?:\d{2,4}[-:/]\d\d|[A-Z][a-z]{2} [ \d]\d \d\d:|(?:DEBUG|INFO|WARN)\b)`)
	zonedTime   = regexp.MustCompile(`^\[?(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:\d\d))`)
)

// plainRecord reads Spring's default layouts, and other patterns that end in `logger : message` or `logger - message`.
func plainRecord(line string) record {
	line = colourCode.ReplaceAllString(line, "")
	at := separator.FindStringIndex(line)
	if at == nil || !headerStart.MatchString(line) {
		return record{}
	}
	header := strings.Fields(line[:at[0]])
	r := record{logger: header[len(header)-1], message: line[at[1]:]}
	if stamp := zonedTime.FindStringSubmatch(line); stamp != nil {
		r.time, _ = time.Parse(time.RFC3339, stamp[1]+"T"+stamp[2])
	}
	return r
}

// structuredRecord reads ECS (flat or nested), Logstash and GELF. Keys match exactly, as MDC entries sit beside them.
func structuredRecord(line string) (r record, isRecord bool) {
	var fields map[string]any
	if json.Unmarshal([]byte(line), &fields) != nil {
		return record{}, false
	}
	if seconds, isGELF := fields["timestamp"].(float64); isGELF && fields["short_message"] != nil {
		return record{time.UnixMilli(int64(seconds*1000 + 0.5)), firstText(fields["_log_logger"]), firstText(fields["short_message"])}, true
	}
	nested, _ := fields["log"].(map[string]any)
	r.logger = firstText(nested["logger"], fields["log.logger"], fields["logger_name"])
	r.message = firstText(fields["message"])
	r.time, _ = time.Parse(time.RFC3339, firstText(fields["@timestamp"]))
	return r, r.message != ""
}

func firstText(values ...any) string {
	for _, value := range values {
		if text, isText := value.(string); isText {
			return text
		}
	}
	return ""
}
