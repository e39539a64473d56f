// Package verify is the gate for a pipeline: it waits for a deploy, and reports what the exporters made of it.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/common/model"

	"github.com/availexporter/availexporter/internal/core/deploys"
	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

const (
	pollEvery = time.Second
	// Without Wait, a deploy may make no progress for its start budget and deployPatience, and one instance for its budget and shortPatience.
	// The latter is also how long after our own command its deploy may begin.
	deployPatience = 10 * time.Minute
	shortPatience  = time.Minute
)

// Options say which deploy to wait for, and for how long.
type Options struct {
	evidence.WorkloadID
	// Version and Since, each optional, tell the caller's deploy from others: it brings that version, and began after that time.
	Version string
	Since   time.Time
	// Target narrows the deploy to one instance.
	Target string
	// Wait is for the deploy to end and settle, Watch for what follows it, and Timeout for an exporter that watches the workload.
	// A Wait of zero follows from the start budget.
	Wait, Watch, Timeout time.Duration
	// FailOnOld are the findings of the old version that fail the gate.
	FailOnOld []deploys.FindingKind
	// Require lists what the exporter must have observed for a deploy to pass.
	Require []deploys.Subject
	// Progress is told of each change while we wait.
	Progress func(waited time.Duration, text string)
}

// gate is one run.
type gate struct {
	Options
	// waitingSince is when our own command ended, and progressAt when the deploy last moved on.
	began, waitingSince, progressAt time.Time
	startBudget                     time.Duration
	// ownCommand is set if we ran the deploy, and exitCode is then its command's. earlier holds the deploys from before it.
	ownCommand bool
	exitCode   int
	earlier    []string
	// startedBy is empty until we have opened the deploy, as this sender. The other two say why we could not open or close it.
	sender, startedBy, notOpened, notClosed string
	// unseenAtFirst is set if no exporter could see the workload as our command began, and unseen if none could at some time since.
	unseenAtFirst, unseen bool
	// rollouts is as in an answer.
	rollouts bool
	// reached is set once an exporter has said that it watches the workload.
	reached bool
	// failedBefore holds the deploys that had failed when we first looked. The caller may be about to roll one back.
	failedBefore []string
	// best is the most telling view so far, and latest the workload's newest deploy, ours or not.
	best   view
	latest *deploys.Deploy
}

// view is the caller's deploy as one exporter sees it.
type view struct {
	*deploys.Deploy
	advice   []evidence.Note
	exporter string
	now      time.Time
	// certain is as choose has it. decided is set once there is no more to wait for.
	certain, decided bool
}

// Run returns when it can tell how the deploy went, or has run out of time.
func Run(ctx context.Context, ask Ask, options Options) Report {
	g := &gate{Options: options, began: time.Now(), waitingSince: time.Now()}
	return g.wait(ctx, ask)
}

func (g *gate) wait(ctx context.Context, ask Ask) Report {
	g.progressAt = g.waitingSince
	for told := ""; ; {
		asked := time.Since(g.began)
		answers, err := ask(ctx)
		if ctx.Err() != nil {
			return g.report("verify was interrupted")
		}
		status, lost := g.take(answers, asked), g.whyLost(answers, err)
		if g.best.decided {
			return g.report("")
		}
		if reason := g.givesUp(lost); reason != "" {
			return g.report(reason)
		}
		if status = cmp.Or(lost, status); status != told {
			told = status
			g.Progress(time.Since(g.began), status)
		}
		sleep(ctx, pollEvery)
	}
}

// sleep is false if it was cut short.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
	return ctx.Err() == nil
}

func sees(a deploys.Answer) bool { return a.Watched && !a.Blind }

// whyLost is empty if an exporter that watches the workload has answered.
func (g *gate) whyLost(answers []deploys.Answer, err error) string {
	id := g.WorkloadID
	switch {
	case slices.ContainsFunc(answers, func(a deploys.Answer) bool { return a.Watched }):
		return ""
	case len(answers) == 0:
		return fmt.Sprint("no exporter answers: ", err)
	case g.Target != "":
		return fmt.Sprintf("no exporter that answers watches %s of %s/%s: check --target against the status page", g.Target, id.Namespace, id.Workload)
	case err != nil:
		return fmt.Sprintf("no exporter that answers watches %s/%s, and some do not answer: %v", id.Namespace, id.Workload, err)
	}
	return fmt.Sprintf("no exporter watches %s/%s: check --namespace and --workload against the status page, and name every shard; a task that has ended, such as a migration, is not watched", id.Namespace, id.Workload)
}

// take reads one round of answers, and says what we are waiting for.
func (g *gate) take(answers []deploys.Answer, waited time.Duration) (status string) {
	var views []view
	firstLook := !g.reached
	g.unseen = g.unseen || !slices.ContainsFunc(answers, sees)
	for _, a := range answers {
		g.reached, g.rollouts = g.reached || a.Watched, g.rollouts || a.Rollouts
		g.startBudget = max(g.startBudget, time.Duration(a.StartBudgetSeconds*float64(time.Second)))
		if len(a.Deploys) == 0 {
			continue
		}
		if g.latest = a.Deploys[0]; firstLook && g.latest.Result == deploys.Failed {
			g.failedBefore = append(g.failedBefore, g.latest.ID)
		}
		if d, certain := g.choose(a.Deploys, a.Time.Add(-waited)); d != nil {
			over := d.Result == deploys.Failed || d.Phase == deploys.Final || d.Phase == deploys.Watching && g.watched(d, a.Time, a.Time.Add(-waited))
			views = append(views, view{d, a.Advice, a.Exporter, a.Time, certain, over && (certain || waited >= min(justNow, cmp.Or(g.Wait, justNow)))})
		}
	}
	if len(views) == 0 {
		return "waiting for a deploy to begin"
	}
	before := g.best
	if g.best = mostTelling(views); before.Deploy == nil || before.Progress() != g.best.Progress() {
		g.progressAt = time.Now()
	}
	return g.best.status(g.Watch)
}

