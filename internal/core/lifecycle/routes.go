package lifecycle

import (
	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

// Clients that turn to a slow or flaky route raise the mean time or the share of failures, though no route has become worse.

// oldRoutes are those of the busiest process that a deploy found running.
type oldRoutes struct {
	deploy *record.Deploy
	routes evidence.Routes
	sum    evidence.Requests
}

// weigh takes a process's routes, and returns the weight of the requests since its last count.
func (i *instance) weigh(fact evidence.RequestsCounted) (weight record.Weight) {
	before, old, d := i.routes, &i.workload.oldRoutes, i.workload.Deploy()
	if i.routes = fact.Routes; fact.From.IsZero() {
		before = nil
	}
	if old.deploy != d {
		*old = oldRoutes{deploy: d}
	}
	if d != nil && i.Run().StartedAt.Before(d.Opens) {
		var sum evidence.Requests
		for _, r := range fact.Routes {
			sum = sum.Plus(r)
		}
		if sum.Total > old.sum.Total {
			old.routes, old.sum = fact.Routes, sum
		}
		return weight
	}
	var requests, seconds, failures float64
	for route, r := range fact.Routes {
		gained, usual := float64(max(r.Total-before[route].Total, 0)), old.routes[route]
		if usual.Total == 0 {
			usual = old.sum
		}
		requests, seconds, failures = requests+gained, seconds+gained*usual.Mean(), failures+gained*usual.Share()
	}
	if seconds > 0 {
		weight.Time = float64(fact.Total) * seconds / requests / old.sum.Mean()
	}
	if failures > 0 {
		weight.Failures = float64(fact.Total) * failures / requests / old.sum.Share()
	}
	return weight
}
