package notify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"strings"
	"time"
	"unicode"

	"github.com/cespare/xxhash/v2"

	"github.com/availexporter/availexporter/internal/command/remote"
	"github.com/availexporter/availexporter/internal/command/verify"
	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/source/events"
	"github.com/availexporter/availexporter/internal/textfile"
)

// Fields are an event's JSON fields, not yet checked.
type Fields map[string]any

// Command is one run of `availexporter notify`.
type Command struct {
	Type   string
	Fields Fields
	// Systemd takes the event from a hook's environment, and Unit adds what systemd knows of that unit.
	Systemd bool
	Unit    string
	// Each of Exporters may be a list, split by commas or spaces.
	Exporters                 []string
	TokenFile, HTTPConfigFile string
	Timeout                   time.Duration
	// Sample is how long deploy_started may hold its script back, for a sample of the old version's requests.
	Sample time.Duration
	Getenv func(string) string
	// happened is when a hook found that its event did, if that was not just now.
	happened time.Time
}

// Run sends the event. As a stop hook it only logs its errors, so that it cannot fail the stop.
func (c *Command) Run(ctx context.Context, log *slog.Logger) error {
	err := c.send(ctx, log)
	switch {
	case err == nil || !c.Systemd:
		return err
	case errors.Is(err, errNothingToReport):
		log.Info("Sent no event", "why", err)
	default:
		log.Warn("Could not send the event", "err", err)
	}
	return nil
}

func (c *Command) send(ctx context.Context, log *slog.Logger) error {
	event, err := c.event(ctx, log)
	if err != nil {
		return err
	}
	send, err := c.Sender(log)
	if err != nil {
		return err
	}
	if err := send(ctx, event); err != nil || event.Type != events.DeployStarted {
		return err
	}
	return c.awaitSample(ctx, event, log)
}

// firstRead is time enough for the exporter to read each instance's count once.
const firstRead = time.Second

func (c *Command) awaitSample(ctx context.Context, event events.Event, log *slog.Logger) error {
	settings, err := remote.HTTPConfig(c.HTTPConfigFile)
	if err != nil {
		return err
	}
	ask, err := verify.AskAll(c.Exporters, remote.Network{HTTP: settings}, evidence.WorkloadID{Namespace: event.Namespace, Workload: event.Workload}, "")
	if err != nil {
		return err
	}
	verify.AwaitSample(ctx, ask, firstRead, c.Sample, func(why string) { log.Info("Waiting", "why", why, "at_most", c.Sample.String()) })
	return ctx.Err()
}

// ErrNoToken is Sender's error if nothing names a token.
var ErrNoToken = errors.New("there is no token: name a file that holds it with --token-file, or set AVAILEXPORTER_TOKEN")

// Sender returns a function that delivers any event as the command would its own.
func (c *Command) Sender(log *slog.Logger) (send func(context.Context, events.Event) error, err error) {
	via := sender{Exporters: c.Exporters, Logger: log, At: c.happened}
	if via.Token, err = c.token(); err != nil {
		return nil, err
	}
	if via.HTTP, err = remote.HTTPConfig(c.HTTPConfigFile); err != nil {
		return nil, err
	}
	return func(ctx context.Context, event events.Event) error {
		ctx, cancel := context.WithTimeout(ctx, c.Timeout)
		defer cancel()
		return via.send(ctx, event)
	}, nil
}

// event checks the event as the exporter would, so that a mistake shows even while no exporter is up.
func (c *Command) event(ctx context.Context, log *slog.Logger) (event events.Event, err error) {
	fields := Fields{"type": c.Type}
	switch {
	case c.Unit != "" && !c.Systemd:
		err = errors.New("--unit goes with --systemd")
	case c.Unit != "":
		warn := func(err error) { log.Warn("The event will say less than it could", "err", err) }
		fields, c.happened, err = newUnit(ctx, c.Unit, c.Getenv).report(events.Type(c.Type), warn)
	case c.Systemd:
		fields, err = fromSystemd(events.Type(c.Type), c.Getenv)
	}
	if err != nil {
		return event, err
	}
	maps.Copy(fields, c.Fields)
	// One command line may serve both hooks, but only the start has a budget.
	if c.Systemd && fields["type"] == events.ShutdownFinished {
		delete(fields, "budget")
		delete(fields, "app_budget")
	}
	text, err := json.Marshal(fields)
	if err != nil {
		return event, err
	}
	event, err = events.Parse(text)
	// Both hooks may report the same exit.
	if run := c.Getenv("INVOCATION_ID"); c.Systemd && run != "" && event.ID == "" {
		event.ID = fmt.Sprintf("%s-%x", run, xxhash.Sum64(text))
	}
	return event, err
}

func (c *Command) token() (string, error) {
	token := c.Getenv("AVAILEXPORTER_TOKEN")
	if c.TokenFile != "" {
		text, err := textfile.Read(c.TokenFile)
		if err != nil {
			return "", fmt.Errorf("reading the token: %w", err)
		}
		token = string(text)
	}
	switch token = strings.TrimSpace(token); {
	case token == "":
		return "", ErrNoToken
	case strings.ContainsFunc(token, unicode.IsControl):
		return "", errors.New("the token must be one line")
	}
	return token, nil
}