// watched reports whether the watch is over, and the balancer's count of it is in. The times are by the exporter's clock.
func (g *gate) watched(d *deploys.Deploy, now, began time.Time) bool {
	end := d.End.Add(g.Watch)
	// A script may have put its instance back under traffic only now.
	if g.Target != "" && g.Watch > 0 && began.After(d.End) {
		end = began.Add(g.Watch)
	}
	// A pass must rest on probes and counts from after the watch.
	counted := g.Watch == 0 || d.CountedTo.IsZero() || !d.CountedTo.Before(end) || slices.ContainsFunc(d.Findings, isNotSeen)
	return !now.Before(end) && (d.RollbackHelps() || d.Confirmed(end) && counted)
}

func isNotSeen(f deploys.Finding) bool { return f.Kind == deploys.NotSeen }

// mostTelling settles between replicas. Trouble that any saw counts, and one that saw everything outweighs one that was blind.
func mostTelling(views []view) view {
	// A replica that missed the deploy may offer the one before.
	if slices.ContainsFunc(views, func(v view) bool { return v.certain }) {
		views = slices.DeleteFunc(views, func(v view) bool { return !v.certain })
	}
	order := []deploys.Result{deploys.Failed, deploys.Troubled, deploys.Clean, deploys.Pending, deploys.Unknown}
	best := slices.MinFunc(views, func(a, b view) int { return slices.Index(order, a.Result) - slices.Index(order, b.Result) })
	best.decided = best.decided && (best.Result == deploys.Failed || !slices.ContainsFunc(views, func(v view) bool { return !v.decided }))
	return best
}

func (v view) status(watch time.Duration) string {
	text := "the deploy"
	if versions := v.Versions(); versions != "" {
		text += " of " + versions
	}
	if v.Target != "" {
		text += " on " + v.Target
	}
	switch {
	case !v.certain:
		text += " had ended or failed before verify began; waiting a little for a newer one"
	case v.Phase == deploys.UnderWay:
		text += " is under way: " + v.Progress()
	case v.Phase == deploys.Settling:
		text += " has ended, and its last stops and starts are settling: " + v.Progress()
	default:
		text += fmt.Sprintf(" has ended; watching its new instances until %s after that", model.Duration(watch))
	}
	for _, f := range v.Findings {
		text += "; " + string(f.Kind)
	}
	return text
}

// patience returns how long we wait for the deploy to settle, and since when. One that we choose begins again with each sign of progress.
func (g *gate) patience() (length time.Duration, since time.Time) {
	switch {
	case g.Wait > 0:
		return g.Wait, g.waitingSince
	case g.ownCommand && g.best.Deploy == nil:
		return shortPatience, g.waitingSince
	case g.Target != "":
		return g.startBudget + shortPatience, g.progressAt
	}
	return g.startBudget + deployPatience, g.progressAt
}

// givesUp returns the reason to wait no longer, if there is one.
func (g *gate) givesUp(lost string) string {
	patience, since := g.patience()
	found, waited, within := g.best.Deploy != nil, time.Since(since), fmt.Sprintf("within --wait=%s", model.Duration(patience))
	switch {
	case g.notClosed != "":
		return g.notClosed
	case !g.reached:
		if waited >= min(g.Timeout, patience) {
			return lost
		}
	case !found && g.notOpened != "" && !g.rollouts && lost == "":
		return "no deploy was opened: " + g.notOpened
	case waited < patience, found && g.best.Phase.Settled() && waited < patience+g.Watch,
		found && g.best.Phase.Settled() && !g.best.CountedTo.IsZero() && waited < patience+g.Watch+record.ScrapeWait:
	case lost != "":
		return lost
	case found && g.best.Phase.Settled():
		return "no probe confirmed the new instances after the watch, " + within
	case found && g.Target != "":
		return fmt.Sprintf("%s was not seen to restart and get ready %s", g.Target, within)
	case found && !g.best.End.IsZero():
		return "the deploy has ended, but one of its stops or starts did not " + within
	case found:
		return "the deploy did not end " + within
	default:
		return g.whyNoDeploy(within)
	}
	return ""
}

func (g *gate) whyNoDeploy(within string) string {
	reason := "no deploy began " + within
	if g.Version != "" {
		reason = fmt.Sprintf("no deploy of %s began %s", g.Version, within)
	}
	if g.unseen || g.unseenAtFirst {
		return reason + ", but for some of the time no exporter could see the workload"
	}
	if g.ownCommand {
		return reason + " after the command, which may have changed nothing"
	}
	if g.latest == nil && g.rollouts {
		return reason
	}
	if g.latest == nil {
		return reason + "; outside Kubernetes and Docker, a deploy begins with the event deploy_started"
	}
	return fmt.Sprintf("%s; the latest (%s) began at %s, and --deploy-version or --since can say that it is yours",
		reason, cmp.Or(g.latest.To, "with no version"), g.latest.Start.UTC().Format(time.RFC3339))
}
