package discovery

import (
	"context"
	"log/slog"
	"strings"
)

// failureLog notices the errors that a mechanism only logs.
type failureLog struct {
	slog.Handler
	onFailure func()
}

func (l failureLog) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelError || l.Handler.Enabled(ctx, level)
}

func (l failureLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	return failureLog{l.Handler.WithAttrs(attrs), l.onFailure}
}

func (l failureLog) Handle(ctx context.Context, record slog.Record) error {
	if record.Level >= slog.LevelError {
		l.onFailure()
	}
	record = record.Clone()
	record.Attrs(func(attr slog.Attr) bool {
		cause := explain(attr.Value.String())
		if cause != "" {
			record.Message += ": " + cause
		}
		return cause == ""
	})
	return l.Handler.Handle(ctx, record)
}

// explain names the cause behind encoding/json's complaint about a file's first bytes.
func explain(complaint string) string {
	for _, mark := range []string{`'ï'`, `'ÿ'`, `'þ'`, `'\ufeff'`, `'\xff'`, `'\xfe'`} {
		if strings.Contains(complaint, "invalid character "+mark+" looking for beginning of value") {
			return "it starts with a byte order mark; save it as UTF-8 without one"
		}
	}
	return ""
}
