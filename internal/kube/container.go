package kube

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/availexporter/availexporter/internal/audit/lint"
	"github.com/availexporter/availexporter/internal/lifecycle"
)

// sidecars are containers that are often injected, some of them ahead of the application's.
var sidecars = []string{"istio-proxy", "linkerd-proxy", "envoy", "consul-dataplane", "kuma-sidecar", "daprd", "vault-agent", "cloud-sql-proxy", "cloudsql-proxy"}

// container is what we keep of a container's spec and status.
type container struct {
	name, image string
	ports       []corev1.ContainerPort
	// readiness and liveness are nil where the spec has none.
	readiness, liveness *probe
	preStop, appBudget  time.Duration
	findings            []lifecycle.Note

	// hasRun is set once a process has been started for it.
	hasRun bool
	// ends counts the runs that have ended, of which lastEnd is the latest. down is set until the next run starts.
	ends    int
	lastEnd *end
	down    bool
}

// end is how one run of a container ended.
type end struct {
	startedAt, finishedAt time.Time
	// code is nil where the kubelet lost the container and made one up.
	code *int
	oom  bool
}

func trimContainers(full *corev1.Pod) []container {
	spec, relays := withOriginalProbes(full.Spec)
	containers := make([]container, len(spec.Containers))
	for i := range spec.Containers {
		from := &spec.Containers[i]
		c := container{
			name: from.Name, image: from.Image, ports: from.Ports,
			readiness: trimProbe(from.ReadinessProbe, from.Ports, relays),
			liveness:  trimProbe(from.LivenessProbe, from.Ports, relays),
			preStop:   lint.PreStop(from), appBudget: lint.AppBudget(from),
			findings: lint.PodNotes(&spec, from.Name),
		}
		for _, status := range full.Status.ContainerStatuses {
			if status.Name == c.name {
				c.readStatus(&status)
			}
		}
		containers[i] = c
	}
	return containers
}

// readStatus counts an end at once: restartCount only rises with the next run, after the back-off.
func (c *container) readStatus(status *corev1.ContainerStatus) {
	c.ends = int(status.RestartCount)
	ended := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
	c.hasRun = status.State.Running != nil || ended != nil
	if ended == nil {
		return
	}
	c.lastEnd = &end{startedAt: ended.StartedAt.Time, finishedAt: ended.FinishedAt.Time, oom: ended.Reason == "OOMKilled"}
	lost := ended.Reason == "ContainerStatusUnknown"
	if !lost {
		c.lastEnd.code = new(int(ended.ExitCode))
	}
	c.down = status.State.Running == nil
	// The count has risen already if the next container has been created, or the last one was lost.
	if c.down && !lost && (status.State.Terminated != nil || ended.ContainerID == status.ContainerID) {
		c.ends++
	}
}

// application picks the container to watch. It returns false if it had to ignore the name that was asked for.
func (p *pod) application(name string) (*container, bool) {
	isSidecar := func(c container) bool { return slices.Contains(sidecars, c.name) }
	for _, fits := range []func(container) bool{
		func(c container) bool { return c.name == name },
		func(c container) bool { return c.name == p.Annotations["kubectl.kubernetes.io/default-container"] },
		func(c container) bool { return !isSidecar(c) && c.readiness != nil },
		func(c container) bool { return !isSidecar(c) },
	} {
		if i := slices.IndexFunc(p.containers, fits); i >= 0 {
			return &p.containers[i], name == "" || name == p.containers[i].name
		}
	}
	return &p.containers[0], name == ""
}
