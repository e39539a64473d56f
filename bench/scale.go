//go:build linux

package main

import (
	"bytes"
	"context"
	"time"

	"github.com/availexporter/availexporter/internal/sim"
)

const smallFleet, largeFleet = 1000, 10_000

// settling is the time for every target of a large fleet to have had its first liveness probe and most their first document.
const settling = 25 * time.Second

// scale runs a small and a large fleet with default intervals.
func (b *bench) scale(ctx context.Context) error {
	e, err := b.startExporter(ctx, smallFleet, sim.Script{}, "")
	if err != nil {
		return err
	}
	small, err := b.measure(ctx, e, "scale-small", b.window, scrapeInterval)
	smallMiB := e.peakMiB()
	if e.stop(); err != nil {
		return err
	}
	b.add("1,000 targets in 100 workloads, default intervals", "", false, "%.2f cores, %.0f MiB", small.cores(), smallMiB)

	if e, err = b.startExporter(ctx, largeFleet, sim.Script{}, ""); err != nil {
		return err
	}
	defer e.stop()
	if err := sleep(ctx, settling); err != nil {
		return err
	}
	large, err := b.measure(ctx, e, "scale-large", b.window+scrapeInterval, scrapeInterval)
	if err != nil {
		return err
	}
	largeMiB := e.peakMiB()
	b.add("10,000 targets in 1,000 workloads: CPU, scrapes included", "at most 1 core", large.cores() <= 1,
		"%.2f cores, for %.0f requests a second", large.cores(), large.requests/large.seconds)
	b.add("The same: peak memory", "at most 700 MiB", largeMiB <= 700, "%.0f MiB", largeMiB)
	b.add("The same: probes that start within 100 ms of their time", "99%", large.onTime("0.1") >= 0.99, "%.2f%%", 100*large.onTime("0.1"))
	b.add("The same: all seen after the start", "within 10 s", e.allSeen <= 10*time.Second, "%.1f s", e.allSeen.Seconds())
	b.add("Growth from 1,000 to 10,000 targets", "at most 11 times", large.cores() <= 11*small.cores() && largeMiB <= 11*smallMiB,
		"CPU %.1f times, memory %.1f times", large.cores()/small.cores(), largeMiB/smallMiB)
	b.countSeries(large.last)
	return b.scrapeCost(ctx, e)
}

// scrapeCost gives an upper bound: the CPU of the probes that run meanwhile varies too much to be subtracted.
func (b *bench) scrapeCost(ctx context.Context, e *exporter) error {
	const scrapes, interval = 10, 3 * time.Second
	busy, err := b.measure(ctx, e, "scrapes", scrapes*interval, interval)
	if err != nil {
		return err
	}
	each := busy.cpuInScrapes / scrapes
	b.add("One scrape of /metrics at 10,000 targets, with the probes meanwhile", "under 2 CPU-s", each < 2,
		"%.2f CPU-s, %.0f MB before gzip", each, float64(len(busy.last))/1e6)
	b.add("Probes within 100 ms of their time, with a scrape every 3 s", "99%", busy.onTime("0.1") >= 0.99, "%.2f%%", 100*busy.onTime("0.1"))
	return nil
}

func (b *bench) countSeries(metrics []byte) {
	var ofTargets, ofWorkloads float64
	for line := range bytes.Lines(metrics) {
		if bytes.Contains(line, []byte(`target="`)) {
			ofTargets++
		} else if bytes.Contains(line, []byte(`workload="`)) {
			ofWorkloads++
		}
	}
	perTarget, perWorkload := ofTargets/largeFleet, ofWorkloads/(largeFleet/instancesPerWorkload)
	b.add("Series", "6 a steady target, 200 a workload with six indicators", perTarget <= 6 && perWorkload <= 200,
		"%.1f a target, %.0f a workload", perTarget, perWorkload)
}
