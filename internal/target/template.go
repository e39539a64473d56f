package target

import (
	"cmp"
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

	"github.com/availexporter/availexporter/internal/core/evidence"
)

// The labels that name a target, and those that override its job's settings.
const (
	LabelNamespace        = "namespace"
	LabelWorkload         = "workload"
	LabelTarget           = "__target__"
	LabelLogFile          = "__log_file__"
	LabelHealthPath       = "__health_path__"
	LabelReadinessPath    = "__readiness_path__"
	LabelLivenessPath     = "__liveness_path__"
	LabelTrafficPort      = "__traffic_port__"
	LabelBackend          = "__backend__"
	LabelFormat           = "__format__"
	LabelStartBudget      = "__start_budget__"
	LabelPlatformBudget   = "__platform_budget__"
	LabelAppBudget        = "__app_budget__"
	LabelMinInstances     = "__min_instances__"
	LabelSuccessExitCodes = "__success_exit_codes__"
)

// Overrides lists every label with __ in front that has a meaning.
var Overrides = []string{
	model.SchemeLabel, LabelTarget, LabelLogFile, LabelHealthPath, LabelReadinessPath, LabelLivenessPath,
	LabelTrafficPort, LabelBackend, LabelFormat, LabelStartBudget, LabelPlatformBudget, LabelAppBudget, LabelMinInstances, LabelSuccessExitCodes,
}

// SettingPrefix begins the name of a pod's annotation, or a container's label, that is a setting of ours.
const SettingPrefix = "availexporter.io/"

// SettingLabels gives the label that each such setting sets.
var SettingLabels = map[string]string{
	"workload":           LabelWorkload,
	"scheme":             model.SchemeLabel,
	"health-path":        LabelHealthPath,
	"readiness-path":     LabelReadinessPath,
	"liveness-path":      LabelLivenessPath,
	"traffic-port":       LabelTrafficPort,
	"backend":            LabelBackend,
	"format":             LabelFormat,
	"start-budget":       LabelStartBudget,
	"app-budget":         LabelAppBudget,
	"success-exit-codes": LabelSuccessExitCodes,
}

// The longest values: of a label that series carry, and of an address or other setting.
const (
	maxNameBytes    = 512
	maxSettingBytes = 8192
)

// Template turns the labels that discovery found into a target of one job.
type Template struct {
	Job        string
	Policy     evidence.Policy
	Relabel    []*relabel.Config
	KeepLabels []string
	// Defaults gives the job's values for the override labels.
	Defaults map[string]string
	// Formats lists the names that LabelFormat may take.
	Formats []string
	// Dir is what a relative log path is relative to.
	Dir string
	// Remote marks labels that came over the network, which may not choose a file for us to open.
	Remote bool
}

// Build relabels what was found and makes a target of it. It returns false if relabelling dropped it.
// A target with no address, such as a pending pod, needs LabelTarget and is not probed.
func (t Template) Build(found map[string]string) (Target, bool, error) {
	set := labels.NewBuilder(labels.FromMap(t.Defaults))
	for name, value := range found {
		set.Set(name, strings.TrimSpace(value))
	}
	guard := logGuard{on: t.Remote}
	guard.review(set, false)
	for _, rule := range t.Relabel {
		if !relabel.ProcessBuilder(set, rule) {
			return Target{}, false, nil
		}
		guard.review(set, rule.TargetLabel == LabelLogFile)
	}
	built, err := t.build(set.Get)
	if err == nil && built.LogFile == "" && guard.refused {
		built.Listing.Gaps = append(built.Listing.Gaps, logRefused)
	}
	return built, err == nil, err
}

