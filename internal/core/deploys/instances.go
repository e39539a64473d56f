package deploys

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
	"github.com/availexporter/availexporter/internal/core/wording"
)

// judged is an old or a new instance with its own findings.
type judged struct {
	Instance
	findings findings
}

func (h *history) judgeOld(d *Deploy, p *part) judged {
	i := judged{Instance: Instance{Target: p.Target}}
	d.Stopped++
	if e := p.stop(); e != nil {
		i.takeStop(d, e, OldVersion)
	}
	if i.Stop.seen() {
		d.StopsSeen++
	}
	return i
}

func (i *judged) takeStop(d *Deploy, e *record.End, version Version) {
	if i.Stop = (&Stop{Time: e.Start()}); e.Settled == "" {
		return
	}
	*i.Stop = Stop{e.Start(), e.Settled, record.KnownSeconds(e.Duration()), e.Stop.Grace.Seconds(), e.AbandonedRequests(), wording.Shutdown(e)}
	d.AbandonedRequests += i.Stop.AbandonedRequests
	switch {
	case e.Settled.Overrun():
		i.findings = i.findings.add(Overrun, version, fmt.Sprintf("%s overran its shutdown: %s", i.Target, i.Stop.Evidence))
	case e.Settled == evidence.OutcomeFailed:
		i.findings = i.findings.add(FailedStop, version, fmt.Sprintf("%s failed to stop in order: %s", i.Target, i.Stop.Evidence))
	}
}

func (h *history) judgeNew(d *Deploy, p *part) judged {
	i := judged{Instance: Instance{Target: p.Target, BecameReady: !p.readyAt.IsZero()}}
	find := func(kind FindingKind, text string) { i.findings = i.findings.add(kind, NewVersion, p.Target+text) }

	whyRestart, stoppedAgain := "", false
	for n, r := range p.new {
		// A start that was never finished runs on into the next process's, whose own length is then unknown.
		if r.Timed && r.ReadyAt.Equal(p.readyAt) && !r.StartingSince.Before(p.since) && !stoppedAgain {
			i.StartSeconds = new(record.Seconds(record.Elapsed(r.StartingSince, r.ReadyAt)))
		}
		if r.CounterReset && !p.Vouches.Exits {
			d.CounterResetOn = p.Target
		}
		followed := n+1 < len(p.new)
		if h.Stopped(r) {
			i.takeStop(d, r.End, NewVersion)
			stoppedAgain = stoppedAgain || !r.Served() && followed
		}
		if why := h.whyRestarted(r, followed); why != "" {
			i.Restarts, whyRestart = i.Restarts+1, why
		} else if followed && r.End == nil && h.cameBackUnasked(p, p.new[n+1]) || h.crashedInWindow(p.Instance, r) {
			i.Restarts, whyRestart = i.Restarts+1, "its port closed and opened again"
		}
	}
	last := p.SpellAt(h.until)
	i.Down = i.BecameReady && last != nil && last.State.Down()
	switch s, _ := h.failedStart(p); {
	case s != nil && !i.BecameReady && i.Restarts >= mostCrashes:
		find(NotServing, " does not serve, and has restarted "+wording.Count(i.Restarts, "time"))
	case s != nil && !i.BecameReady:
		find(NotServing, " does not serve, because "+because(s))
	case stoppedAgain:
		find(NotServing, " was stopped again before it became ready")
	case !i.BecameReady && h.overtaken(p):
		find(NotServing, " had not become ready when the next deploy began")
	case s != nil && i.Restarts == 0:
		find(LateStart, " was late to serve, because "+because(s))
	case last != nil && last.State == evidence.Unknown && last.Cause.Reason != evidence.ReasonBlind && last.Length(h.until) > longestBlindness && p.Presence.Member():
		i.findings = i.findings.add(NotSeen, "", p.Target+" cannot be read, because "+because(last))
	}
	if p.inDoubt {
		i.findings = i.findings.add(NotSeen, "", p.Target+" restarted more than once, and nothing shows which version it was that crashed")
	}
	if i.Restarts > 0 {
		find(Restart, " restarted, because "+whyRestart)
	}
	if drops := h.drops(p); len(drops) > 0 {
		i.Drops = len(drops)
		find(Drop, " dropped out, because "+because(drops[len(drops)-1]))
	}
	if name := h.indicatorDown(p); name != "" {
		find(IndicatorDown, " is ready, but "+name+" is down, which it was not on the old version")
	} else if name := h.indicatorStillDown(p); name != "" {
		find(IndicatorDown, stillDown(name))
	}
	i.findings = h.judgeHangs(p, h.judgeOwnCount(p.Target, h.ownCounts().new[p.Instance], i.findings))
	if i.BecameReady {
		d.BecameReady++
		i.findings = h.judgeBuild(d, p, i.findings)
	}
	d.Started, d.Drops, d.Restarts = d.Started+1, d.Drops+i.Drops, d.Restarts+i.Restarts
	return i
}

