package deploys_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/core/deploys"
	"github.com/availexporter/availexporter/internal/core/evidence"
)

func naming(versions ...string) evidence.Probed {
	answer := yes
	answer.Versions = versions
	return answer
}

func TestADeployMustReachEveryInstance(t *testing.T) {
	reconnected := yes
	reconnected.Reconnected = true
	for name, c := range map[string]struct {
		during func(*world)
		want   string
	}{
		"one of three": {func(w *world) { w.replace("a") }, "failed :incomplete"},
		"restarts that only a cut connection shows": {func(w *world) {
			w.tell("a", reconnected)
			w.tell("b", reconnected)
			w.tell("c", reconnected)
		}, "clean"},
		"restarts that only the metrics show": {func(w *world) { w.restartUnseen("a", "b", "c") }, "clean"},
		"the metrics show one that probes saw": {func(w *world) {
			lastRead := w.now
			w.replace("a", "b", "c")
			w.tell("a", evidence.Probed{Probe: yes.Probe, Answer: yes.Answer, Restart: evidence.Restart{After: lastRead, At: lastRead.Add(5 * time.Second)}})
		}, "clean"},
		"the metrics show a crash after it": {func(w *world) {
			w.restartUnseen("a", "b", "c")
			w.wait(20 * time.Second)
			w.restartUnseen("a")
		}, "troubled new:restart"},
		"restarts that may have fallen between probes": {func(w *world) {
			w.answer("a", refused, time.Second)
			w.answer("a", reconnected, time.Second)
			w.answers["a"] = yes
		}, "unknown :not_seen"},
		"the others name the version": {func(w *world) { w.answers["b"], w.answers["c"] = naming("2"), naming("v2"); w.replace("a") }, "clean"},
		"a cut connection leaves the real stop its excuse": {func(w *world) {
			w.tell("a", reconnected)
			w.start("a")
			w.replace("b", "c")
		}, "clean"},
		"new addresses take the place of the old": {func(w *world) { w.swap("a", "d"); w.swap("b", "e"); w.swap("c", "f") }, "clean"},
		"one of them never comes":                 {func(w *world) { w.swap("a", "d"); w.swap("b", "e"); w.swap("c", "") }, "unknown :not_seen"},
	} {
		w := onMachines(t, "a", "b", "c")
		w.deploy("2", func() { w.wait(time.Second); c.during(w) })
		w.wait(3 * time.Minute)
		assert.Equal(t, c.want, says(w.latest()), "%s: %v", name, w.latest().Findings)
	}
}

// restartUnseen restarts instances between two probes.
func (w *world) restartUnseen(names ...string) {
	answer := yes
	answer.Restart = evidence.Restart{After: w.now, At: w.now.Add(time.Second)}
	w.wait(2 * time.Second)
	for _, name := range names {
		w.tell(name, answer)
	}
}

// swap has discovery list a new instance, if one is named, and then lose an old one.
func (w *world) swap(old, next string) {
	if next != "" {
		w.tell(next, evidence.Listed{Job: "shop", Policy: policy, Joined: true})
		w.start(next)
	}
	delete(w.answers, old)
	w.tell(old, evidence.Unlisted{})
}

func TestAStopJustAfterTheScriptHasEndedIsItsOwn(t *testing.T) {
	w := onMachines(t, "a")
	w.deploy("2", func() {})
	w.now = w.now.Add(200 * time.Millisecond)
	w.tell("a", refused)
	w.start("a")
	w.wait(time.Minute)
	assert.Equal(t, "clean", says(w.latest()))
}

func TestTheHealthDocumentCanShowTheOldBuild(t *testing.T) {
	for _, c := range []struct {
		versions []string
		// health is what the document names after every deploy.
		health, want string
	}{
		{[]string{"1.4", "1.5"}, "1.4", "failed :wrong_version"},
		{[]string{"1.4", "1.5", "1.5"}, "v1.4", "failed :wrong_version"},
		{[]string{"0a1b2c3d4e5f", "9f8e7d6c5b4a"}, "0a1b2c3", "failed :wrong_version"},
		{[]string{"1.4", "1.5"}, "1", "clean"},
		{[]string{"1.4", "1.4"}, "1.4", "clean"},
		{[]string{"1.4", "1.5", "1.6"}, "1.4", "clean"},
	} {
		w := onMachines(t, "a")
		for _, version := range c.versions {
			w.deploy(version, func() { w.replace("a") })
			w.answer("a", naming(c.health), time.Minute)
		}
		assert.Equal(t, c.want, says(w.latest()), c)
	}
}

func TestAnIndicatorCountsOnlyIfItWasUpBefore(t *testing.T) {
	down := evidence.Probed{Probe: evidence.ProbeHealth, StandsIn: true, Answer: evidence.Yes, Indicators: []evidence.Indicator{{Name: "db", Status: evidence.IndicatorDown}}}
	up := down
	up.Indicators = []evidence.Indicator{{Name: "db", Status: evidence.IndicatorUp}}
	for _, c := range []struct {
		before, later evidence.Probed
		want          string
	}{{up, down, "troubled new:indicator_down"}, {down, down, "clean"}, {up, up, "clean"}} {
		w := onMachines(t, "a")
		w.answer("a", c.before, time.Minute)
		w.deploy("2", func() { w.replace("a") })
		w.answer("a", down, 30*time.Second)
		w.answer("a", c.later, time.Minute)
		assert.Equal(t, c.want, says(w.latest()))
	}
}