func (t Template) build(label func(string) string) (Target, error) {
	if len(t.Job) > maxNameBytes || !utf8.ValidString(t.Job) {
		return Target{}, fmt.Errorf("the job's name must be valid UTF-8 of at most %d bytes", maxNameBytes)
	}
	if err := t.checkValues(label); err != nil {
		return Target{}, err
	}
	built := Target{LogFile: label(LabelLogFile), Backend: label(LabelBackend)}
	if built.LogFile != "" && !filepath.IsAbs(built.LogFile) {
		built.LogFile = filepath.Join(t.Dir, built.LogFile)
	}
	name, scheme := label(LabelTarget), ""
	if address := label(model.AddressLabel); address != "" || name == "" {
		u, err := ParseAddress(address, label(model.SchemeLabel))
		if err != nil {
			return Target{}, err
		}
		if built.Endpoints, err = t.endpoints(u, label); err != nil {
			return Target{}, err
		}
		name, scheme = cmp.Or(name, u.Host), u.Scheme
	}
	built.ID.Namespace = cmp.Or(label(LabelNamespace), "default")
	built.ID.Workload = cmp.Or(label(LabelWorkload), t.Job)
	built.ID.Target = name

	policy, err := t.policy(label)
	if err != nil {
		return Target{}, err
	}
	built.Listing = evidence.Listed{Job: t.Job, Policy: policy, Maintenance: inMaintenance(label)}
	built.Listing.EventsOnly, built.Listing.PortOnly = scheme == SchemeEvents, scheme == SchemeTCP
	if built.Listing.EventsOnly {
		built.Listing.Gaps = []evidence.Note{onlyEvents}
	}
	if len(t.KeepLabels) > 0 {
		built.Listing.Labels = map[string]string{}
	}
	for _, kept := range t.KeepLabels {
		built.Listing.Labels[kept] = label(kept)
	}
	if len(name) > maxNameBytes || !utf8.ValidString(name) {
		return Target{}, fmt.Errorf("the target's name must be valid UTF-8 of at most %d bytes", maxNameBytes)
	}
	return built, nil
}

// checkValues keeps what discovery says from swelling each series of a workload, or the log.
func (t Template) checkValues(label func(string) string) error {
	for _, name := range append([]string{model.AddressLabel}, Overrides...) {
		if len(label(name)) > maxSettingBytes {
			return fmt.Errorf("%s is longer than the limit of %d bytes", name, maxSettingBytes)
		}
	}
	for _, name := range append([]string{LabelNamespace, LabelWorkload}, t.KeepLabels...) {
		switch value := label(name); {
		case len(value) > maxNameBytes:
			return fmt.Errorf("label %s is longer than the limit of %d bytes: %.40q…", name, maxNameBytes, value)
		case !utf8.ValidString(value):
			return fmt.Errorf("the value of label %s is not valid UTF-8", name)
		}
	}
	return nil
}

var onlyEvents = evidence.Note{
	Code: "events_only",
	Text: "Only its events tell of it, so its state is unknown until it next starts, and a hang or the loss of its machine goes unseen.",
	Fix:  "Install the systemd drop-in, and restart it. If it has a port, watch that with tcp://.",
}

func (t Template) endpoints(address *url.URL, label func(string) string) (Endpoints, error) {
	switch base := address.Scheme + "://" + address.Host; address.Scheme {
	case SchemeEvents:
		return Endpoints{}, nil
	case SchemeTCP:
		return Endpoints{Base: base, Readiness: Endpoint{URL: base}}, nil
	}
	e := Endpoints{Base: address.Scheme + "://" + address.Host, Format: strings.ToLower(label(LabelFormat))}
	if e.Format != "" && !slices.Contains(t.Formats, e.Format) {
		return e, fmt.Errorf("format %.40q is not one of %s", e.Format, strings.Join(t.Formats, ", "))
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
			return e, fmt.Errorf("traffic_port %s is neither a port, such as 8080, nor a port and a path, such as 8080/livez", quoteStart(traffic, harmlessPort))
		}
		e.Traffic = net.JoinHostPort(address.Hostname(), port)
		if hasPath {
			e.Traffic = address.Scheme + "://" + e.Traffic + "/" + path
		}
	}
	return e, nil
}

func (t Template) policy(label func(string) string) (evidence.Policy, error) {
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
	if text := label(LabelSuccessExitCodes); text != "" {
		policy.SuccessExitCodes = nil
		for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("[, ]", r) }) {
			code, err := strconv.ParseUint(word, 10, 8)
			if err != nil {
				return policy, fmt.Errorf("%s: %.40q is not a list of numbers from 0 to 255, such as 1,130", LabelSuccessExitCodes, text)
			}
			policy.SuccessExitCodes = append(policy.SuccessExitCodes, int(code))
		}
	}
	return policy, nil
}
