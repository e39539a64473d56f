package deploys

import (
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/record"
)

// turn is how a deploy went on one instance.
type turn struct {
	target   string
	old, new []Instance
	findings findings
	// over is when its stop and start were, and settled is set once nothing more is likely to be heard of them.
	over    time.Time
	settled bool
	// confirmedUntil is as in a Deploy.
	confirmedUntil time.Time
	// began is when the deploy came to it, and counts is set if it counts its own requests.
	began  time.Time
	counts bool
}

// balancerFindings is what a balancer's count holds against a deploy.
type balancerFindings struct {
	findings findings
	// lastLoss is when more than usual last failed, and missed is set if a count that was expected is lacking.
	lastLoss time.Time
	missed   bool
}

func (p *part) began() time.Time {
	if e := p.stop(); e != nil {
		return e.Start()
	}
	return p.since
}

// On narrows a deploy to one instance, as if it had ended when that one's start did. It is under way while that instance is not new.
func (d *Deploy) On(target string, now time.Time) *Deploy {
	one := &Deploy{ID: d.ID, WorkloadID: d.WorkloadID, From: d.From, To: d.To, StartedBy: d.StartedBy, Start: d.Start, Phase: UnderWay, Target: target}
	own := turn{old: []Instance{}, new: []Instance{}}
	if n := slices.IndexFunc(d.turns, func(s turn) bool { return s.target == target }); n >= 0 {
		own = d.turns[n]
		own.findings = d.addBalancer(one, own)
	} else if d.Phase.Settled() {
		one.End, one.Phase, own.findings = d.End, Final, own.findings.add(NotSeen, "", "the deploy is over, and "+target+" is not among its new instances")
	}
	if own.settled {
		one.End, one.Phase, one.WatchedSeconds = own.over, Watching, record.Seconds(now.Sub(own.over))
	}
	one.ConfirmedUntil = own.confirmedUntil
	one.Old, one.New, one.Stopped, one.Started = own.old, own.new, len(own.old), len(own.new)
	for _, i := range own.old {
		if i.Stop.seen() {
			one.StopsSeen++
		}
	}
	for _, i := range own.new {
		if one.Drops, one.Restarts = i.Drops, i.Restarts; i.BecameReady {
			one.BecameReady++
		}
	}
	one.conclude(own.findings)
	return one
}

// addBalancer gives one instance the balancer's count, and returns its findings with those about failures since its turn came.
func (d *Deploy) addBalancer(one *Deploy, own turn) findings {
	all := slices.Clone(own.findings)
	if one.RequestsUnseen, one.CountedTo = d.RequestsUnseen, d.CountedTo; d.Requests != nil && !d.Requests.Own {
		one.Requests = d.Requests
	}
	if d.atBalancer.lastLoss.After(own.began) {
		all = all.merge(d.atBalancer.findings)
	}
	if d.atBalancer.missed && !own.counts && own.settled {
		all = all.add(NotSeen, "", notCounted+d.RequestsUnseen)
	}
	return all
}

// Brought reports whether an instance is one of the deploy's new ones, as far as it still lists them.
func (d *Deploy) Brought(target string) bool {
	return slices.ContainsFunc(d.turns, func(s turn) bool { return s.target == target }) ||
		slices.ContainsFunc(d.New, func(i Instance) bool { return i.Target == target })
}

// Add returns a copy with one more finding.
func (d *Deploy) Add(f Finding) *Deploy {
	with := *d
	with.conclude(append(findings{f}, d.Findings...))
	return &with
}
