package replay

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/value"
	"github.com/prometheus/prometheus/promql"
	engine "github.com/prometheus/prometheus/rules"
	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/testenv"
	"github.com/availexporter/availexporter/rules"
)

const evaluationInterval = 15 * second

// view is a story as one Prometheus set-up sees it.
type view struct {
	name  string
	story story
	tapes []*tape
	// shift moves the story against the evaluations, and slack is added to the time that an alert may take.
	shift, slack time.Duration
	// episodes are filled in by evaluate.
	episodes []*episode
}

// episode is one unbroken spell of an alert's firing, in the story's time.
type episode struct {
	labels      labels.Labels
	description string
	from, last  time.Duration
}

func (e *episode) alert() string { return e.labels.Get("alertname") }

// subject is the most specific thing that the alert names.
func (e *episode) subject() string {
	return cmp.Or(e.labels.Get("cause"), e.labels.Get("indicator"), e.labels.Get("target"), e.labels.Get("workload"))
}

func (e *episode) String() string {
	return fmt.Sprintf("%s(%s) from %s to %s", e.alert(), e.subject(), e.from.Round(second), e.last.Round(second))
}

// evaluate runs the shipped rules over all the views at once. Each is a cluster of its own, with the same workload
// names as the others, so a rule that mixed up clusters would get them wrong.
func evaluate(t testing.TB, views []*view) {
	db := newMemory()
	group := loadRules(t, db)
	open := map[string]*view{}
	var feeds []*feed
	for n, v := range views {
		cluster := strconv.Itoa(n)
		open[cluster] = v
		for replica, tape := range v.tapes {
			feeds = append(feeds, newFeed(db, v, tape, cluster, replica))
		}
	}
	for now := evaluationInterval; len(open) > 0; now += evaluationInterval {
		for _, f := range feeds {
			f.advance(now)
		}
		for cluster, v := range open {
			if now-v.shift > v.story.end {
				delete(open, cluster)
				db.forget(cluster)
			}
		}
		group.Eval(t.Context(), epoch.Add(now))
		for _, rule := range group.Rules() {
			require.NoError(t, rule.LastError(), rule.Name())
		}
		for _, rule := range group.AlertingRules() {
			rule.ForEachActiveAlert(func(a *engine.Alert) {
				if a.State == engine.StateFiring {
					require.True(t, a.Labels.Has("cluster"), "%s has lost its cluster", a.Labels)
					if v := open[a.Labels.Get("cluster")]; v != nil {
						v.observe(now-v.shift, a)
					}
				}
			})
		}
	}
}

func (v *view) observe(now time.Duration, a *engine.Alert) {
	goesOn := func(e *episode) bool { return e.last == now-evaluationInterval && labels.Equal(e.labels, a.Labels) }
	if n := slices.IndexFunc(v.episodes, goesOn); n >= 0 {
		v.episodes[n].last = now
		return
	}
	v.episodes = append(v.episodes, &episode{a.Labels, a.Annotations.Get("description"), now, now})
}

func loadRules(t testing.TB, db *memory) *engine.Group {
	manager := engine.NewManager(&engine.ManagerOptions{
		QueryFunc:    engine.EngineQueryFunc(promql.NewEngine(promql.EngineOpts{MaxSamples: math.MaxInt32, Timeout: time.Hour}), db),
		NotifyFunc:   func(context.Context, string, ...*engine.Alert) {},
		AppendableV2: db,
		Queryable:    db,
	})
	file := filepath.Join(testenv.Root(t), "rules", rules.RulesFile)
	groups, errs := manager.LoadGroups(evaluationInterval, labels.EmptyLabels(), "", nil, false, file)
	require.Empty(t, errs)
	group := groups[engine.GroupKey(file, "availexporter")]
	for _, rule := range group.AlertingRules() {
		rule.SetRestored(true) // Until then a rule writes no ALERTS.
	}
	return group
}

// feed stores a tape's scrapes as Prometheus would, marking stale what a scrape no longer holds.
type feed struct {
	view    *view
	scrapes []scrape
	series  []*promql.Series
	offsets []float64
	last    []sample
}

func newFeed(db *memory, v *view, t *tape, cluster string, replica int) *feed {
	f := &feed{view: v, scrapes: t.scrapes, offsets: make([]float64, len(t.series))}
	for n, series := range t.series {
		f.series = append(f.series, db.series(scraped(series, replica).Set("cluster", cluster).Labels()))
		if isTimestamp(series) {
			f.offsets[n] = v.shift.Seconds()
		}
	}
	return f
}

func scraped(series labels.Labels, replica int) *labels.Builder {
	return labels.NewBuilder(series).Set("job", "availexporter").Set("instance", fmt.Sprint("replica-", replica))
}

func (f *feed) advance(now time.Duration) {
	for ; len(f.scrapes) > 0 && f.scrapes[0].at+f.view.shift <= now; f.scrapes = f.scrapes[1:] {
		at := epoch.Add(f.scrapes[0].at + f.view.shift).UnixMilli()
		for _, s := range f.scrapes[0].samples {
			series := f.series[s.series]
			series.Floats = append(series.Floats, promql.FPoint{T: at, F: s.value + f.offsets[s.series]})
		}
		for _, s := range f.last {
			if series := f.series[s.series]; series.Floats[len(series.Floats)-1].T != at {
				series.Floats = append(series.Floats, promql.FPoint{T: at, F: math.Float64frombits(value.StaleNaN)})
			}
		}
		f.last = f.scrapes[0].samples
	}
}
