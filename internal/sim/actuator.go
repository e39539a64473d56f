package sim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// severity is Spring's default order of statuses, worst first. Other words do not count.
var severity = []string{"DOWN", "OUT_OF_SERVICE", "UP"}

type component struct {
	Status     string                `json:"status"`
	Components map[string]*component `json:"components,omitempty"`
	Details    json.RawMessage       `json:"details,omitempty"`
	Groups     []string              `json:"groups,omitempty"`
}

func (s *Script) actuator(path string) reply {
	if path == "/actuator/metrics/http.server.requests.active" && !s.NoMetrics {
		const meter = `{"name":"http.server.requests.active","measurements":[{"statistic":"ACTIVE_TASKS","value":%d.0}]}`
		return reply{code: http.StatusOK, header: actuatorHeader, body: fmt.Appendf(nil, meter, s.InFlight)}
	}
	if path == "/actuator" {
		links := `"health":{},"metrics":{}`
		if s.NoMetrics {
			links = `"health":{}`
		}
		return reply{code: http.StatusOK, header: actuatorHeader, body: []byte(`{"_links":{` + links + `}}`)}
	}
	if path == "/actuator/health" {
		return s.root()
	}
	name, below := strings.CutPrefix(path, "/actuator/health/")
	switch {
	case !below:
		return notFound
	case name == "readiness" && !s.NoProbes:
		return s.group(func(i Indicator) bool { return i.InReadiness })
	case name == "liveness" && !s.NoProbes:
		return s.group(func(i Indicator) bool { return i.InLiveness })
	}
	members := s.members(func(i Indicator) bool { return i.Name == name || strings.HasPrefix(i.Name, name+"/") })
	if len(members) == 0 || s.NoComponents {
		return notFound
	}
	node := tree(members)
	for part := range strings.SplitSeq(name, "/") {
		node = node.Components[part]
	}
	return render(node, members)
}

func (s *Script) root() reply {
	members := s.members(func(Indicator) bool { return true })
	root := tree(members)
	if !s.NoProbes {
		root.Groups = []string{"liveness", "readiness"}
	}
	if s.NoComponents {
		root.Components = nil
	}
	return render(root, members)
}

// group shows no components, as Spring's own probe groups do not.
func (s *Script) group(includes func(Indicator) bool) reply {
	var members []Indicator
	if includes != nil {
		members = s.members(includes)
	}
	return render(&component{Status: tree(members).Status}, members)
}

func (s *Script) members(includes func(Indicator) bool) []Indicator {
	all := slices.Clone(s.Indicators)
	if !s.NoProbes {
		liveness, readiness := Indicator{Name: "livenessState", InLiveness: true}, Indicator{Name: "readinessState", InReadiness: true}
		if s.Broken {
			liveness.Status = "DOWN"
		}
		if s.Refusing {
			readiness.Status = "OUT_OF_SERVICE"
		}
		all = append(all, liveness, readiness)
	}
	return slices.DeleteFunc(all, func(i Indicator) bool { return !includes(i) })
}

func tree(members []Indicator) *component {
	root := &component{Status: "UP"}
	for _, member := range members {
		node, status := root, cmp.Or(member.Status, "UP")
		for part := range strings.SplitSeq(member.Name, "/") {
			if rank := slices.Index(severity, status); rank >= 0 && rank < slices.Index(severity, node.Status) {
				node.Status = status
			}
			if node.Components == nil {
				node.Components = map[string]*component{}
			}
			if node.Components[part] == nil {
				node.Components[part] = &component{Status: "UP"}
			}
			node = node.Components[part]
		}
		node.Status, node.Details = status, json.RawMessage(member.Details)
	}
	return root
}

// render runs the members one after another, as a servlet does.
func render(node *component, members []Indicator) reply {
	body, err := json.Marshal(node)
	if err != nil {
		return reply{code: http.StatusInternalServerError, body: []byte(err.Error())}
	}
	r := reply{code: http.StatusOK, header: actuatorHeader, body: body}
	if node.Status == "DOWN" || node.Status == "OUT_OF_SERVICE" {
		r.code = http.StatusServiceUnavailable
	}
	for _, member := range members {
		r.delay += member.Delay
		r.hangs = r.hangs || member.Hangs
	}
	return r
}
