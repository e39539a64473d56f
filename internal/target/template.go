package target

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/relabel"

	"github.com/availexporter/availexporter/internal/lifecycle"
)

// The labels that name a target, and those that override its job's settings.
const (
	LabelNamespace      = "namespace"
	LabelWorkload       = "workload"
	LabelTarget         = "__target__"
	LabelLogFile        = "__log_file__"
	LabelHealthPath     = "__health_path__"
	LabelReadinessPath  = "__readiness_path__"
	LabelLivenessPath   = "__liveness_path__"
	LabelTrafficPort    = "__traffic_port__"
	LabelFormat         = "__format__"
	LabelStartBudget    = "__start_budget__"
	LabelPlatformBudget = "__platform_budget__"
	LabelAppBudget      = "__app_budget__"
	LabelMinInstances   = "__min_instances__"
)

// Overrides lists every label with __ in front that has a meaning.
var Overrides = []string{
	model.SchemeLabel, LabelTarget, LabelLogFile, LabelHealthPath, LabelReadinessPath, LabelLivenessPath,
	LabelTrafficPort, LabelFormat, LabelStartBudget, LabelPlatformBudget, LabelAppBudget, LabelMinInstances,
}

// Template turns the labels that discovery found into a target of one job.
type Template struct {
	Job        string
	Policy     lifecycle.Policy
	Relabel    []*relabel.Config
	KeepLabels []string
	// Defaults gives the job's values for the override labels.
	Defaults map[string]string
	// Formats lists the names that LabelFormat may take.
	Formats []string
	// Dir is what a relative log path is relative to.
	Dir string
}

// Build relabels what was found and makes a target of it. It returns false if relabelling dropped it.
// A target with no address, such as a pending pod, needs LabelTarget and is not probed.
func (t Template) Build(found map[string]string) (Target, bool, error) {
	set := labels.NewBuilder(labels.FromMap(t.Defaults))
	for name, value := range found {
		set.Set(name, strings.TrimSpace(value))
	}
	if !relabel.ProcessBuilder(set, t.Relabel...) {
		return Target{}, false, nil
	}
	built, err := t.build(set.Get)
	return built, err == nil, err
}

func (t Template) build(label func(string) string) (Target, error) {
	built := Target{LogFile: label(LabelLogFile)}
	if built.LogFile != "" && !filepath.IsAbs(built.LogFile) {
		built.LogFile = filepath.Join(t.Dir, built.LogFile)
	}
	name := label(LabelTarget)
	if address := label(model.AddressLabel); address != "" || name == "" {
		u, err := ParseAddress(address, label(model.SchemeLabel))
		if err != nil {
			return Target{}, err
		}
		if built.Endpoints, err = t.endpoints(u, label); err != nil {
			return Target{}, err
		}
		name = cmp.Or(name, u.Host)
	}
	built.ID.Namespace = cmp.Or(label(LabelNamespace), "default")
	built.ID.Workload = cmp.Or(label(LabelWorkload), t.Job)
	built.ID.Target = name

	policy, err := t.policy(label)
	if err != nil {
		return Target{}, err
	}
	built.Listing = lifecycle.Listed{Job: t.Job, Policy: policy}
	values := []string{built.ID.Namespace, built.ID.Workload, name}
	if len(t.KeepLabels) > 0 {
		built.Listing.Labels = map[string]string{}
	}
	for _, kept := range t.KeepLabels {
		built.Listing.Labels[kept] = label(kept)
		values = append(values, label(kept))
	}
	if slices.ContainsFunc(values, func(v string) bool { return !utf8.ValidString(v) }) {
		return Target{}, errors.New("a label's value is not valid UTF-8")
	}
	return built, nil
}

func (t Template) endpoints(address *url.URL, label func(string) string) (Endpoints, error) {
	e := Endpoints{Base: address.Scheme + "://" + address.Host, Format: strings.ToLower(label(LabelFormat))}
	if e.Format != "" && !slices.Contains(t.Formats, e.Format) {
		return e, fmt.Errorf("format %q is not one of %s", e.Format, strings.Join(t.Formats, ", "))
	}
	at := func(path string) Endpoint {
		if path == "" {
			return Endpoint{}
		}
		return Endpoint{URL: e.Base + "/" + strings.TrimPrefix(path, "/")}
	}
	e.Health, e.Readiness, e.Liveness = at(label(LabelHealthPath)), at(label(LabelReadinessPath)), at(label(LabelLivenessPath))
	if address.RequestURI() != "/" {
		e.Health = at(address.RequestURI())
	}
	if traffic := label(LabelTrafficPort); traffic != "" {
		port, path, hasPath := strings.Cut(traffic, "/")
		if !validPort(port) {
			return e, fmt.Errorf("traffic_port %q is neither a port, such as 8080, nor a port and a path, such as 8080/livez", traffic)
		}
		e.Traffic = net.JoinHostPort(address.Hostname(), port)
		if hasPath {
			e.Traffic = address.Scheme + "://" + e.Traffic + "/" + path
		}
	}
	return e, nil
}

func (t Template) policy(label func(string) string) (lifecycle.Policy, error) {
	policy := t.Policy
	for name, setting := range map[string]*time.Duration{
		LabelStartBudget:    &policy.StartBudget,
		LabelPlatformBudget: &policy.PlatformBudget,
		LabelAppBudget:      &policy.AppBudget,
	} {
		if text := label(name); text != "" {
			d, err := model.ParseDuration(text)
			if err != nil {
				return policy, fmt.Errorf("%s: %w", name, err)
			}
			*setting = time.Duration(d)
		}
	}
	if text := label(LabelMinInstances); text != "" {
		n, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return policy, fmt.Errorf("%s: %q is not a whole number", LabelMinInstances, text)
		}
		policy.MinInstances = int(n)
	}
	return policy, nil
}
