package collector

import (
	"math"
	"slices"
	"strings"
	"time"

	dto "github.com/prometheus/client_model/go"

	"github.com/availexporter/availexporter/internal/lifecycle"
)

// The classic buckets are few, to keep a workload's series down, and powers of two, as a Distribution's are.
var (
	shutdownBounds  = []float64{1, 4, 8, 16, 32, 64, 128}
	indicatorBounds = []float64{0.0625, 0.25, 1, 2, 4}
)

// series adds to one scrape metrics that share some labels.
type series struct {
	families map[*Metric]*dto.MetricFamily
	pairs    map[[2]string]*dto.LabelPair
	shared   []*dto.LabelPair
}

func (s series) pair(name, value string) *dto.LabelPair {
	pair := s.pairs[[2]string{name, value}]
	if pair == nil {
		pair = &dto.LabelPair{Name: new(name), Value: new(value)}
		s.pairs[[2]string{name, value}] = pair
	}
	return pair
}

func (s series) add(m *Metric, metric *dto.Metric, labels []string) {
	metric.Label = append(make([]*dto.LabelPair, 0, len(s.shared)+len(labels)), s.shared...)
	for n, name := range m.Labels {
		metric.Label = append(metric.Label, s.pair(name, labels[n]))
	}
	slices.SortFunc(metric.Label, func(a, b *dto.LabelPair) int { return strings.Compare(a.GetName(), b.GetName()) })
	family := s.families[m]
	if family == nil {
		family = &dto.MetricFamily{Name: new(m.Name), Help: new(m.Help), Type: new(dto.MetricType(dto.MetricType_value[strings.ToUpper(m.Type)]))}
		s.families[m] = family
	}
	family.Metric = append(family.Metric, metric)
}

// Most series of a healthy fleet are zero, and share these.
var (
	zeroCounter = &dto.Counter{Value: new(0.0)}
	zeroGauge   = &dto.Gauge{Value: new(0.0)}
)

func (s series) value(m *Metric, value float64, labels ...string) {
	metric := &dto.Metric{}
	switch {
	case m.Type == counter && value == 0:
		metric.Counter = zeroCounter
	case m.Type == counter:
		metric.Counter = &dto.Counter{Value: new(value)}
	case value == 0:
		metric.Gauge = zeroGauge
	default:
		metric.Gauge = &dto.Gauge{Value: new(value)}
	}
	s.add(m, metric, labels)
}

func (s series) timestamp(m *Metric, t time.Time, labels ...string) {
	if !t.IsZero() {
		s.value(m, unixSeconds(t), labels...)
	}
}

func unixSeconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }

func (s series) total(m *Metric, total lifecycle.Total, labels ...string) {
	s.add(m, &dto.Metric{Summary: &dto.Summary{SampleCount: &total.Count, SampleSum: &total.Seconds}}, labels)
}

// distribution adds a histogram in both its classic and its native form.
func (s series) distribution(m *Metric, d lifecycle.Distribution, bounds []float64, labels ...string) {
	h := &dto.Histogram{
		SampleCount: new(d.Count), SampleSum: new(d.Seconds),
		Schema: new(int32(0)), ZeroThreshold: new(0.0), ZeroCount: new(uint64(0)),
	}
	var first int
	var below, previous uint64
	for n, count := range d.Buckets {
		if below == 0 && count > 0 {
			first = n
		}
		if below+count > 0 && below < d.Count {
			h.PositiveDelta, previous = append(h.PositiveDelta, int64(count)-int64(previous)), count
		}
		below += count
		if bound := math.Ldexp(1, lifecycle.MinExponent+n); slices.Contains(bounds, bound) {
			h.Bucket = append(h.Bucket, &dto.Bucket{UpperBound: new(bound), CumulativeCount: new(below)})
		}
	}
	// In schema 0, the bucket with index i ends at 2^i.
	h.PositiveSpan = []*dto.BucketSpan{{Offset: new(int32(lifecycle.MinExponent + first)), Length: new(uint32(len(h.PositiveDelta)))}}
	s.add(m, &dto.Metric{Histogram: h}, labels)
}
