package traffic

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"

	"github.com/availexporter/availexporter/internal/core/evidence"
)

// lookback is the longest gap between two scrapes across which we count.
const lookback = 5 * time.Minute

// gained is the query for exactly what counters gained in each step. increase() would extrapolate, and lose a series' first sample.
//
// A series that was reset or is new has gained all that it has. It was reset if it fell, or if one for another status did.
// It is new only if its target was scraped before, as otherwise it may have been counting for months.
func (b *Balancer) gained(selector string, step time.Duration) string {
	now := func(s string) string { return fmt.Sprintf("last_over_time(%s[%s])", s, model.Duration(step)) }
	before := func(s string) string {
		return fmt.Sprintf("last_over_time(%s[%s] offset %s)", s, model.Duration(lookback), model.Duration(step))
	}
	selector, all := plain(selector), plain(b.Requests)
	rose := fmt.Sprintf("(%s - %s >= 0) unless ignoring (%s) (%s < %s)", now(selector), before(selector), strings.Join(b.statusLabels(), ","), now(all), before(all))
	scraped := fmt.Sprintf("max_over_time(up[%s] offset %s) == 1 or on (job,instance) %s", model.Duration(lookback), model.Duration(step), before(all))
	return fmt.Sprintf("sum by (%s) ((%s) or (%s and on (job,instance) (%s)))", strings.Join(b.groupLabels(), ","), rose, now(selector), scraped)
}

// scrapedAt is the query for the time by which every replica had been scraped.
func (b *Balancer) scrapedAt() string {
	return fmt.Sprintf("min by (%s) (timestamp(%s))", strings.Join(b.groupLabels(), ","), plain(b.Requests))
}

// plain writes a valid selector anew, so that a comment in it cannot swallow the rest of a query.
func plain(selector string) string {
	matchers, _ := matchersOf(selector)
	var parts []string
	for _, m := range matchers {
		parts = append(parts, m.String())
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// statusLabels are those by which failed requests are picked from all.
func (b *Balancer) statusLabels() (names []string) {
	all, _ := matchersOf(b.Requests)
	failed, _ := matchersOf(b.Failed)
	for _, m := range failed {
		shared := slices.ContainsFunc(all, func(other *labels.Matcher) bool { return other.String() == m.String() })
		if !shared && m.Name != model.MetricNameLabel && model.LegacyValidation.IsValidLabelName(m.Name) {
			names = append(names, m.Name)
		}
	}
	return names
}

// point is what one step shows of a backend.
type point struct {
	evidence.Requests
	// counted is set if a scrape fell in the step. scrapedAt is zero while the series are missing.
	counted   bool
	scrapedAt time.Time
}

// read returns a point for each time of the range. The first only says when its backend had last been scraped.
func (b *Balancer) read(ctx context.Context, prometheus v1.API, r v1.Range) (map[backend][]point, error) {
	points, steps := map[backend][]point{}, int(r.End.Sub(r.Start)/r.Step)+1
	ask := func(query string, r v1.Range, first int, take func(*point, float64)) error {
		ctx, cancel := context.WithTimeout(ctx, queryTimeout)
		defer cancel()
		result, _, _, err := prometheus.QueryRange(ctx, query, r)
		matrix, _ := result.(model.Matrix)
		for _, series := range matrix {
			k := b.backendOf(series.Metric)
			if points[k] == nil {
				points[k] = make([]point, steps)
			}
			for _, sample := range series.Values {
				// Anything else than a count is left out, NaN too.
				if n, value := first+int(sample.Timestamp.Time().Sub(r.Start)/r.Step), float64(sample.Value); n >= first && n < steps && value >= 0 && value < 1<<53 {
					take(&points[k][n], value)
				}
			}
		}
		return err
	}
	// The times come first: a scrape that lands between two queries then makes a count more complete than we think, and never less.
	err := ask(b.scrapedAt(), r, 0, func(p *point, seconds float64) {
		p.scrapedAt = earliest(p.scrapedAt, time.UnixMilli(int64(math.Round(seconds*1000))))
	})
	if err != nil || len(points) == 0 {
		return nil, err
	}
	r.Start = r.Start.Add(r.Step)
	const anyGain = " > 0"
	for _, series := range []struct {
		selector, filter string
		take             func(*point, float64)
	}{
		{b.Failed, anyGain, func(p *point, n float64) { p.Failed += int64(math.Round(n)) }},
		{b.ClientErrors, anyGain, func(p *point, n float64) { p.ClientErrors += int64(math.Round(n)) }},
		{b.Requests, "", func(p *point, n float64) { p.Total, p.counted = p.Total+int64(math.Round(n)), true }},
		{b.Seconds, anyGain, func(p *point, took float64) { p.Seconds += took / cmp.Or(b.perSecond, 1) }},
	} {
		if series.selector == "" {
			continue
		}
		if err := ask(b.gained(series.selector, r.Step)+series.filter, r, 1, series.take); err != nil {
			return nil, err
		}
	}
	return points, nil
}

// earliest ignores zero times.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
