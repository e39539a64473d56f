package lint

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/availexporter/availexporter/internal/audit/finding"
)

const (
	// minLivenessTolerance outlasts a long garbage collection or a burst of CPU throttling.
	minLivenessTolerance = 10 * time.Second
	// slowStart is the initial delay from which we take it that the author expects a slow start.
	slowStart = 30 * time.Second
	// springStart is what a Spring Boot service should be allowed on a busy node.
	springStart = time.Minute
)

var readinessPath = regexp.MustCompile(`/(readiness|readyz?)$`)

// probe is a container's probe with Kubernetes' defaults filled in. Probe is nil if there is none.
type probe struct {
	*corev1.Probe
	name                   string
	delay, period, timeout time.Duration
	failures               int32
}

func newProbe(name string, spec *corev1.Probe) probe {
	if spec == nil {
		return probe{}
	}
	return probe{
		Probe: spec, name: name, failures: cmp.Or(spec.FailureThreshold, 3), delay: fromSeconds(spec.InitialDelaySeconds),
		period: fromSeconds(cmp.Or(spec.PeriodSeconds, 10)), timeout: fromSeconds(cmp.Or(spec.TimeoutSeconds, 1)),
	}
}

// timed reports whether the probe exists and all its numbers are known.
func (p probe) timed() bool {
	return p.Probe != nil && min(p.delay, p.period, p.timeout) >= 0 && p.failures > 0
}

// tolerance is how long a fault lasts before the kubelet acts on it.
func (p probe) tolerance() time.Duration {
	return fromSeconds(int64(p.failures) * int64(p.period/time.Second))
}

func (p probe) arithmetic() string {
	return fmt.Sprintf("%d x %s = %s", p.failures, seconds(p.period), seconds(p.tolerance()))
}

func (p probe) path() string {
	if p.Probe == nil || p.HTTPGet == nil {
		return ""
	}
	return cleanPath(p.HTTPGet.Path)
}

// cleanPath also drops the query, which may hold a secret.
func cleanPath(requestURI string) string {
	beforeQuery, _, _ := strings.Cut(requestURI, "?")
	return path.Clean("/" + beforeQuery)
}

// probes returns the start-up, readiness and liveness probes.
func (a *audit) probes() [3]probe {
	c := a.container
	return [3]probe{newProbe("startupProbe", c.StartupProbe), newProbe("readinessProbe", c.ReadinessProbe), newProbe("livenessProbe", c.LivenessProbe)}
}

func (a *audit) checkProbes() {
	probes := a.probes()
	for _, p := range probes {
		a.checkTiming(p)
	}
	if a.isApplication && !slices.ContainsFunc(a.pod.Containers, func(c corev1.Container) bool { return c.ReadinessProbe != nil }) {
		a.Raise(finding.New(finding.NoReadinessProbe, "no container of the pod has a readinessProbe"))
	}
	startup, readiness, liveness := probes[0], probes[1], probes[2]
	if liveness.Probe != nil {
		a.checkLivenessEndpoint(liveness, readiness)
	}
	if liveness.timed() {
		a.checkLivenessTolerance(liveness, readiness)
	}
	if a.isApplication {
		a.checkStart(startup, liveness)
	}
}

func (a *audit) checkTiming(p probe) {
	if p.Probe == nil {
		return
	}
	if !p.timed() {
		a.CannotTell(p.name, "one of its times or thresholds is not a number")
		return
	}
	a.Show(p.name, "tolerates %s, with a timeout of %s", p.arithmetic(), seconds(p.timeout))
	if p.timeout > p.period {
		a.Raise(finding.New(finding.ProbeTimeoutOverPeriod, "%s has a timeout of %s and a period of %s", p.name, seconds(p.timeout), seconds(p.period)).
			MendedBy("Set `%s.timeoutSeconds: %d` or less", p.name, p.period/time.Second))
	}
}

