package core_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/availexporter/availexporter/internal/core"
	"github.com/availexporter/availexporter/internal/core/diagnosis"
	. "github.com/availexporter/availexporter/internal/core/evidence"
	"github.com/availexporter/availexporter/internal/core/record"
)

// The alerts that follow from a diagnosis are tested in the replay. These tests hold the figures themselves.

func TestEachSecondIsBookedOnce(t *testing.T) {
	w := newWorld(t, 1)
	w.stay(4*second, no)
	w.stay(6*second, yes)
	w.stay(30*second, no)
	w.stay(20*second, locked)
	w.stay(10*second, yes)
	w.tell("a", StopAnnounced{})
	w.stay(40*second, closed)
	assert.Equal(t, [4]time.Duration{21 * second, 75 * second, 34 * second, 40 * second}, w.status().Time, "%v", record.Statuses)
}

func TestAStopThatIsAnnouncedLateWasNoOutage(t *testing.T) {
	w := newWorld(t, 1)
	for range 2 {
		w.stay(4*second, no)
		w.ago(4*second, FromEvent, "a", StopAnnounced{})
		w.stay(6*second, closed)
		w.stay(5*second, yes)
	}
	assert.Equal(t, []time.Duration{0, 20 * second}, []time.Duration{w.timeIn(record.Outage), w.timeIn(record.Excused)})
	assert.Zero(t, w.measure("outage_recurring_seconds"))
}

func TestTimeInWhichWeStalledIsUnknown(t *testing.T) {
	w := newWorld(t, 1)
	before := w.timeIn(record.Unknown)
	w.now = w.now.Add(minute)
	w.wait(second)
	assert.Equal(t, 61*second, w.timeIn(record.Unknown)-before)
}

func TestOutagesAddUpUntilThreeQuietMinutes(t *testing.T) {
	w := newWorld(t, 2)
	w.stay(50*second, no)
	w.stay(minute, yes)
	assert.Zero(t, w.measure("outage_recurring_seconds"), "one spell does not recur")
	w.stay(40*second, no)
	w.stay(10*second, yes)
	w.restart(20 * second)
	w.stay(35*second, no)
	w.stay(180*second, yes)
	assert.Equal(t, 125.0, w.measure("outage_recurring_seconds"))
	w.wait(second)
	assert.Zero(t, w.measure("outage_recurring_seconds"))
}

func TestSustainedCapacityServesEveryThreshold(t *testing.T) {
	const sustained = "capacity_sustained_ratio"
	w := newWorld(t, 10)
	w.stay(3*minute, yes, no)
	w.stay(2*minute, yes, yes, yes, no)
	assert.Equal(t, 1.0, w.measure(sustained))
	w.wait(second)
	assert.Equal(t, 0.3, w.measure(sustained))
	w.stay(minute, yes)
	assert.Equal(t, 1.0, w.measure(sustained), "a single spell ends at once")
	w.stay(2*minute, yes, no)
	w.stay(180*second, yes)
	assert.Equal(t, 0.1, w.measure(sustained))
	w.wait(second)
	assert.Equal(t, 1.0, w.measure(sustained))
}

func TestAScaleUpExplainsWhatItLacksUntilItStalls(t *testing.T) {
	w := newWorld(t, 2)
	w.tell("", Owned{Desired: 10})
	w.wait(record.ScaleUpPatience - 2*second)
	assert.Equal(t, 1.0, w.measure("capacity_ratio"))
	w.stay(second, yes, no)
	assert.Equal(t, 0.5, w.measure("capacity_ratio"), "but not what is lost meanwhile")
	w.stay(second, yes)
	assert.Equal(t, 0.2, w.measure("capacity_ratio"))
}

func TestAFaultThatEndedIsZeroAndOneThatWeCannotSeeIsAbsent(t *testing.T) {
	const timer = "target_refusing_seconds"
	w := newWorld(t, 2)
	w.stay(61*second, no, yes)
	assert.Equal(t, 60.0, w.measure(timer))
	w.stay(10*second, locked, yes)
	assert.Equal(t, -1.0, w.measure(timer))
	w.stay(4*minute, yes)
	assert.Zero(t, w.measure(timer))
	w.wait(minute)
	assert.Equal(t, -1.0, w.measure(timer))
}