// overtaken reports whether the next deploy found a new instance out of service.
func (h *history) overtaken(p *part) bool {
	s := p.SpellAt(h.until)
	return h.workload.Deploy() != h.Deploy && (p.LeftAt.IsZero() || p.LeftAt.After(h.until)) && (s == nil || notServing(s))
}

// whyRestarted is empty unless a new run ended with nobody asking it to. followed is set if another came after it.
func (h *history) whyRestarted(r *record.Run, followed bool) string {
	switch e := r.End; {
	case e == nil && followed && !r.Served():
		return "its port closed before it was ready"
	case e == nil, e.Settled == "", e.Start().After(h.until):
	case e.Announced() && e.Stop.Unplanned:
		return wording.Evicted
	case !e.Announced() && (e.Counts() || e.Crashed() || h.Spans(e.Start())):
		return wording.WhyRestarted(e)
	}
	return ""
}

// cameBackUnasked reports whether a run began with too short a gap for a drop, as when a supervisor starts a process again at once.
// On a platform, only its word counts.
func (h *history) cameBackUnasked(p *part, r *record.Run) bool {
	s := p.SpellAt(r.StartedAt.Add(-time.Nanosecond))
	return !p.Vouches.Exits && r.Origin == record.Restarted && !r.StartedAt.After(h.until) &&
		s != nil && s.State == evidence.Ready && s.Cause.Reason != evidence.ReasonMaintenance
}

// drops returns each spell with which a new instance left service unasked.
// That includes one that began while we could not see, and one in a maintenance that the deploy was made in.
func (h *history) drops(p *part) (found []*record.Spell) {
	if p.readyAt.IsZero() {
		return nil
	}
	first, serves := p.SpellAt(p.readyAt), true
	inMaintenance := first != nil && first.Cause.Reason == evidence.ReasonMaintenance
	for _, s := range p.SpellsSince(p.readyAt) {
		if s.From.After(h.until) {
			break
		}
		switch {
		case s.State == evidence.Ready:
			serves, inMaintenance = true, inMaintenance && s.Cause.Reason == evidence.ReasonMaintenance
		case s.Drop, serves && notServing(s):
			unseen := s.Previous != evidence.Ready && s.State.Down() || s.State == evidence.Unknown
			e := p.RunAt(s.From).End
			asked := e.Announced() && !e.Start().After(s.Last(h.now))
			unasked := s.Cause.Reason == evidence.ReasonMaintenance && inMaintenance && s.Previous == evidence.Ready && !asked
			if (s.Drop || unseen) && s.Counts() || unasked && h.now.Sub(s.From) > h.policy.SettleTime {
				found = append(found, s)
			}
			serves = false
		}
	}
	return found
}

// indicatorDown names an indicator that went down on a new instance while that stayed ready. One that soon recovers was only warming up.
func (h *history) indicatorDown(p *part) string {
	for _, s := range h.workload.Indicators {
		if s.FirstOn != p.Target || s.Blamed || s.Status != evidence.IndicatorDown || s.From.Before(p.since) || s.From.After(h.until) {
			continue
		}
		downBefore := func(other *record.IndicatorSpell) bool { return other.Name == s.Name && other.Covers(h.firstStop()) }
		if lasting := s.Last(h.now).Sub(s.From) > longestStuck || s.Covers(h.until); lasting && !slices.ContainsFunc(h.workload.Indicators, downBefore) {
			return s.Name
		}
	}
	return ""
}

// findFirstStop returns the last time at which every instance ran the old version.
func (h *history) findFirstStop() (at time.Time) {
	for _, p := range h.parts {
		at = record.Earliest(at, p.began())
	}
	return at.Add(-time.Nanosecond)
}

// because completes "it does not serve, because".
func because(s *record.Spell) string {
	switch c := s.Cause; {
	case c.Waiting != "", len(c.Culprits) > 0:
	case turnsAway(c):
		return fmt.Sprint("it answers HTTP ", c.Status)
	case c.Reason == evidence.ReasonMaintenance:
		return "it was out of service during maintenance, with no stop announced"
	case s.State == evidence.Starting, s.State == evidence.Draining:
		return wording.Because(evidence.Refusing, record.Cause{Reason: evidence.ReasonStartTimeout})
	}
	return wording.Because(s.State, s.Cause)
}

// worstOf lists those with a finding first, and then the slowest.
func worstOf(all []judged) []Instance {
	slices.SortStableFunc(all, func(a, b judged) int {
		return cmp.Or(len(b.findings)-len(a.findings), cmp.Compare(b.length(), a.length()))
	})
	worst := []Instance{}
	for _, i := range all[:min(len(all), listedInstances)] {
		worst = append(worst, i.Instance)
	}
	return worst
}

// length is that of a new instance's start or an old one's stop; zero where unknown.
func (i Instance) length() float64 {
	switch {
	case i.StartSeconds != nil:
		return *i.StartSeconds
	case i.Stop != nil && i.Stop.Seconds != nil:
		return *i.Stop.Seconds
	}
	return 0
}
