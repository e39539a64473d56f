package lint

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/availexporter/availexporter/internal/audit/finding"
)

const springDefaultTimeout = 30 * time.Second

// checkSpring judges Spring's own settings and returns its shutdown timeout, or nil where that is unknown.
func (a *audit) checkSpring() *time.Duration {
	a.checkShutdownMode()
	a.checkProbesEnabled()
	a.checkLivenessGroup()
	timeout := a.springTimeout()
	if a.container != nil && len(a.spring.unseen) > 0 {
		a.CannotTell("overrides", "lint cannot read %s, which may change Spring's settings", strings.Join(a.spring.unseen, " or "))
	}
	return timeout
}

// property resolves a property. It records why not, but says nothing of an unset one unless given a text for that.
func (a *audit) property(name, ifUnset string) (setting, bool) {
	s, err := a.spring.resolve(name)
	if err != nil && !errors.Is(err, errNotSet) {
		a.CannotTell(name, "%v", err)
	} else if err != nil && ifUnset != "" {
		a.CannotTell(name, "%s", ifUnset)
	}
	return s, err == nil
}

func (a *audit) checkShutdownMode() {
	mode, known := a.property(shutdownMode, "not set here; the default is graceful from Spring Boot 3.4, and immediate before")
	switch word := strings.ToLower(mode.text); {
	case !known:
	case word == "graceful":
		a.Show(shutdownMode, "graceful (%s)", mode.origin)
	case word == "immediate":
		a.Raise(finding.New(finding.GracefulShutdownOff, "%s is immediate in %s", shutdownMode, mode.origin))
	default:
		a.CannotTell(shutdownMode, "its value in %s is neither graceful nor immediate", mode.origin)
	}
}

func (a *audit) springTimeout() *time.Duration {
	if _, err := a.spring.find(shutdownTimeout); errors.Is(err, errNotSet) && a.spring.packaged && len(a.spring.unseen) == 0 {
		a.Show("shutdown timeout", "%s (Spring's default)", seconds(springDefaultTimeout))
		return new(springDefaultTimeout)
	}
	ifUnset := "not set here; name the application.yml or .properties too"
	if a.spring.packaged {
		ifUnset = "not set here; the default is " + seconds(springDefaultTimeout)
	}
	s, known := a.property(shutdownTimeout, ifUnset)
	if !known {
		return nil
	}
	timeout, valid := parseDuration(s.text, "ms")
	if !valid {
		a.CannotTell(shutdownTimeout, "its value in %s is not a duration such as 20s", s.origin)
		return nil
	}
	a.Show("shutdown timeout", "%s (%s)", seconds(timeout), s.origin)
	if timeout == 0 {
		a.Raise(finding.New(finding.GracefulShutdownOff, "%s is 0 in %s", shutdownTimeout, s.origin).MendedBy("Set `%s=20s`", shutdownTimeout))
	} else if n, err := strconv.Atoi(s.text); err == nil && timeout < time.Second {
		a.Raise(finding.New(finding.TimeoutWithoutUnit, "%s is %d in %s, which is %v", shutdownTimeout, n, s.origin, timeout).
			MendedBy("Set `%s=%ds`", shutdownTimeout, n))
	}
	return &timeout
}

func (a *audit) checkProbesEnabled() {
	enabled, known := a.property(probesEnabled, "")
	if !known || !slices.Contains([]string{"false", "off", "no", "0"}, strings.ToLower(enabled.text)) {
		return
	}
	// A group that the user defines is served even with the probes off.
	if _, err := a.spring.find(livenessGroup); errors.Is(err, errNotSet) {
		a.Raise(finding.New(finding.ProbesOff, "%s is false in %s", probesEnabled, enabled.origin))
	}
}

func (a *audit) checkLivenessGroup() {
	group, known := a.property(livenessGroup, "")
	if !known {
		return
	}
	members := splitList(group.text)
	dependencies, unclear := finding.SortChecks(members)
	switch {
	case slices.Contains(members, "*"):
		a.Raise(finding.New(finding.DependencyInLiveness, "the liveness group includes every indicator in %s", group.origin))
	case len(dependencies) > 0:
		a.Raise(finding.New(finding.DependencyInLiveness, "the liveness group includes %s in %s", strings.Join(dependencies, ", "), group.origin))
	case len(unclear) > 0:
		a.CannotTell("liveness group", "whether these reach another system: %s", strings.Join(unclear, ", "))
	}
}
