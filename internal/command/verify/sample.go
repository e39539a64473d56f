package verify

import (
	"context"
	"slices"
	"time"

	"github.com/availexporter/availexporter/internal/core/deploys"
)

// AwaitSample lets the exporter count some of the old version's requests, which it does only in a deploy. A script may stop that at once.
// After the shortest time, it tells why it goes on for as long as more would help.
func AwaitSample(ctx context.Context, ask Ask, shortest, longest time.Duration, tell func(why string)) {
	ctx, done := context.WithTimeout(ctx, min(longest, deploys.LongestSample))
	defer done()
	wantsMore := func() bool {
		answers, _ := ask(ctx)
		return slices.ContainsFunc(answers, func(a deploys.Answer) bool { return len(a.Deploys) > 0 && a.Deploys[0].Sampling })
	}
	if sleep(ctx, shortest) && wantsMore() {
		tell("counting more of the old version's requests before it is stopped, to tell what is usual")
		for more := true; more; {
			more = sleep(ctx, pollEvery) && wantsMore()
		}
	}
}
