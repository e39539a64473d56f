// Package logging sets up zerolog behind the slog that libraries ask for.
package logging

import (
	"io"
	"log/slog"
	"regexp"
	"time"

	"github.com/rs/zerolog"
)

// Levels and Formats are the values that New takes.
var (
	Levels  = []string{"debug", "info", "warn", "error"}
	Formats = []string{"text", "json"}
)

// New returns a logger that writes to out.
func New(out io.Writer, level, format string) (*slog.Logger, error) {
	threshold, err := zerolog.ParseLevel(level)
	if err != nil {
		return nil, err
	}
	if format != "json" {
		out = zerolog.ConsoleWriter{Out: out, NoColor: true, TimeFormat: time.RFC3339}
	}
	return slog.New(zerolog.NewSlogHandler(zerolog.New(zerolog.SyncWriter(redactor{out})).Level(threshold))), nil
}

var (
	userInfo = regexp.MustCompile(`(://)[^/\s"\\]*@`)
	query    = regexp.MustCompile(`(://[^?\s"\\]*\?)[^\s"\\]+`)
)

// Redact hides the parts of URLs that can be secret. Libraries quote whole URLs in their errors.
func Redact(text string) string {
	return query.ReplaceAllString(userInfo.ReplaceAllString(text, "${1}xxx@"), "${1}xxx")
}

type redactor struct{ out io.Writer }

func (r redactor) Write(line []byte) (int, error) {
	_, err := io.WriteString(r.out, Redact(string(line)))
	return len(line), err
}
