package kube

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/semaphore"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/availexporter/availexporter/internal/lifecycle"
	"github.com/availexporter/availexporter/internal/target"
)

const (
	maxFollowedLogs = 200
	maxLogBytes     = 64 << 20
	maxLogLine      = 16 << 10
	maxLogTries     = 4
	// logLag is how long the last lines may take once the pod has gone.
	logLag = 10 * time.Second
)

// A logFollower reads the logs of draining pods. Lines are parsed and dropped; none is kept or shown.
type logFollower struct {
	Options
	ctx   context.Context
	core  rest.Interface
	sink  target.Sink
	slots *semaphore.Weighted
	// failing is set from one warning until a log has been read again.
	failing atomic.Bool
}

func newLogFollower(ctx context.Context, core rest.Interface, sink target.Sink, options Options) *logFollower {
	return &logFollower{Options: options, ctx: ctx, core: core, sink: sink, slots: semaphore.NewWeighted(maxFollowedLogs)}
}

func (l *logFollower) follow(id lifecycle.InstanceID, p *pod, container string, since time.Time) (unfollow func()) {
	ctx, cancel := context.WithCancel(l.ctx)
	request := l.core.Get().Namespace(p.Namespace).Resource("pods").Name(p.Name).SubResource("log").
		SetHeader("Accept", "*/*").
		Param("container", container).Param("follow", "true").Param("timestamps", "true").
		Param("sinceTime", since.Add(-clockSlack).UTC().Format(time.RFC3339)).Param("limitBytes", strconv.Itoa(maxLogBytes))
	go func() {
		defer cancel()
		if l.slots.Acquire(ctx, 1) != nil {
			return
		}
		defer l.slots.Release(1)
		var last time.Time
		_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, l.read(ctx, request, id, &last) }, backoff.WithMaxTries(maxLogTries))
		l.conclude(ctx, p, err)
	}()
	return func() { time.AfterFunc(logLag, cancel) }
}

// read skips what an earlier try has read, which is all up to the time in last.
func (l *logFollower) read(ctx context.Context, request *rest.Request, id lifecycle.InstanceID, last *time.Time) error {
	stream, err := request.Stream(ctx)
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		return backoff.Permanent(err)
	} else if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()

	readUntil := *last
	lines := bufio.NewReaderSize(stream, maxLogLine)
	for continued := false; ; {
		line, cut, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		// The node's own stamp has a zone and shares a clock with the exit's time.
		stamp, text, _ := strings.Cut(string(line), " ")
		if at, err := time.Parse(time.RFC3339Nano, stamp); err == nil && !continued && at.After(readUntil) {
			*last = at
			for _, evidence := range l.ParseLog(text) {
				evidence.About, evidence.Time, evidence.Source = id, at, lifecycle.FromLog
				l.sink.Report(evidence)
			}
		}
		continued = cut
	}
}

func (l *logFollower) conclude(ctx context.Context, p *pod, err error) {
	switch {
	case err == nil:
		l.failing.Store(false)
	case ctx.Err() != nil, apierrors.IsNotFound(err): // The pod went first.
	default:
		l.OnFailure("pods/log")
		attributes := []any{"namespace", p.Namespace, "pod", p.Name, "err", err}
		if apierrors.IsForbidden(err) {
			attributes = append(attributes, "fix", "grant get on pods/log, or turn off follow_logs")
		}
		if !l.failing.Swap(true) {
			l.Logger.Warn("Cannot read a draining pod's log, so its shutdown is exited rather than clean or aborted", attributes...)
		}
	}
}
