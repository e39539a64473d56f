package deploys

import "fmt"

// Check says how much we saw of one thing that a result rests on. A deploy is clean only as far as its checks go.
type Check struct {
	Subject Subject `json:"subject"`
	// Observed is set if we saw all of it.
	Observed bool   `json:"observed"`
	Text     string `json:"text"`
}

// Subject names what a check is about.
type Subject string

// The subjects.
const (
	Stops    Subject = "stops"
	Requests Subject = "requests"
)

// Subjects lists those that a gate can require.
var Subjects = []Subject{Stops, Requests}

const notObserved = "not observed"

// Checks has one for each of Subjects, and one for each sign of a fault that may as well be harmless.
func (d *Deploy) Checks() []Check {
	checks := []Check{d.checkStops(), d.checkRequests()}
	if d.HealthNames != "" {
		checks = append(checks, Check{"version", false, "not confirmed, as the health document names " + d.HealthNames + ", which may be a constant"})
	}
	if d.CounterResetOn != "" {
		checks = append(checks, Check{"restarts", false, "not ruled out, as the count of requests began again on " + d.CounterResetOn + ", which also happens if its workers count apart"})
	}
	if r := d.Requests; r != nil && r.ErrorsOnTrust {
		checks = append(checks, Check{"errors", false, "taken to be usual, since about as many failed over the old version's life. Too few of its last requests were counted to rule out a past incident"})
	}
	if r := d.Requests; r != nil && r.ShiftedToSlowRoutes {
		checks = append(checks, Check{"speed", true, "the mean time has risen because more requests go to routes that were slow before"})
	} else if r != nil && isSlower(r.MeanSecondsBefore, r.MeanSecondsAfter) && !findings(d.Findings).has(Slower) {
		checks = append(checks, Check{"speed", false, "not judged: requests are much slower, but over a minute and 100 requests must show that this is no warm-up"})
	}
	return checks
}

func (c Check) String() string { return fmt.Sprintf("%s: %s", c.Subject, c.Text) }

func (d *Deploy) checkStops() Check {
	if d.StopsSeen == 0 {
		return Check{Stops, false, notObserved}
	}
	return Check{Stops, d.StopsSeen == d.Stopped, fmt.Sprintf("%d of %d seen", d.StopsSeen, d.Stopped)}
}
