package lifecycle

import (
	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

// Clients that turn to a slow route raise the mean time, though no request has become slower.

// oldRoutes are those of the busiest process that a deploy found running.
type oldRoutes struct {
	deploy *record.Deploy
	routes evidence.Routes
	sum    evidence.Requests
}

// weigh takes a process's routes, and returns the mean weight of the requests since its last count. See record.Count.
func (i *instance) weigh(fact evidence.RequestsCounted) float64 {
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
		return 0
	}
	var requests, seconds float64
	for route, r := range fact.Routes {
		gained, usual := float64(max(r.Total-before[route].Total, 0)), old.routes[route]
		if usual.Total == 0 {
			usual = old.sum
		}
		requests, seconds = requests+gained, seconds+gained*usual.Mean()
	}
	if seconds == 0 {
		return 0
	}
	return seconds / requests / old.sum.Mean()
}
