package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/common/model"
)

type ruleFile struct {
	Groups []group `yaml:"groups"`
}

type group struct {
	Name     string         `yaml:"name"`
	Interval model.Duration `yaml:"interval,omitempty"`
	Rules    []rule         `yaml:"rules"`
}

type rule struct {
	Record      string            `yaml:"record,omitempty"`
	Alert       string            `yaml:"alert,omitempty"`
	Expr        string            `yaml:"expr"`
	For         model.Duration    `yaml:"for,omitempty"`
	Labels      map[string]string `yaml:"labels,omitempty"`
	Annotations map[string]string `yaml:"annotations,omitempty"`
}

// ruleFile puts all rules in one group, as only there does each see what the earlier ones have just written.
func (s Settings) ruleFile(name string, records []record, alerts []alert) (ruleFile, error) {
	g := group{Name: name, Interval: s.Interval}
	for _, r := range records {
		expr, err := s.narrow(s.expand(r.expr, alert{}), Override{})
		if err != nil {
			return ruleFile{}, within(r.name, err)
		}
		g.Rules = append(g.Rules, rule{Record: r.name, Expr: expr})
	}
	for _, a := range alerts {
		rules, err := s.variants(a.tuned(Tuning{Labels: s.Labels}).tuned(s.Rules[a.name]))
		if err != nil {
			return ruleFile{}, within(a.name, err)
		}
		g.Rules = append(g.Rules, rules...)
	}
	return ruleFile{Groups: []group{g}}, nil
}

// variants returns a rule for each override that names the alert, and one for all other workloads.
func (s Settings) variants(base alert) ([]rule, error) {
	var rules []rule
	var earlier []Override
	everyOther := Override{Rules: map[string]Tuning{base.name: {}}}
	for _, o := range append(slices.Clone(s.Overrides), everyOther) {
		tuning, named := o.Rules[base.name]
		if !named {
			continue
		}
		if a := base.tuned(tuning); !a.disabled {
			r, err := s.rule(a, o, earlier)
			if err != nil {
				return nil, err
			}
			rules = append(rules, r)
		}
		earlier = append(earlier, o)
	}
	return rules, nil
}

func (s Settings) rule(a alert, only Override, except []Override) (rule, error) {
	expr, err := s.narrow(s.expand(a.expr, a), only)
	if err != nil {
		return rule{}, err
	}
	var exceptions []string
	for _, name := range a.yieldsTo {
		exceptions = append(exceptions, "on ("+s.labelList(a.sharedScope(name))+") "+firing(name))
	}
	for _, o := range except {
		if o.overlaps(only) {
			exceptions = append(exceptions, o.exception())
		}
	}
	r := rule{
		Alert: a.name,
		Expr:  unless(expr, exceptions),
		// The override's labels tell this rule from its namesakes, for linters and for reloads.
		Labels: merged(a.labels, only.labels(), map[string]string{"severity": a.severity}),
		Annotations: map[string]string{
			"summary":     a.summary,
			"description": s.expand(a.description, a),
			"runbook_url": literal(folder(cmp.Or(s.RunbookURL, "docs/runbooks")) + a.name + ".md"),
		},
	}
	for name, value := range r.Labels {
		r.Labels[name] = literal(value)
	}
	if !strings.Contains(a.expr, "$for") {
		r.For = model.Duration(a.lasts)
	}
	if s.DashboardURL != "" && a.dashboard != "" {
		r.Annotations["dashboard_url"] = s.dashboardLink(a)
	}
	return r, nil
}

func (s Settings) dashboardLink(a alert) string {
	link := literal(folder(s.DashboardURL)) + "d/" + a.dashboard + "?from=now-1h"
	variable := func(name, label string) string {
		return "{{ with $labels." + label + " }}&var-" + name + "={{ urlquery . }}{{ end }}"
	}
	link += variable("cluster", s.Cluster())
	for _, label := range perWorkload {
		if slices.Contains(a.scope, label) {
			link += variable(label, label)
		}
	}
	return link
}

func folder(url string) string { return strings.TrimRight(url, "/") + "/" }

// literal keeps Prometheus from running a setting as a template.
func literal(text string) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	return "{{ " + strconv.Quote(text) + " }}"
}