func TestMaintenanceDoesNotExcuseANewInstance(t *testing.T) {
	w := onMachines(t, "a", "b", "c")
	w.tell("", evidence.MaintenanceStarted{})
	w.deploy("2", func() { w.start("a"); w.start("b"); w.start("c") })
	w.wait(time.Minute)
	assert.Equal(t, "clean", says(w.latest()))
	w.answer("a", refused, 10*time.Second)
	w.answer("a", yes, time.Minute)
	assert.Equal(t, []string{"troubled new:drop", "3 old stopped, 3 of 3 new became ready"}, []string{says(w.latest()), w.latest().Progress()})
}

func TestAHopelessStartFailsBeforeItsBudget(t *testing.T) {
	for how, want := range map[int]string{1: "61 s: a2 does not serve, because it is waiting, with the reason ImagePullBackOff", 2: "16 s: a2 does not serve, and has restarted 3 times"} {
		w := onKubernetes(t)
		w.rollout("2", true)
		began := w.now
		w.failPod("a2", how, 15*time.Second)
		for w.latest().Result != deploys.Failed && w.now.Sub(began) < time.Hour {
			w.wait(time.Second)
		}
		assert.Equal(t, want, fmt.Sprintf("%.0f s: %s", w.now.Sub(began).Seconds(), w.latest().Findings[0]))
	}
}

func TestAGapAfterTheDeployOnlyEndsItsWatch(t *testing.T) {
	for after, want := range map[*evidence.Probed]string{&yes: "clean", &refused: "troubled new:drop"} {
		w := onMachines(t, "a", "b")
		w.deploy("2", func() { w.replace("a", "b") })
		w.wait(4 * time.Minute)
		w.restartExporter(20 * time.Second)
		w.answer("a", *after, deploys.WatchTime)
		assert.Equal(t, []any{want, 240.0}, []any{says(w.latest()), w.latest().WatchedSeconds})
	}
}

func TestACanaryThatIsScaledUpFromZeroIsADeploy(t *testing.T) {
	w := onKubernetes(t)
	scale := func(version string, replicas int, deploying bool) {
		w.owner.Desired, w.owner.Deploying, w.owner.Release = replicas, deploying, evidence.Release{Version: "app:" + version, Revision: version}
		w.tell("", *w.owner)
		w.wait(5 * time.Second)
	}
	scale("1", 0, false)
	w.deletePod("a1", time.Second, 143)
	w.deletePod("b1", time.Second, 143)
	scale("2", 0, true)
	scale("2", 0, false)
	assert.Empty(t, w.snapshot().Deploys)

	scale("2", 1, false)
	w.startPod("a2", 20*time.Second)
	w.wait(time.Minute)
	scale("2", 0, false)
	w.deletePod("a2", time.Second, 143)
	scale("2", 1, false)
	w.startPod("b2", 20*time.Second)
	assert.Len(t, w.snapshot().Deploys, 1)
	assert.Equal(t, []any{"app:1 → app:2", "clean", 1}, []any{w.latest().Versions(), says(w.latest()), w.latest().BecameReady})
}

func TestOneSendersEventsLeaveAnothersDeployAlone(t *testing.T) {
	w := onMachines(t, "a")
	w.tell("", evidence.DeployStarted{Version: "2", StartedBy: "first"})
	w.replace("a")
	w.tell("", evidence.DeployStarted{Version: "2", StartedBy: "second"}, evidence.DeployStarted{Version: "v2"})
	w.tell("", evidence.DeployFinished{StartedBy: "first", ExitCode: 1})
	w.replace("a")
	w.tell("", evidence.DeployFinished{}, evidence.DeployStarted{StartedBy: "second"}, evidence.DeployFinished{StartedBy: "second"})
	w.wait(time.Minute)
	var results []string
	for _, d := range w.snapshot().Deploys {
		results = append(results, d.StartedBy+" "+says(d))
	}
	assert.Equal(t, []string{"second clean", "first failed :incomplete"}, results)
}

func TestAWindowThatOpensLateAfterTheExporterWasDown(t *testing.T) {
	for name, stored := range map[string]bool{"with its storage": true, "without": false} {
		w := onMachines(t, "a", "b")
		if stored {
			w.save()
		}
		began := w.now.Add(time.Second)
		w.now = w.now.Add(40 * time.Second) // In which a is replaced.
		w.resume()
		w.wait(2 * time.Second)
		require.NoError(t, w.core.Apply(w.now, evidence.Evidence{
			About: evidence.InstanceID{WorkloadID: orders}, Time: began, Source: evidence.FromEvent, Fact: evidence.DeployStarted{Version: "2"},
		}))
		w.replace("b")
		w.tell("", evidence.DeployFinished{})
		w.wait(time.Minute)
		assert.Equal(t, "unknown :not_seen", says(w.latest()), name)
		assert.InDelta(t, 60, w.latest().WatchedSeconds, 0)
	}
}
