package traffic

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/availexporter/availexporter/internal/core/evidence"
)

// Balancer says which series count a balancer's requests.
type Balancer struct {
	Name string `yaml:"name"`
	// Each is a selector of counters. The last two are optional.
	Requests     string `yaml:"requests"`
	Failed       string `yaml:"failed"`
	ClientErrors string `yaml:"client_errors"`
	Seconds      string `yaml:"seconds"`
	// NamespaceLabel is optional.
	BackendLabel   string `yaml:"backend_label"`
	NamespaceLabel string `yaml:"namespace_label"`

	// perSecond is set if Seconds counts in a smaller unit.
	perSecond float64
	// forms find a workload in a backend's name, by the groups name and, if it stands apart, namespace.
	forms []*regexp.Regexp
	gap   evidence.Note
}

var (
	// underscored is how Contour and HAProxy's ingress controllers name the port of a Service.
	underscored  = regexp.MustCompile(`^(?P<namespace>[a-z0-9-]+)_(?:svc_)?(?P<name>[a-z0-9-]+)_[a-z0-9-]+$`)
	istioCluster = regexp.MustCompile(`^outbound\|\d+\|[^|]*\|(?P<name>[^.]+)\.(?P<namespace>[^.]+)\.svc\.`)
	traefikForms = []*regexp.Regexp{regexp.MustCompile(`^(?P<name>.+)-[a-z0-9]+@kubernetes\w*$`), regexp.MustCompile(`^(?P<name>.+)@\w+$`)}
)

// known are in the order in which a workload is looked for: those at the edge, which see what clients get, come first.
// Their client errors leave out 499, which stands for a client that gave up waiting.
var known = []Balancer{{
	Name: "haproxy", BackendLabel: "proxy", forms: []*regexp.Regexp{underscored},
	Requests:     `haproxy_backend_http_responses_total`,
	Failed:       `haproxy_backend_http_responses_total{code="5xx"}`,
	ClientErrors: `haproxy_backend_http_responses_total{code="4xx"}`,
}, {
	Name: "traefik", BackendLabel: "service", forms: traefikForms,
	Requests:     `traefik_router_requests_total`,
	Failed:       `traefik_router_requests_total{code=~"5.."}`,
	ClientErrors: `traefik_router_requests_total{code=~"4[0-8]."}`,
	Seconds:      `traefik_router_request_duration_seconds_sum`,
}, {
	Name: "traefik", BackendLabel: "service", forms: traefikForms,
	Requests:     `traefik_service_requests_total`,
	Failed:       `traefik_service_requests_total{code=~"5.."}`,
	ClientErrors: `traefik_service_requests_total{code=~"4[0-8]."}`,
	Seconds:      `traefik_service_request_duration_seconds_sum`,
	gap: evidence.Note{
		Code: "traefik_routers", Text: "Traefik counts the requests for which it has no server only for routers.",
		Fix: "Set metrics.prometheus.addRoutersLabels to true in Traefik.",
	},
}, {
	Name: "ingress-nginx", BackendLabel: "service", NamespaceLabel: "namespace",
	Requests:     `nginx_ingress_controller_requests`,
	Failed:       `nginx_ingress_controller_requests{status=~"5.."}`,
	ClientErrors: `nginx_ingress_controller_requests{status=~"4[0-8]."}`,
	Seconds:      `nginx_ingress_controller_request_duration_seconds_sum`,
}, {
	Name: "envoy", BackendLabel: "envoy_cluster_name", forms: []*regexp.Regexp{istioCluster, underscored},
	Requests:     `envoy_cluster_upstream_rq_xx`,
	Failed:       `envoy_cluster_upstream_rq_xx{envoy_response_code_class="5"}`,
	ClientErrors: `envoy_cluster_upstream_rq_xx{envoy_response_code_class="4"}`,
	Seconds:      `envoy_cluster_upstream_rq_time_sum`, perSecond: 1000,
}, {
	// Only the caller's side sees what never arrived, and it may then know the Service and not the workload.
	Name: "istio", BackendLabel: "destination_service_name", NamespaceLabel: "destination_service_namespace",
	Requests:     `istio_requests_total{reporter="source"}`,
	Failed:       `istio_requests_total{reporter="source",response_code=~"5.."}`,
	ClientErrors: `istio_requests_total{reporter="source",response_code=~"4[0-8]."}`,
	Seconds:      `istio_request_duration_milliseconds_sum{reporter="source"}`, perSecond: 1000,
}, {
	Name: "linkerd", BackendLabel: "dst_service", NamespaceLabel: "dst_namespace",
	Requests:     `response_total{direction="outbound"}`,
	Failed:       `response_total{direction="outbound",classification="failure"}`,
	ClientErrors: `response_total{direction="outbound",status_code=~"4[0-8]."}`,
	Seconds:      `response_latency_ms_sum{direction="outbound"}`, perSecond: 1000,
}}

