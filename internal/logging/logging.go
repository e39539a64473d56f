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

// secrets are hidden in this order. Each keeps its two groups.
var secrets = []*regexp.Regexp{
	regexp.MustCompile(`(://)[^/\s"\\]*(@)`),
	regexp.MustCompile(`(://[^?\s"\\]*\?)[^\s"\\]+()`),
	// A password may hold a slash.
	regexp.MustCompile(`(://)[^\s"\\]*(@)`),
	// A path may have a parameter such as ;jsessionid.
	regexp.MustCompile(`(://[^;\s"\\]*;)[^\s"\\]+()`),
	// net/http logs whatever a server sends after the end of its response.
	regexp.MustCompile(`(idle HTTP channel starting with ).*(; err=)`),
	// Consul's client quotes the body of an error, which may repeat the token.
	regexp.MustCompile(`(?s)(Unexpected response code: \d+ \().*(\))`),
	// The reader of --web.config.file quotes what it cannot place, which may be a user's password.
	regexp.MustCompile("(cannot (?:unmarshal|decode) !\\S+ `).*?(` (?:into|as a) )"),
	regexp.MustCompile(`(: field ).*?( not found in type web\.)`),
	regexp.MustCompile(`(unknown anchor ').*?(' referenced)`),
}

// Redact hides what can be secret in the words of libraries, which quote whole URLs and responses.
func Redact(text string) string {
	for _, secret := range secrets {
		text = secret.ReplaceAllString(text, "${1}xxx${2}")
	}
	return text
}

type redactor struct{ out io.Writer }

func (r redactor) Write(line []byte) (int, error) {
	_, err := io.WriteString(r.out, Redact(string(line)))
	return len(line), err
}
