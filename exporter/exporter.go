// Package exporter takes a configuration and runs the exporter.
package exporter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/common/version"
	"github.com/prometheus/exporter-toolkit/web"

	"github.com/availexporter/availexporter/collector"
	"github.com/availexporter/availexporter/internal/lifecycle"
	"github.com/availexporter/availexporter/internal/monitor"
	"github.com/availexporter/availexporter/internal/store"
)

// JournalEntry is one transition, shutdown, restart or deploy, with its evidence in plain words.
type JournalEntry = lifecycle.Entry

// Options say what to watch and how to serve it. ConfigFile or Targets is needed; the rest is optional.
type Options struct {
	ConfigFile string
	// Targets are each [WORKLOAD=]URL.
	Targets []string
	// StoragePath is a folder; empty keeps nothing.
	StoragePath            string
	ShardIndex, ShardTotal int

	// Web is nil to listen on :10087 with no TLS.
	Web *web.FlagConfig
	// MetricsPath is /metrics by default.
	MetricsPath string
	// Profiling serves Go's profiles under /debug/pprof/.
	Profiling bool

	Logger *slog.Logger
	// Reload makes the exporter read ConfigFile again.
	Reload <-chan os.Signal
	// OnListen is called with each address that is served.
	OnListen func(net.Addr)
	// OnEntry is called with each journal entry, in order.
	OnEntry func(JournalEntry)
}

type exporter struct {
	Options
	monitor *monitor.Monitor
	self    *collector.Self
	// reloading lets one reload run at a time.
	reloading    sync.Mutex
	loaded       atomic.Pointer[loaded]
	reloadFailed atomic.Bool
}

// Run serves until ctx ends, and then stops gracefully.
func Run(ctx context.Context, options Options) error {
	e, err := newExporter(options)
	if err != nil {
		return err
	}
	first, err := e.load()
	if err != nil {
		return err
	}
	entries := startRelay(e.Logger, e.OnEntry)
	defer entries.stop()
	watching := monitor.Options{
		Logger:       e.Logger,
		Shard:        monitor.Shard{Index: e.ShardIndex, Total: e.ShardTotal},
		OnEntry:      entries.add,
		OnProbeStart: func(lateness time.Duration) { e.self.ProbeLateness.Observe(lateness.Seconds()) },
	}
	if e.StoragePath != "" {
		file, stored, err := store.Open(e.StoragePath)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		watching.Storage, watching.Stored = file, stored
	}
	if e.monitor, err = monitor.New(watching); err != nil {
		return store.Advise(filepath.Join(e.StoragePath, store.FileName), err)
	}
	defer e.monitor.Close()
	e.Logger.Info("Starting availexporter", "version", version.Version, "jobs", len(first.jobs))
	if err := e.apply(first); err != nil {
		return err
	}
	return e.serve(ctx)
}

// Check reports what is wrong with the options and the files that they name. It starts nothing.
func Check(options Options) error {
	e, err := newExporter(options)
	if err != nil {
		return err
	}
	_, err = e.load()
	return err
}

func newExporter(options Options) (*exporter, error) {
	e := &exporter{Options: options}
	e.ShardTotal = cmp.Or(e.ShardTotal, 1)
	e.MetricsPath = cmp.Or(e.MetricsPath, "/metrics")
	e.Logger = cmp.Or(e.Logger, slog.New(slog.DiscardHandler))
	e.Web = cmp.Or(e.Web, &web.FlagConfig{WebListenAddresses: &[]string{":10087"}, WebSystemdSocket: new(false), WebConfigFile: new("")})
	e.self = collector.NewSelf(e.status)
	switch {
	case e.ConfigFile == "" && len(e.Targets) == 0:
		return nil, errors.New("nothing to watch: give --target=URL or --config.file=FILE, or try the demo command")
	case e.ShardIndex < 0 || e.ShardIndex >= e.ShardTotal:
		return nil, fmt.Errorf("--shard.index is %d, and must be from 0 to one less than --shard.total (%d)", e.ShardIndex, e.ShardTotal)
	case !metricsPath.MatchString(e.MetricsPath) || strings.HasPrefix(e.MetricsPath, "/api/") || strings.HasPrefix(e.MetricsPath, "/-/"):
		return nil, fmt.Errorf("--web.telemetry-path is %q, and must be a path such as /metrics that is not in use", e.MetricsPath)
	}
	if err := web.Validate(*e.Web.WebConfigFile); err != nil {
		return nil, fmt.Errorf("%s: %w", *e.Web.WebConfigFile, err)
	}
	return e, nil
}

var metricsPath = regexp.MustCompile(`^(/[\w-][\w.-]*)+$`)

func (e *exporter) status() collector.Status {
	current := e.loaded.Load()
	status := collector.Status{
		ReloadFailed:   e.reloadFailed.Load(),
		LoadedAt:       current.at,
		StorageFailing: !e.monitor.StorageHealthy(),
		ShardIndex:     e.ShardIndex,
		Shards:         e.ShardTotal,
	}
	census := e.monitor.Census()
	status.Clashes, status.InvalidTargets = census.Clashes, census.Invalid
	return status
}
