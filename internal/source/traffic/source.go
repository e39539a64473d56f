// Package traffic reads the balancers' counts of requests from a Prometheus.
// Its queries are the same for any fleet, and hold no name of a workload.
package traffic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/config"

	"github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/logging"
)

const (
	// Interval is the time between two readings, and step the time of one count.
	Interval = 10 * time.Second
	step     = 5 * time.Second
	// The first reading goes back by history. All but its recent part is read in pages, with a count a minute.
	history, recent, page = time.Hour, 2 * time.Minute, 15 * time.Minute
	queryTimeout          = 20 * time.Second
	// usualScrape stands in for the time since the last scrape, where a backend's first sample has none before it.
	usualScrape = 15 * time.Second
)

// Settings say where to read.
type Settings struct {
	URL  string
	HTTP config.HTTPClientConfig
	// Balancers are the user's own, and must be valid. They come before those that we know.
	Balancers []Balancer
}

// Observer takes the evidence, and knows the workloads.
type Observer interface {
	Report(evidence.Evidence)
	// Backends returns each workload with the name of its backend, which is empty where that is the workload's own.
	Backends() map[evidence.WorkloadID]string
}

// Source is not safe for concurrent use.
type Source struct {
	prometheus v1.API
	log        *slog.Logger
	readers    []*reader
	// failure is the latest that was logged.
	failure string
}

// reader follows one balancer.
type reader struct {
	Balancer
	// next is where the next reading begins; zero before the first.
	next time.Time
	// scrapedAt holds the backends that were seen within the lookback.
	scrapedAt map[backend]time.Time
}

// New makes no request.
func New(settings Settings, log *slog.Logger) (*Source, error) {
	web, err := config.NewClientFromConfig(settings.HTTP, "traffic")
	if err != nil {
		return nil, fmt.Errorf("traffic.prometheus: %w", err)
	}
	client, err := api.NewClient(api.Config{Address: settings.URL, Client: web})
	if err != nil {
		return nil, errors.New("traffic.prometheus.url is no URL")
	}
	s := &Source{prometheus: v1.NewAPI(client), log: log}
	for _, b := range slices.Concat(settings.Balancers, known) {
		s.readers = append(s.readers, &reader{Balancer: b, scrapedAt: map[backend]time.Time{}})
	}
	return s, nil
}

// SkipHistory has the first reading go back only a few minutes.
func (s *Source) SkipHistory(now time.Time) {
	for _, r := range s.readers {
		r.next = now.Add(-recent).Truncate(step)
	}
}

// Run reads until ctx ends.
func (s *Source) Run(ctx context.Context, observer Observer) {
	for {
		s.Read(ctx, time.Now(), observer)
		// A reading ends with the last whole step, so it starts just after one.
		select {
		case <-time.After(time.Until(time.Now().Truncate(Interval).Add(Interval + time.Second/4))):
		case <-ctx.Done():
			return
		}
	}
}

// Read reports for each workload what was counted since the last reading, or why nothing was.
// A workload belongs to the first balancer that knows it.
func (s *Source) Read(ctx context.Context, now time.Time, observer Observer) {
	unserved := observer.Backends()
	names, ambiguous := newDirectory(unserved), map[evidence.WorkloadID]string{}
	var failure, unreachable error
	anyBackend := false
	for _, r := range s.readers {
		owners := func(k backend) []evidence.WorkloadID {
			found, unclear := names.find(&r.Balancer, k)
			found = slices.DeleteFunc(slices.Clone(found), func(id evidence.WorkloadID) bool { _, open := unserved[id]; return !open })
			if !unclear {
				return found
			}
			for _, id := range found {
				ambiguous[id] = k.name
			}
			return nil
		}
		err := unreachable
		if err == nil {
			err = r.catchUp(ctx, s.prometheus, now, owners, observer)
		}
		if ctx.Err() != nil {
			return
		}
		if _, refused := errors.AsType[*v1.Error](err); !refused {
			unreachable = err
		}
		failure, anyBackend = cmp.Or(failure, err), anyBackend || len(r.scrapedAt) > 0
		for k := range r.scrapedAt {
			for _, id := range owners(k) {
				if delete(unserved, id); err != nil {
					observer.Report(about(id, now, failed(err)))
				}
			}
		}
	}
	s.logChange(failure)
	for id, name := range unserved {
		observer.Report(about(id, now, whyUnread(cmp.Or(name, id.Workload), ambiguous[id], anyBackend, failure)))
	}
}

func about(id evidence.WorkloadID, at time.Time, fact evidence.Fact) evidence.Evidence {
	return evidence.Evidence{About: evidence.InstanceID{WorkloadID: id}, Time: at, Source: evidence.FromBalancer, Fact: fact}
}

