package lint

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/availexporter/availexporter/internal/audit/finding"
)

const (
	// minSpread is the least time in which proxies can be expected to learn that an endpoint is gone.
	minSpread = 2 * time.Second
	// lingerPhase is the phase in which an application refuses readiness but still serves.
	lingerPhase = "stop_accepting"
)

// Phase is the budget that an application gives one step of its shutdown.
type Phase struct {
	Name   string
	Budget time.Duration
}

// ParsePhases reads a list such as "drain=20s,flush=5s".
func ParsePhases(list string) ([]Phase, error) {
	var phases []Phase
	for _, item := range splitList(list) {
		name, text, _ := strings.Cut(item, "=")
		budget, err := time.ParseDuration(strings.TrimSpace(text))
		if name = strings.TrimSpace(name); err != nil || budget < 0 || name == "" {
			return nil, fmt.Errorf("%q is not a phase and its budget, such as drain=20s", item)
		}
		phases = append(phases, Phase{name, min(budget, forever)})
	}
	return phases, nil
}

// sum adds lengths of time and keeps the arithmetic for people to read.
type sum struct {
	terms []string
	total time.Duration
	// partial is set if a term may be longer than what was added for it.
	partial bool
}

func (s *sum) add(name string, length time.Duration, exact bool) {
	term := seconds(length)
	switch {
	case exact:
	case length == 0:
		term = "?"
	default:
		term = "at least " + term
	}
	s.terms, s.total, s.partial = append(s.terms, name+" "+term), min(s.total+length, forever), s.partial || !exact
}

func (s *sum) String() string {
	total := seconds(s.total)
	if s.partial {
		total = "at least " + total
	}
	return strings.Join(s.terms, " + ") + " = " + total
}

func (a *audit) checkShutdown(springTimeout *time.Duration) {
	preStop, exact := preStopLength(a.container)
	if !a.isApplication && exact && preStop == 0 {
		return
	}
	var needed sum
	needed.add("preStop", preStop, exact)
	if a.getsShutdown() {
		a.Raise(finding.New(finding.PreStopGetsShutdown, "the hook requests /actuator/shutdown with GET, so it fails at once and delays nothing"))
	} else if !exact {
		a.CannotTell("preStop", "the hook does more than sleep for a stated time")
	}
	lingers := slices.ContainsFunc(a.Phases, func(p Phase) bool { return p.Name == lingerPhase && p.Budget+preStop >= minSpread })
	if a.isApplication && a.serves() && exact && preStop < minSpread && !lingers {
		a.Raise(finding.New(finding.NoPreStopDelay, "SIGTERM comes %s after the pod's deletion, while its endpoint is still being removed", seconds(preStop)))
	}

	switch {
	case a.isApplication && len(a.Phases) > 0:
		for _, phase := range a.Phases {
			needed.add(phase.Name, phase.Budget, true)
		}
	case springTimeout != nil:
		needed.add("shutdown timeout", *springTimeout, true)
	default:
		needed.add("shutdown timeout", 0, false)
		if a.isApplication && !a.isSpring {
			a.CannotTell("shutdown timeout", "declare it with --phases or the annotation %s", phasesAnnotation)
		}
	}
	needed.add("margin", a.Margin, true)
	a.checkGrace(&needed, a.isSpring && springTimeout == nil && len(a.Phases) == 0)
}

func (a *audit) checkGrace(needed *sum, mayBeSpringDefault bool) {
	grace, origin := fromSeconds(int64(corev1.DefaultTerminationGracePeriodSeconds)), " (Kubernetes' default)"
	if set := a.pod.TerminationGracePeriodSeconds; set != nil && *set < 0 {
		a.CannotTell("grace period", "terminationGracePeriodSeconds is not a number of seconds; the stop needs %s", needed)
		return
	} else if set != nil {
		grace, origin = fromSeconds(*set), ""
	}
	arithmetic := fmt.Sprintf("%s%s against %s", seconds(grace), origin, needed)
	a.Show("grace period", "%s", arithmetic)
	if withDefault := needed.total + springDefaultTimeout; mayBeSpringDefault && withDefault > grace {
		a.CannotTell("enough grace", "with Spring's default timeout of %s the stop would need %s, and the grace period would be %s short",
			seconds(springDefaultTimeout), seconds(withDefault), seconds(withDefault-grace))
	}
	if needed.total > grace {
		fix := fmt.Sprintf("Set `terminationGracePeriodSeconds: %d`", roundUp(needed.total, time.Second))
		if needed.partial {
			fix += ", plus the time that is unknown"
		}
		a.Raise(finding.New(finding.GraceTooShort, "grace period %s", arithmetic).MendedBy("%s", fix))
	}
}

// serves reports whether the container shows any sign of taking requests.
func (a *audit) serves() bool {
	readiness := a.container.ReadinessProbe
	return len(a.container.Ports) > 0 || readiness != nil && readiness.Exec == nil
}
