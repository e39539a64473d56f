package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

// closeWatch is how long after a deploy's end its new instances are still probed often. It covers the default watch of verify.
const closeWatch = 150 * time.Second

// Changing reports whether an instance's process is being replaced, or may be at any moment, so that it is worth probing often.
// Otherwise we would miss a quick restart, or join one instance's stop and the next one's into an outage. A platform tells us of both.
func (f *Fleet) Changing(now time.Time, id evidence.InstanceID) bool {
	w := f.workloads[id.WorkloadID]
	if w == nil {
		return false
	}
	i := w.find(id)
	if i == nil || i.Vouches.Existence {
		return false
	}
	r := i.Run()
	replacing := i.stopping() || r.Starting() && r.Origin.Planned()
	return replacing && !i.spell.State.Down() && i.reason() != evidence.ReasonMaintenance || i.awaitsReplacement(now) || i.watchedClosely(now)
}

// watchedClosely reports whether a new instance serves, and a supervisor could hide its crash by starting it again at once.
func (i *instance) watchedClosely(now time.Time) bool {
	d := i.workload.Deploy()
	return d != nil && i.spell.State == evidence.Ready && i.Run().StartedAt.After(d.Opens) && now.Sub(d.Last(now)) < closeWatch
}

// awaitsReplacement reports whether only a probe can show us the restart that a deploy window leads us to expect.
func (i *instance) awaitsReplacement(at time.Time) bool {
	r := i.Run()
	replaced := r.Served() && r.End == nil && !r.StartedAt.Before(i.workload.Window.From)
	return !i.Vouches.Stops && i.inDeployWindow(at) && !replaced
}

// noteProbeGap keeps the longest time in which an instance could have been restarted unseen.
func (i *instance) noteProbeGap(at time.Time) {
	if d := i.workload.Deploy(); d != nil && i.awaitsReplacement(at) && !i.stopping() && i.Run().StartedAt.Before(d.From) {
		if gap := at.Sub(record.Latest(i.probes.heardAt, d.From)); gap > d.ProbeGap {
			d.ProbeGap = gap
			i.workload.write(d)
		}
	}
}

// noteQuickRestart looks at an answer for signs of a restart that fell between two probes. They are too weak to count outside a deploy.
func (i *instance) noteQuickRestart(m moment, result evidence.Probed) {
	r := i.Run()
	changed := len(r.Reported) > 0 && len(result.Versions) > 0 && !slices.Equal(r.Reported, result.Versions)
	d := i.workload.Deploy()
	watched := d != nil && d.Watch().Covers(m.at) && !i.Vouches.Stops
	reconnected := result.Reconnected && result.Answer == evidence.Yes && i.awaitsReplacement(m.at) && r.StartedAt.Before(i.workload.Window.From)
	restarted := r.StartedAt.Add(i.policy().SettleTime).Before(result.Restart.After) // Else it is this run's start, which we have seen.
	if r.End != nil || !reconnected && (!changed && !restarted || !watched) {
		return
	}
	if result.Answer != evidence.Yes && i.lastKnownReady() && i.mayStopForDeploy(m.at) {
		i.stopForDeploy(m.at, m.now) // The start that we see needs the excuse of the stop that we missed.
	}
	origin := record.Replaced
	if !reconnected && !changed && !i.awaitsReplacement(result.Restart.At) {
		origin = record.Restarted
	}
	i.beginRun(cmp.Or(result.Restart.At, m.now), origin)
}

// noteVersions keeps what a health document says that the process runs.
func (i *instance) noteVersions(result evidence.Probed) {
	if r := i.Run(); len(result.Versions) > 0 && r.End == nil && !slices.Equal(r.Reported, result.Versions) {
		r.Reported = result.Versions
		i.write(r)
	}
}