func (a *audit) checkLivenessEndpoint(liveness, readiness probe) {
	switch at := liveness.path(); {
	case strings.HasSuffix(at, "/q/health"):
		a.Raise(finding.New(finding.LivenessOnFullHealth, "livenessProbe requests %s", at).MendedBy("Set `livenessProbe.httpGet.path: %s/live`", at))
	case a.isSpring && strings.HasSuffix(at, "/health"):
		a.Raise(finding.New(finding.LivenessOnFullHealth, "livenessProbe requests %s", at).MendedBy("Set `livenessProbe.httpGet.path: %s/liveness`", at))
	}
	if question := a.question(liveness); question != "" && question == a.question(readiness) {
		a.Raise(finding.New(finding.LivenessSameAsReadiness, "livenessProbe and readinessProbe both use %s", cmp.Or(liveness.path(), "the same check")))
	} else if readinessPath.MatchString(liveness.path()) && !strings.Contains(liveness.HTTPGet.Path, "?") {
		a.Raise(finding.New(finding.LivenessSameAsReadiness, "livenessProbe requests %s", liveness.path()))
	}
}

// question is equal for probes that get the same answer. It is empty for a TCP probe, whose answer no dependency changes.
func (a *audit) question(p probe) string {
	switch {
	case p.Probe == nil:
		return ""
	case p.HTTPGet != nil:
		_, query, _ := strings.Cut(p.HTTPGet.Path, "?")
		return fmt.Sprintf("http %s %q %q %q", a.port(p.HTTPGet.Port), p.path(), query, p.HTTPGet.HTTPHeaders)
	case p.GRPC != nil:
		return fmt.Sprintf("grpc %d %q", p.GRPC.Port, *cmp.Or(p.GRPC.Service, new("")))
	case p.Exec != nil:
		return fmt.Sprintf("exec %q", p.Exec.Command)
	default:
		return ""
	}
}

func (a *audit) port(port intstr.IntOrString) string {
	for _, declared := range a.container.Ports {
		if port.Type == intstr.String && declared.Name == port.StrVal {
			return strconv.Itoa(int(declared.ContainerPort))
		}
	}
	return port.String()
}

func (a *audit) checkLivenessTolerance(liveness, readiness probe) {
	wanted, evidence := max(minLivenessTolerance, 2*liveness.period), "livenessProbe tolerates only "+liveness.arithmetic()
	if readiness.timed() && readiness.tolerance() > liveness.tolerance() {
		wanted, evidence = max(wanted, readiness.tolerance()), evidence+", and readinessProbe "+readiness.arithmetic()
	}
	if liveness.tolerance() < wanted {
		a.Raise(finding.New(finding.LivenessTooEager, "%s", evidence).MendedBy("Set `livenessProbe.failureThreshold: %d`", max(3, roundUp(wanted, liveness.period))))
	}
}

func (a *audit) checkStart(startup, liveness probe) {
	guard := cmp.Or(startup, liveness)
	if !guard.timed() {
		return
	}
	allowed := guard.delay + guard.tolerance()
	arithmetic := fmt.Sprintf("%s allows a delay of %s + %d x %s = %s", guard.name, seconds(guard.delay), guard.failures, seconds(guard.period), seconds(allowed))
	a.Show("start", "%s", arithmetic)
	switch tooShort := a.StartTime > allowed; {
	case startup.Probe != nil && tooShort:
		a.Raise(finding.New(finding.StartWindowTooShort, "%s, and a start takes %s", arithmetic, seconds(a.StartTime)).
			MendedBy("Set `startupProbe.failureThreshold: %d` or more", roundUp(a.StartTime-guard.delay, guard.period)))
	case startup.Probe != nil:
	case tooShort:
		a.Raise(finding.New(finding.NoStartupProbe, "%s, and a start takes %s", arithmetic, seconds(a.StartTime)))
	case guard.delay >= slowStart:
		a.Raise(finding.New(finding.NoStartupProbe, "%s; the long delay stands in for a startupProbe", arithmetic))
	case a.isSpring && a.StartTime == 0 && allowed < springStart:
		a.Raise(finding.New(finding.NoStartupProbe, "%s, under the %s that we allow Spring Boot unless --start-time says otherwise", arithmetic, seconds(springStart)))
	}
}