func TestATimerKeepsItsNameUntilThatIsLongUntrue(t *testing.T) {
	w := newWorld(t, 2)
	w.stay(6*minute, no, yes)
	w.stay(14*minute+second, closed, yes)
	assert.Equal(t, 1200.0, w.measure("target_refusing_seconds"))
	w.wait(minute + second)
	assert.LessOrEqual(t, w.measure("target_refusing_seconds"), 0.0)
	assert.Equal(t, 1261.0, w.measure("target_unreachable_seconds"))
}

func TestCountsOutliveTheInstancesAndTheExporter(t *testing.T) {
	w := newWorld(t, 7, func(l *Listed) { l.Vouches = VouchesForAll })
	for _, name := range []string{"a", "b", "c"} {
		w.from(FromPlatform, name, Restarted{Reason: ReasonOOM}, Unlisted{})
		delete(w.answers, name)
		w.wait(minute)
	}
	w.restart(minute)
	w.wait(second)
	assert.Equal(t, 3.0, w.measure("spread_restarts"))
	assert.Equal(t, diagnosis.Warning, w.status().Condition)
	assert.Equal(t, "restarts are spread over its instances; most often one restarts because it ran out of memory", w.problem("unstable").Cause)

	w.wait(record.Memory + minute)
	assert.Equal(t, diagnosis.Healthy, w.status().Condition)
	w.save()
	assert.NotContains(t, fmt.Sprintf("%s", w.stored[core.RecordsBucket]), "oom", "nothing of it stays in storage")

	w.job = "other"
	clear(w.answers)
	w.sync()
	w.wait(record.LongestGap + 2*second)
	w.save()
	assert.Equal(t, []string{core.ClockName}, slices.Collect(maps.Keys(w.stored[core.RecordsBucket])))
}

func TestAFailingIndicatorCountsOnlyOnAReadyInstance(t *testing.T) {
	w := newWorld(t, 2)
	w.tell("a", StopAnnounced{})
	w.stay(minute, withDown(no, "db"), yes)
	assert.Equal(t, diagnosis.Changing, w.status().Condition)
	w.stay(minute, withDown(yes, "db"), yes)
	assert.Equal(t, diagnosis.Warning, w.status().Condition)
	assert.Equal(t, "db is down on a", w.problem("indicator_failing").Line)
}

func TestAnIndicatorThatWasReadJustBeforeReadinessIsNotFailingWhileReady(t *testing.T) {
	w := newWorld(t, 2)
	w.stay(second, withDown(yes, "db"), yes)
	w.stay(20*second, withDown(no, "db"), yes)
	assert.NotEmpty(t, w.status().Problems)
	assert.Empty(t, w.problem("indicator_failing").Line)
}

func TestWhatIsExpectedOfAnInstance(t *testing.T) {
	crash := func(w *world) { w.tell("a", exited(1)); w.stay(10*second, closed, yes); w.stay(second, no, yes) }
	stop := func(facts ...Fact) func(*world) {
		return func(w *world) {
			w.tell("a", StopAnnounced{Budget: 30 * second}, AppBudgetSet{Budget: 10 * second})
			w.tell("a", facts...)
			w.stay(5*second, closed, yes)
		}
	}
	join := func(w *world) {
		w.leave("a")
		listing := w.listing
		listing.Joined, w.answers["0"] = true, no
		w.from(FromDiscovery, "0", listing)
		w.wait(10 * second)
	}
	for name, c := range map[string]struct {
		script func(*world)
		want   diagnosis.Expectation
	}{
		"ready":                           {func(*world) {}, ""},
		"unknown":                         {func(w *world) { w.stay(second, locked) }, ""},
		"down":                            {func(w *world) { w.stay(second, no) }, diagnosis.Unexpected},
		"a first start":                   {join, diagnosis.Expected},
		"a first start that crashes":      {func(w *world) { join(w); w.stay(3*second, closed); w.stay(10*second, no) }, diagnosis.Unexpected},
		"a start after a crash":           {crash, diagnosis.Unexpected},
		"the same, before it is counted":  {func(w *world) { w.stay(3*second, closed); w.stay(second, no) }, ""},
		"a deploy after an earlier crash": {func(w *world) { crash(w); w.stay(minute, yes); stop(exited(0))(w); w.stay(second, no) }, diagnosis.Expected},
		"a drain":                         {stop(), diagnosis.Expected},
		"a drain past its budget":         {func(w *world) { stop()(w); w.wait(6 * second) }, diagnosis.Unexpected},
		"the node's eviction":             {stop(StopAnnounced{Unplanned: true}), diagnosis.Unexpected},
		"a clean stop":                    {stop(Exited{Outcome: OutcomeClean}), diagnosis.Expected},
		"killed":                          {stop(Exited{Outcome: OutcomeKilled}), diagnosis.Unexpected},
		"failed":                          {stop(exited(1)), diagnosis.Unexpected},
		"killed in maintenance":           {stop(MaintenanceStarted{}, Exited{Outcome: OutcomeKilled}), diagnosis.Expected},
	} {
		w := newWorld(t, 2)
		c.script(w)
		assert.Equal(t, c.want, new(w.status()).Verdicts()[0].Expectation, name)
	}
}

