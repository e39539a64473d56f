package lifecycle

import (
	"cmp"
	"time"
)

const defaultDeployTTL = 30 * time.Minute

// window is the latest deploy that events told of.
type window struct {
	From    time.Time `json:"from,omitzero"`
	Until   time.Time `json:"until,omitzero"`
	Version string    `json:"version,omitempty"`
	// FinishedAt outlives the window, so that a start that arrives after its finish opens nothing.
	FinishedAt time.Time `json:"finished_at,omitzero"`
}

func (d window) covers(t time.Time) bool { return !d.From.IsZero() && t.Before(d.Until) }

func (w *workload) openWindow(m moment, deploy DeployStarted) {
	if m.at.Before(w.Window.FinishedAt) || m.at.Before(w.Window.From) {
		return
	}
	w.RetiredAt = time.Time{}
	until := m.at.Add(cmp.Or(deploy.TTL, defaultDeployTTL))
	if w.Window.covers(m.at) && deploy.Version == w.Window.Version {
		w.Window.Until = latest(w.Window.Until, until)
		return
	}
	w.Window = window{From: m.at, Until: until, Version: deploy.Version}
	w.record(Entry{Time: m.now, Kind: EntryDeploy, Evidence: describeWindow(w.Window)})
	for _, i := range w.instances {
		i.explainByDeploy(m)
	}
}

func (w *workload) closeWindow(m moment) {
	if m.at.Before(w.Window.From) {
		return
	}
	if w.Window.covers(m.at) {
		w.Window.Until = m.at
		w.record(Entry{Time: m.now, Kind: EntryDeploy, Evidence: "deploy finished after " + roughly(m.at.Sub(w.Window.From))})
	}
	w.Window.FinishedAt = latest(w.Window.FinishedAt, m.at)
}

// mayStopForDeploy reports whether a loss of readiness now would be the instance's first in a deploy window.
func (i *instance) mayStopForDeploy(at time.Time) bool {
	window := i.workload.Window
	return !i.IsPod && window.covers(at) && !i.Deployed.Equal(window.From)
}

func (i *instance) stopForDeploy(at, now time.Time) {
	i.announce(i.endingAt(at, now), moment{at, now, fromWindow})
}

// explainByDeploy excuses a drop that we saw just before we heard of the deploy.
func (i *instance) explainByDeploy(m moment) {
	for _, move := range i.unsettled {
		if move.drop && (move.recoveredAt.IsZero() || !move.at.Before(m.at)) && i.mayStopForDeploy(move.at) {
			i.stopForDeploy(move.at, m.now)
			i.update(m.now)
			return
		}
	}
}