// catchUp reads from where the last reading was complete.
func (r *reader) catchUp(ctx context.Context, prometheus v1.API, now time.Time, owners func(backend) []evidence.WorkloadID, observer Observer) error {
	end := now.Truncate(step)
	if oldest := end.Add(-history); r.next.Before(oldest) || r.next.After(end) {
		r.next = oldest
	}
	if r.next.Before(end.Add(-2 * recent)) {
		r.next = r.next.Truncate(time.Minute)
	}
	for r.next.Before(end) {
		asked := v1.Range{Start: r.next, End: end, Step: step}
		if r.next.Before(end.Add(-2 * recent)) {
			asked.End, asked.Step = earliest(r.next.Add(page), end.Add(-recent).Truncate(time.Minute)), time.Minute
		}
		points, err := r.read(ctx, prometheus, asked)
		if err != nil {
			if asked.Step != step && tooCostly(err) { // Then the present must do without its history.
				r.next = end.Add(-recent)
			}
			return err
		}
		complete := r.report(points, asked, owners, observer)
		if r.next = asked.End; asked.Step == step {
			// A scrape can reach Prometheus well after its time, so what follows the last one is read again.
			r.next = latest(complete.Truncate(step), latest(asked.Start, end.Add(-recent)))
			break
		}
	}
	return nil
}

func tooCostly(err error) bool {
	refusal, refused := errors.AsType[*v1.Error](err)
	return errors.Is(err, context.DeadlineExceeded) || refused && (refusal.Type == v1.ErrExec || refusal.Type == v1.ErrTimeout)
}

// report hands over the counts of each workload, and returns the time up to which all backends are complete.
func (r *reader) report(points map[backend][]point, asked v1.Range, owners func(backend) []evidence.WorkloadID, observer Observer) (complete time.Time) {
	counts := map[evidence.WorkloadID][]evidence.RequestsCounted{}
	timeOf := func(n int) time.Time { return asked.Start.Add(time.Duration(n) * asked.Step) }
	for k, series := range points {
		scrapedAt := r.scrapedAt[k]
		for n, p := range series {
			from := scrapedAt
			if scrapedAt = cmp.Or(p.scrapedAt, scrapedAt); !p.counted {
				continue
			}
			if began := timeOf(n - 1); from.IsZero() || from.After(began) || began.Sub(from) > lookback {
				from = began.Add(-usualScrape)
			}
			for _, id := range owners(k) {
				if counts[id] == nil {
					counts[id] = make([]evidence.RequestsCounted, len(series))
				}
				c := &counts[id][n]
				p.Total = max(p.Total, p.Failed+p.ClientErrors)
				c.Requests, c.From, c.Through = c.Plus(p.Requests), earliest(c.From, from), earliest(c.Through, cmp.Or(p.scrapedAt, from))
			}
		}
		r.scrapedAt[k], complete = scrapedAt, earliest(complete, series[len(series)-1].scrapedAt)
	}
	for k, at := range r.scrapedAt {
		if asked.End.Sub(at) > lookback {
			delete(r.scrapedAt, k)
		}
	}
	for id, series := range counts {
		for n, c := range series {
			if c.Counter, c.Step, c.Gap = r.Name, asked.Step, r.gap; !c.From.IsZero() {
				observer.Report(about(id, timeOf(n), c))
			}
		}
	}
	return cmp.Or(complete, asked.End.Add(-recent))
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func (s *Source) logChange(failure error) {
	text := ""
	if failure != nil {
		text = failed(failure).Why.Text
	}
	switch {
	case text == s.failure:
	case failure != nil:
		s.log.Warn("Cannot read the balancers' requests", "err", text)
	default:
		s.log.Info("The balancers' requests can be read again")
	}
	s.failure = text
}

func failed(err error) evidence.RequestsUnread {
	if wrapped, is := errors.AsType[*url.Error](err); is {
		err = wrapped.Err // The wrapper repeats the URL, whose query may be secret.
	}
	text := fmt.Sprintf("Prometheus cannot be queried: %.200s.", strings.ToValidUTF8(logging.Redact(err.Error()), "?"))
	if errors.Is(err, context.DeadlineExceeded) {
		text = fmt.Sprintf("Prometheus did not answer within %.0f s.", queryTimeout.Seconds())
	}
	return evidence.RequestsUnread{Why: evidence.Note{Code: "prometheus_failing", Text: text, Fix: "Check traffic.prometheus, and that server."}}
}

func whyUnread(name, ambiguous string, anyBackend bool, failure error) evidence.RequestsUnread {
	const rename = "Name its backend with the label __backend__ or the annotation availexporter.io/backend."
	switch {
	case failure != nil:
		return failed(failure)
	case !anyBackend:
		return evidence.RequestsUnread{Why: evidence.Note{
			Code: "no_balancer", Text: "Prometheus has no recent series of a balancer that we know.",
			Fix: "Have it scrape your balancer, or describe that under traffic.balancers.",
		}}
	case ambiguous != "":
		return evidence.RequestsUnread{NoBackend: true, Why: evidence.Note{
			Code: "no_backend", Text: fmt.Sprintf("The backend %.100q fits workloads in several namespaces.", ambiguous), Fix: rename,
		}}
	}
	return evidence.RequestsUnread{NoBackend: true, Why: evidence.Note{
		Code: "no_backend", Text: fmt.Sprintf("Prometheus has no recent series of a backend named %.100q: its balancer is not being scraped, or has another name for it.", name),
		Fix: "Check that the balancer's target is up in Prometheus. " + rename,
	}}
}
