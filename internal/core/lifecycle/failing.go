package lifecycle

import (
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

// IsDependency leaves out the indicators that only repeat Spring's states, and the one that stands for many.
func IsDependency(name string) bool {
	return name != stateIndicators[evidence.RefusingTraffic] && name != stateIndicators[evidence.LivenessBroken] && name != OtherIndicator
}

// reviewIndicators keeps a spell for each indicator that fails somewhere in the workload.
func (w *workload) reviewIndicators(now time.Time) {
	if w.Level().Unseen {
		return
	}
	// seen holds the spells that go on, and whether their own target still shows them.
	var seen map[*record.IndicatorSpell]*record.IndicatorSpell
	note := func(found record.IndicatorSpell) {
		if !IsDependency(found.Name) {
			return
		}
		if seen == nil {
			seen = map[*record.IndicatorSpell]*record.IndicatorSpell{}
		}
		if s := w.indicatorSpell(now, found); seen[s] == nil || found.Target == s.Target {
			seen[s] = new(found)
		}
	}
	allRead := true
	for _, i := range w.instances {
		if !i.Presence.Member() || i.group.retired() {
			continue
		}
		for _, name := range i.spell.Cause.Culprits {
			if i.spell.State.Down() {
				note(record.IndicatorSpell{Name: name, Blamed: true, Target: i.Target, Status: evidence.IndicatorDown})
			}
		}
		if i.spell.State != evidence.Ready || !i.showsIndicators() {
			allRead = false
			continue
		}
		for _, indicator := range i.indicators {
			if indicator.Status == evidence.IndicatorDown || indicator.Status == evidence.IndicatorDegraded {
				note(record.IndicatorSpell{Name: indicator.Name, Target: i.Target, Status: indicator.Status})
			}
		}
	}
	for _, s := range w.Indicators {
		switch found := seen[s]; {
		case !s.Lasts():
		case found != nil:
			if w.failingAt[s.Name] = now; found.Target != s.Target || found.Status != s.Status {
				if found.Target != s.Target {
					s.MovedAt = now
				}
				s.Target, s.Status = found.Target, found.Status
				w.write(s)
			}
		// A dip or a restart of the instance that showed it is no sign that an indicator has recovered.
		case s.Blamed || allRead || w.nowBlamed(s) || !record.Within(record.LongestGap, w.failingAt[s.Name], now):
			s.Until = now
			w.write(s)
		}
	}
}

// nowBlamed reports whether an indicator has taken its instance out of service, and we only read it before readiness.
func (w *workload) nowBlamed(s *record.IndicatorSpell) bool {
	return slices.ContainsFunc(w.Indicators, func(other *record.IndicatorSpell) bool {
		return other.Blamed && other.Lasts() && other.Name == s.Name && other.Target == s.Target && other.From.Sub(s.From) < lateReason
	})
}

// indicatorSpell returns the spell that goes on with what was found, which it begins if need be.
func (w *workload) indicatorSpell(now time.Time, found record.IndicatorSpell) *record.IndicatorSpell {
	for _, s := range slices.Backward(w.Indicators) {
		if s.Lasts() && s.Name == found.Name && s.Blamed == found.Blamed {
			return s
		}
	}
	found.From, found.FirstOn = now, found.Target
	w.Indicators = append(w.Indicators, &found)
	w.write(&found)
	return &found
}
