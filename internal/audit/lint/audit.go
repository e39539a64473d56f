// Package lint finds faults of shutdown and probing in Kubernetes manifests and in Spring's settings.
package lint

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/availexporter/availexporter/internal/audit/finding"
	"github.com/availexporter/availexporter/internal/lifecycle"
)

// The annotations that lint reads, on a workload or its pod template.
const (
	ignoreAnnotation    = "availexporter.io/lint-ignore"
	phasesAnnotation    = "availexporter.io/shutdown-phases"
	containerAnnotation = "availexporter.io/container"
)

// DefaultMargin is the time that a grace period should leave for the process to end after its shutdown.
const DefaultMargin = 5 * time.Second

// Options holds what the files cannot say.
type Options struct {
	Margin time.Duration
	// Phases are the application's own budgets for its shutdown. They replace Spring's timeout.
	Phases []Phase
	// StartTime is the longest start to allow for; zero where not known.
	StartTime time.Duration
	// Profiles are Spring's active profiles.
	Profiles []string
}

// audit is the examination of one container, or of a Spring configuration on its own.
type audit struct {
	finding.Subject
	Options
	pod       *corev1.PodSpec
	container *corev1.Container
	spring    springConfig
	// isSpring is set if the container is known to run Spring Boot.
	isSpring bool
	// isApplication is not set for a sidecar.
	isApplication bool
	ignore        []finding.Code
}

// PodNotes returns the findings that a pod's spec alone shows for its application's container.
func PodNotes(pod *corev1.PodSpec, container string) []lifecycle.Note {
	i := slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == container })
	if i < 0 {
		return nil
	}
	a := newAudit(pod, &pod.Containers[i], noConfigMaps, Options{Margin: DefaultMargin})
	a.isApplication = true
	a.run()

	var notes []lifecycle.Note
	for _, f := range a.Findings {
		notes = append(notes, lifecycle.Note{Code: string(f.Code), Text: f.Summary + ": " + f.Evidence, Fix: f.Fix})
	}
	return notes
}

// AppBudget returns Spring's shutdown timeout where the container's env or arguments state it, and else zero.
func AppBudget(container *corev1.Container) time.Duration {
	if timeout := newAudit(&corev1.PodSpec{}, container, noConfigMaps, Options{}).springTimeout(); timeout != nil {
		return *timeout
	}
	return 0
}

func newAudit(pod *corev1.PodSpec, container *corev1.Container, find configMaps, options Options) *audit {
	a := &audit{Options: options, pod: pod, container: container}
	a.spring.readContainer(pod, container, find)
	probes := a.probes()
	a.isSpring = a.spring.mentionsSpring() || slices.ContainsFunc(probes[:], func(p probe) bool { return strings.Contains(p.path(), "/actuator/") })
	return a
}

// mentionsSpring reports whether a property is set that only Spring would read.
func (c *springConfig) mentionsSpring() bool {
	for _, l := range c.layers {
		for name := range l.values {
			if strings.HasPrefix(name, "spring") || strings.HasPrefix(name, "managementendpoint") || name == canonical(shutdownMode) {
				return true
			}
		}
	}
	return false
}

func (a *audit) run() {
	var timeout *time.Duration
	if a.isSpring {
		a.spring.activate(a.Profiles)
		timeout = a.checkSpring()
	}
	if a.container != nil {
		a.checkShutdown(timeout)
		a.checkProbes()
	}
}
