package diagnosis

import "github.com/availexporter/availexporter/internal/core/deploys"

// LostRequests is a deploy that has failed more requests than the time before it explains.
var LostRequests = declare(Fault{Alert: "AvailDeployLostRequests", Threshold: 1, find: findLostRequests})

var (
	lostRequestsProblem = problemKind("deploy_lost_requests", "deploy lost requests")
	lostRequests        = gauge("avail_deploy_lost_requests",
		"Requests that hang and failures beyond those expected, of a deploy that has the finding requests_lost or errors and is still watched; else absent.")
)

func findLostRequests(e *exam) {
	lost, why := deploys.LatestLoss(e.now, e.Records)
	if why == nil {
		return
	}
	e.measure(lostRequests, float64(lost), e.now)
	cause := "they failed while instances were replaced"
	if why.Kind == deploys.Errors {
		cause = "they go on failing or hanging after the deploy"
	}
	e.report(Problem{Kind: lostRequestsProblem, Condition: Warning, Cause: cause, Line: "the deploy lost requests: " + why.Text})
}
