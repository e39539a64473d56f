package monitor

import (
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/lifecycle"
	"github.com/availexporter/availexporter/internal/sim"
	"github.com/availexporter/availexporter/internal/store"
)

// The file was written in the first half minute of virtual time, by a fleet in which a:1 was killed (event e1),
// a deploy of v2 started, and b:1 began a drain with a budget of an hour. It must never be written again.
func TestFormat1StillOpensWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/format-1")))
		file, stored, err := store.Open(dir)
		require.NoError(t, err)
		require.NoError(t, file.Close())

		written := time.Now()
		time.Sleep(time.Minute)
		network := sim.NewNetwork()
		serve(network, "a:1")
		m := start(t, network, &disk{records: stored}, staticJob("shop", time.Second, "a:1", "b:1"))
		require.NoError(t, m.Accept(killed("e1")))
		time.Sleep(time.Minute)

		w := m.Snapshot().Workloads[0]
		require.Empty(t, w.Shutdowns)
		require.WithinDuration(t, written, w.LastShutdown[lifecycle.OutcomeKilled], 30*time.Second)
		require.True(t, w.Deploying)
		require.Equal(t, "v2", w.Version)
		require.Equal(t, time.Hour, w.Instances[1].Drain.Platform.Length)
		require.Subset(t, evidenceOf(m.Journal()), []string{"killed", "an event announced the stop; budget 60 min"})
	})
}

func evidenceOf(journal []lifecycle.Entry) (words []string) {
	for _, entry := range journal {
		words = append(words, entry.Evidence)
	}
	return words
}
