package lifecycle

import (
	"maps"
	"time"
)

// Resync says that a new source is about to list a job's targets, so what the old one said must be said again.
func (f *Fleet) Resync(job string) {
	maps.DeleteFunc(f.lostWatches, func(lost watch, _ bool) bool { return lost.job == job })
	delete(f.halfSynced, job)
	for _, w := range f.workloads {
		if w.Job == job {
			w.ownerInDoubt, w.labelsFrom = true, time.Time{}
		}
	}
}

// Synced says that a job has listed all that exists. What it has not listed since Restore is then known to have left.
// If the job now looks for other targets than before, its empty workloads were removed rather than lost.
func (f *Fleet) Synced(now time.Time, job string, redefined bool) {
	delete(f.halfSynced, job)
	for _, w := range f.workloads {
		switch {
		case w.Job != job:
		case f.lost(job, w.id.Namespace):
			f.halfSynced[job] = redefined
		default:
			w.synced(now, redefined)
		}
	}
}

// KeepJobs forgets at once whatever belongs to any other job.
func (f *Fleet) KeepJobs(keep func(job string) bool) {
	maps.DeleteFunc(f.lostWatches, func(lost watch, _ bool) bool { return !keep(lost.job) })
	for _, w := range f.workloads {
		w.discard(func(i *instance) bool { return !keep(i.Job) })
		switch {
		case keep(w.Job):
		case len(w.instances) == 0:
			f.remove(w)
		default:
			w.Job, w.Policy, w.owner = w.instances[0].Job, w.instances[0].listing.Policy, nil
		}
	}
}