// Validate checks one that a user describes.
func (b Balancer) Validate() error {
	if b.Name == "" || b.Requests == "" || b.Failed == "" || b.BackendLabel == "" {
		return errors.New("a balancer needs name, requests, failed and backend_label")
	}
	for _, setting := range [][2]string{{"requests", b.Requests}, {"failed", b.Failed}, {"client_errors", b.ClientErrors}, {"seconds", b.Seconds}} {
		if _, err := matchersOf(setting[1]); err != nil && setting[1] != "" {
			return fmt.Errorf(`%s must select counters as they are, with no rate() or sum(), as in requests_total{code=~"5.."}: %w`, setting[0], err)
		}
	}
	for _, name := range []string{b.BackendLabel, cmp.Or(b.NamespaceLabel, b.BackendLabel)} {
		if !model.LegacyValidation.IsValidLabelName(name) {
			return fmt.Errorf("%.40q is not the name of a label", name)
		}
	}
	return nil
}

func matchersOf(selector string) ([]*labels.Matcher, error) {
	return parser.NewParser(parser.Options{}).ParseMetricSelector(selector)
}

// exported is what a scrape renames a label to, where the target has one of that name.
const exported = model.ExportedLabelPrefix

// groupLabels tell one backend from another.
func (b *Balancer) groupLabels() []string {
	names := []string{b.BackendLabel, exported + b.BackendLabel}
	if b.NamespaceLabel != "" {
		names = append(names, b.NamespaceLabel, exported+b.NamespaceLabel)
	}
	return names
}

// backend is what a balancer calls a service. The namespace is empty where it has no label for one.
type backend struct{ namespace, name string }

func (b *Balancer) backendOf(series model.Metric) backend {
	value := func(name string) string {
		return string(cmp.Or(series[model.LabelName(exported+name)], series[model.LabelName(name)]))
	}
	return backend{value(b.NamespaceLabel), value(b.BackendLabel)}
}

// directory finds the workloads that a backend may stand for, by each name that they go by.
type directory map[backend][]evidence.WorkloadID

func newDirectory(backends map[evidence.WorkloadID]string) directory {
	d := directory{}
	for id, name := range backends {
		name = cmp.Or(name, id.Workload)
		for _, key := range []backend{{"", name}, {id.Namespace, name}, {"", id.Namespace + "-" + name}} {
			d[key] = append(d[key], id)
		}
	}
	return d
}

// find prefers the backend's whole name to a part of it. A name that workloads of several namespaces have is nobody's.
func (d directory) find(b *Balancer, k backend) (found []evidence.WorkloadID, ambiguous bool) {
	keys := []backend{k}
	for _, form := range b.forms {
		if match := form.FindStringSubmatchIndex(k.name); match != nil {
			part := func(name string) string { return string(form.ExpandString(nil, "$"+name, k.name, match)) }
			keys = append(keys, backend{part("namespace"), part("name")})
		}
	}
	for _, key := range keys {
		if found = d[key]; found != nil {
			return found, slices.ContainsFunc(found, func(id evidence.WorkloadID) bool { return id.Namespace != found[0].Namespace })
		}
	}
	return nil, false
}
