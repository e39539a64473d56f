package exporter

import "log/slog"

// relayBacklog is how many journal entries may wait for a slow log. The journal itself loses none.
const relayBacklog = 10000

// relay logs journal entries on a goroutine of its own, so that a blocked log never holds up probing.
type relay struct {
	entries chan JournalEntry
	done    chan struct{}
}

func startRelay(log *slog.Logger, onEntry func(JournalEntry)) relay {
	r := relay{make(chan JournalEntry, relayBacklog), make(chan struct{})}
	go func() {
		defer close(r.done)
		for e := range r.entries {
			attrs := []any{"namespace", e.Namespace, "workload", e.Workload}
			for _, attr := range [][2]string{{"target", e.Target}, {"state", string(e.State)}, {"reason", string(e.Reason)}, {"outcome", string(e.Outcome)}} {
				if attr[1] != "" {
					attrs = append(attrs, attr[0], attr[1])
				}
			}
			log.Info(string(e.Kind), append(attrs, "evidence", e.Evidence)...)
			if onEntry != nil {
				onEntry(e)
			}
		}
	}()
	return r
}

func (r relay) add(e JournalEntry) {
	select {
	case r.entries <- e:
	default:
	}
}

func (r relay) stop() {
	close(r.entries)
	<-r.done
}
