package collector

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/availexporter/availexporter/internal/lifecycle"
)

// New returns a collector that takes one snapshot a scrape.
func New(snapshot func() lifecycle.Snapshot) prometheus.Collector { return fleetCollector(snapshot) }

type fleetCollector func() lifecycle.Snapshot

// Describe sends nothing, as keep_labels make the label names differ between workloads.
func (fleetCollector) Describe(chan<- *prometheus.Desc) {}

func (c fleetCollector) Collect(out chan<- prometheus.Metric) {
	snapshot := c()
	own := series{out: out, descs: descriptions{}}
	for _, cause := range lifecycle.Blindnesses {
		own.value(blind, boolean(slices.Contains(snapshot.Blind, cause)), string(cause))
	}
	byKeptNames := map[string]descriptions{}
	for _, w := range snapshot.Workloads {
		s := series{out: out, names: []string{"namespace", "workload"}, values: []string{w.Namespace, w.Workload}}
		for _, name := range slices.Sorted(maps.Keys(w.Labels)) {
			s.names, s.values = append(s.names, name), append(s.values, w.Labels[name])
		}
		names := strings.Join(s.names, ",")
		if byKeptNames[names] == nil {
			byKeptNames[names] = descriptions{}
		}
		s.descs = byKeptNames[names]
		collectWorkload(s, w)
		collectIndicators(s, w)
		for _, i := range w.Instances {
			collectTarget(s, i, snapshot.Time)
		}
	}
}

type descriptions map[*Metric]*prometheus.Desc

// series sends metrics that share their first labels.
type series struct {
	out           chan<- prometheus.Metric
	descs         descriptions
	names, values []string
}

func (s series) desc(m *Metric) *prometheus.Desc {
	if s.descs[m] == nil {
		s.descs[m] = prometheus.NewDesc(m.Name, m.Help, slices.Concat(s.names, m.Labels), nil)
	}
	return s.descs[m]
}

// send turns a label that is not valid text into an error of the scrape, rather than a panic.
func (s series) send(m *Metric, metric prometheus.Metric, err error) {
	if err != nil {
		metric = prometheus.NewInvalidMetric(s.desc(m), err)
	}
	s.out <- metric
}

func (s series) value(m *Metric, value float64, labels ...string) {
	kind := prometheus.GaugeValue
	if m.Type == counter {
		kind = prometheus.CounterValue
	}
	metric, err := prometheus.NewConstMetric(s.desc(m), kind, value, slices.Concat(s.values, labels)...)
	s.send(m, metric, err)
}

func (s series) timestamp(m *Metric, t time.Time, labels ...string) {
	if !t.IsZero() {
		s.value(m, float64(t.UnixMilli())/1000, labels...)
	}
}

func (s series) total(m *Metric, total lifecycle.Total, labels ...string) {
	metric, err := prometheus.NewConstSummary(s.desc(m), total.Count, total.Seconds, nil, slices.Concat(s.values, labels)...)
	s.send(m, metric, err)
}

func boolean(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
