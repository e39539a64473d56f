package collector

import (
	"math"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"

	"github.com/availexporter/availexporter/internal/lifecycle"
)

// The classic buckets are few, to keep a workload's series down, and powers of two, as a Distribution's are.
var (
	shutdownBounds  = []float64{1, 4, 8, 16, 32, 64, 128}
	indicatorBounds = []float64{0.0625, 0.25, 1, 2, 4}
)

func (s series) distribution(m *Metric, d lifecycle.Distribution, bounds []float64, labels ...string) {
	classic := make(map[float64]uint64, len(bounds))
	var below uint64
	for n, count := range d.Buckets {
		below += count
		if bound := math.Ldexp(1, lifecycle.MinExponent+n); slices.Contains(bounds, bound) {
			classic[bound] = below
		}
	}
	metric, err := prometheus.NewConstHistogram(s.desc(m), d.Count, d.Seconds, classic, slices.Concat(s.values, labels)...)
	s.send(m, withNative{metric, d}, err)
}

// withNative adds native buckets to a classic histogram. client_golang's constant histograms have one form or the other.
type withNative struct {
	prometheus.Metric
	lifecycle.Distribution
}

func (h withNative) Write(out *dto.Metric) error {
	if err := h.Metric.Write(out); err != nil {
		return err
	}
	// In schema 0, the bucket with index i ends at 2^i.
	native := out.Histogram
	native.Schema, native.ZeroThreshold, native.ZeroCount = new(int32(0)), new(0.0), new(uint64(0))
	first := max(0, slices.IndexFunc(h.Buckets[:], func(count uint64) bool { return count > 0 }))
	var previous, seen uint64
	for n := first; seen < h.Count; n++ {
		native.PositiveDelta = append(native.PositiveDelta, int64(h.Buckets[n])-int64(previous))
		previous, seen = h.Buckets[n], seen+h.Buckets[n]
	}
	native.PositiveSpan = []*dto.BucketSpan{{Offset: new(int32(lifecycle.MinExponent + first)), Length: new(uint32(len(native.PositiveDelta)))}}
	return nil
}
