package verify

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/prometheus/common/model"
	"golang.org/x/term"

	"github.com/availexporter/availexporter/internal/core/deploys"
	"github.com/availexporter/availexporter/internal/source/events"
)

// Command is a deploy that verify makes itself.
type Command struct {
	// Run does the work, and returns its exit code.
	Run func() int
	// Send delivers an event to the exporters. It is nil without a token.
	Send func(context.Context, events.Event) error
	// Instances is as in deploy_started. The window lasts for TTL after our last sign of life.
	Instances int
	TTL       time.Duration
}

// RunCommand runs a command as a deploy, whether or not any exporter answers, and judges that deploy.
func RunCommand(ctx context.Context, ask Ask, options Options, c Command) Report {
	g := &gate{Options: options, began: time.Now(), ownCommand: true, sender: "verify-" + rand.Text()}
	answers, err := ask(ctx)
	for _, a := range answers {
		for _, d := range a.Deploys {
			g.earlier = append(g.earlier, d.ID)
		}
	}
	if ctx.Err() != nil {
		return g.report("verify was interrupted before it ran the command")
	}
	g.unseenAtFirst = !slices.ContainsFunc(answers, sees)
	g.open(ctx, c, answers, err)
	if g.notOpened != "" {
		g.Progress(0, "running the command without opening a deploy: "+g.notOpened)
	}

	if g.startedBy != "" {
		AwaitSample(ctx, ask, min(deploys.FirstSample, g.Watch/10), g.Watch/2, func(why string) { g.Progress(time.Since(g.began), why) })
		if ctx.Err() != nil {
			g.close(ctx, c)
			return g.report("verify was interrupted before it ran the command")
		}
	}

	// From here on a signal is the command's to act on, and the deploy must still be closed.
	unsignalled := context.WithoutCancel(ctx)
	g.exitCode = g.runInWindow(unsignalled, ask, c)
	g.waitingSince = time.Now()
	if g.startedBy != "" {
		g.close(ctx, c)
	}
	if g.exitCode != 0 || ctx.Err() != nil {
		if g.lookOnceMore(unsignalled, ask); g.exitCode != 0 {
			return g.report("")
		}
	}
	return g.wait(ctx, ask)
}

// lookOnceMore waits a moment for the end of a deploy that we have closed, as an exporter's answer may be a second old.
func (g *gate) lookOnceMore(ctx context.Context, ask Ask) {
	for tries := 3; ; tries-- {
		answers, _ := ask(ctx)
		g.take(answers, time.Since(g.began))
		if tries == 1 || g.startedBy == "" || g.notClosed != "" || g.best.Deploy != nil && !g.best.End.IsZero() {
			return
		}
		time.Sleep(pollEvery)
	}
}

func (g *gate) event(kind events.Type) events.Event {
	return events.Event{Type: kind, Namespace: g.Namespace, Workload: g.Workload, Version: g.Version, StartedBy: g.startedBy}
}

func (g *gate) start(c Command) events.Event {
	e := g.event(events.DeployStarted)
	if e.TTL = model.Duration(c.TTL); c.Instances > 0 {
		e.Instances = &c.Instances
	}
	return e
}

// open opens the deploy, unless its platform will. If that is late, the exporter must learn how much it has missed.
func (g *gate) open(ctx context.Context, c Command, answers []deploys.Answer, err error) {
	watching := slices.IndexFunc(answers, func(a deploys.Answer) bool { return a.Watched })
	switch {
	case watching < 0:
		g.notOpened = g.whyLost(answers, err)
	case answers[watching].Rollouts:
		g.notOpened = ""
	case c.Send == nil:
		g.notOpened = "outside Kubernetes and Docker, verify needs --token-file to open a deploy, unless the command sends deploy_started itself"
	default:
		late, e := g.notOpened != "", g.start(c)
		if g.notOpened, e.StartedBy = "", g.sender; late {
			e.Time, e.TTL = answers[watching].Time.Add(-time.Since(g.began)), e.TTL+model.Duration(time.Since(g.began).Round(time.Second))
		}
		if err := c.Send(ctx, e); err != nil {
			g.notOpened = fmt.Sprint("the deploy could not be opened: ", err)
		} else {
			g.startedBy = g.sender
		}
	}
}

// runInWindow keeps a window open for as long as the command runs, so that an exporter which comes back does not page for its restarts.
func (g *gate) runInWindow(ctx context.Context, ask Ask, c Command) int {
	ended := make(chan int)
	go func() { ended <- c.Run() }()
	for {
		pause, retry := c.TTL/4, g.notOpened != "" && c.Send != nil
		if retry {
			pause = pollEvery
		}
		select {
		case code := <-ended:
			return code
		case <-time.After(pause):
		}
		if retry {
			answers, err := ask(ctx)
			g.open(ctx, c, answers, err)
		} else if g.startedBy != "" {
			_ = c.Send(ctx, g.start(c)) // The next try may do, and the result will show if none did.
		}
	}
}

// close keeps trying, as the exporter may be restarting.
func (g *gate) close(ctx context.Context, c Command) {
	e := g.event(events.DeployFinished)
	e.ExitCode = &g.exitCode
	for {
		err := c.Send(context.WithoutCancel(ctx), e)
		if err == nil {
			return
		}
		if time.Since(g.waitingSince) >= g.Timeout || ctx.Err() != nil {
			g.notClosed = fmt.Sprint("the deploy could not be closed: ", err)
			return
		}
		time.Sleep(pollEvery)
	}
}

// Execute runs a program with our input, output and signals, and returns its exit code as a shell would.
func Execute(args []string) int {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP}, signal.Ignored)...)
	defer close(signals)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		fmt.Fprintln(os.Stderr, "availexporter:", err)
		return 127
	}
	go func() {
		for s := range signals {
			// A terminal sends its keys' signals to the command too, and a second one often means "give up at once".
			if typed := (s == os.Interrupt || s == syscall.SIGQUIT) && term.IsTerminal(int(os.Stdin.Fd())); !typed {
				_ = cmd.Process.Signal(s)
			}
		}
	}()
	if failure, failed := errors.AsType[*exec.ExitError](cmd.Wait()); failed {
		if status, ok := failure.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return 128 + int(status.Signal())
		}
		return min(failure.ExitCode(), 255)
	}
	return 0
}
