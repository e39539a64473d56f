package lifecycle

import (
	"encoding/json"
	"fmt"
	"time"
)

// The JSON names in this file, and of the types that it holds, are a storage format: add to them, never change them.
// Counters are left out, as a stale value would look like a reset and invent alerts.

type workloadMemory struct {
	Job    string            `json:"job"`
	Policy Policy            `json:"policy"`
	Labels map[string]string `json:"labels,omitempty"`
	// Owned is set if the platform has told of an owner.
	Owned bool `json:"owned,omitempty"`
	// ReportsExits is set once a source has told of an exit, so that silence about one means something.
	ReportsExits bool `json:"reports_exits,omitempty"`
	HasServed    bool `json:"has_served,omitempty"`
	// EmptiedOnPurpose is set if the last instance to leave was not meant to be replaced.
	EmptiedOnPurpose bool `json:"emptied_on_purpose,omitempty"`

	Outage       outage                `json:"outage,omitzero"`
	Window       window                `json:"window,omitzero"`
	LastShutdown map[Outcome]time.Time `json:"last_shutdown,omitempty"`
	BudgetUses   []budgetUse           `json:"budget_uses,omitempty"`
	VanishedAt   time.Time             `json:"vanished_at,omitzero"`
	RetiredAt    time.Time             `json:"retired_at,omitzero"`
}

type instanceMemory struct {
	Target string `json:"target"`
	UID    string `json:"uid,omitempty"`
	Job    string `json:"job"`
	IsPod  bool   `json:"is_pod,omitempty"`
	Static bool   `json:"static,omitempty"`
	Span
	Presence presence  `json:"presence"`
	LeftAt   time.Time `json:"left_at,omitzero"`

	// New is set until the first readiness after joining or after an announced stop.
	New bool `json:"new,omitempty"`
	// WasReady is set if the current process has been ready.
	WasReady     bool      `json:"was_ready,omitempty"`
	Start        start     `json:"start,omitzero"`
	StoppedAt    time.Time `json:"stopped_at,omitzero"`
	UnreadySince time.Time `json:"unready_since,omitzero"`
	// Deployed is the start of the last deploy window in which it stopped.
	Deployed time.Time `json:"deployed,omitzero"`
	Endings  []*ending `json:"endings,omitempty"`
}

type memory struct {
	WorkloadID
	workloadMemory
	Instances []instanceMemory `json:"instances,omitempty"`
}

// Changes returns what to store for each workload that changed since the last call: nil for one that has gone.
func (f *Fleet) Changes() (map[WorkloadID][]byte, error) {
	changes := make(map[WorkloadID][]byte, len(f.changed))
	for id := range f.changed {
		changes[id] = nil
		w := f.workloads[id]
		if w == nil {
			continue
		}
		m := memory{WorkloadID: id, workloadMemory: w.workloadMemory}
		for _, i := range w.instances {
			m.Instances = append(m.Instances, i.instanceMemory)
		}
		var err error
		if changes[id], err = json.Marshal(m); err != nil {
			return nil, fmt.Errorf("workload %s/%s: %w", id.Namespace, id.Workload, err)
		}
	}
	clear(f.changed)
	return changes, nil
}

// Restore takes back one workload from Changes. It stays hidden until its job lists it again or is Synced.
func (f *Fleet) Restore(now time.Time, stored []byte) error {
	m := memory{workloadMemory: workloadMemory{LastShutdown: map[Outcome]time.Time{}}}
	if err := json.Unmarshal(stored, &m); err != nil {
		return err
	}
	w := newWorkload(f, m.WorkloadID)
	w.workloadMemory, w.dormant = m.workloadMemory, true
	for _, remembered := range m.Instances {
		i := &instance{instanceMemory: remembered, workload: w, firstSeen: now, listing: Listed{Policy: w.Policy}}
		if i.Presence == listed {
			i.Presence = restored
		}
		w.instances = append(w.instances, i)
		w.byTarget[i.Target] = i
	}
	f.workloads[w.id] = w
	return nil
}