func TestAnOutageNamesTheAddressThatNeverAnswered(t *testing.T) {
	w := newWorld(t, 0)
	w.answers["a"] = closed
	w.sync()
	w.from(FromProbe, "a", Surveyed{Address: "http://orders:80"})
	assert.Empty(t, w.status().Instances[0].SilentAddress, "it has yet to be asked")
	w.wait(3 * second)
	assert.Equal(t, "a is unreachable, because its port is closed, and it has never answered at http://orders:80", w.problem("outage").Cause)

	w.tell("a", exited(1))
	assert.Empty(t, new(w.status()).Verdicts()[0].Advice, "a crash loop explains the silence")
}

func TestDropsThatAnotherProblemTellsOfAreRedundant(t *testing.T) {
	dip := func(w *world) { w.stay(10*second, no, yes); w.stay(10*second, yes) }
	crash := func(w *world) { w.tell("a", exited(1)); w.stay(10*second, closed, yes); w.stay(10*second, yes) }
	for name, c := range map[string]struct {
		script func(*world)
		want   bool
	}{
		"a dip":           {dip, false},
		"still down":      {func(w *world) { w.stay(10*second, no, yes) }, true},
		"flapping":        {func(w *world) { dip(w); dip(w); w.stay(10*second, no, yes) }, false},
		"failed liveness": {func(w *world) { w.stay(10*second, broken, yes); w.stay(second, yes) }, true},
		"a restart loop":  {func(w *world) { crash(w); crash(w); crash(w) }, true},
	} {
		w := newWorld(t, 2)
		c.script(w)
		require.NotZero(t, w.problem("drops").Times, name)
		assert.Equal(t, c.want, w.problem("drops").Redundant, name)
	}
}

func TestACauseChangesOnlyWhenTheCauseDoes(t *testing.T) {
	const size = 26
	w, random, series := newWorld(t, size), rand.New(rand.NewPCG(1, 1)), map[[3]string]bool{}
	for round := range 120 {
		for _, name := range w.names() {
			w.answers[name] = [][]Probed{withDown(yes), withDown(no, "db")}[random.IntN(2)]
		}
		if name := w.names()[round%size]; round%5 == 0 {
			w.ago(time.Duration(random.IntN(4))*second, FromEvent, name, Exited{Outcome: OutcomeKilled})
		}
		w.wait(15 * second)
		for _, p := range w.status().Problems {
			series[[3]string{p.Kind, p.Target, p.Cause}] = true
			assert.NotRegexp(t, `\d`, p.Cause)
		}
	}
	ofWorkload := 0
	for key := range series {
		if key[1] == "" && key[0] != "dependency_down" {
			ofWorkload++
		}
	}
	assert.LessOrEqual(t, ofWorkload, 6, "%v", series)
	assert.LessOrEqual(t, len(series)-ofWorkload, 2*size+5, "%v", series)
}
