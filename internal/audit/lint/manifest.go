package lint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

var (
	templatedKinds = []string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Rollout", "DeploymentConfig"}
	// Only these fields are decoded, so that a placeholder in any other does no harm.
	podFields = strings.Fields(`containers initContainers terminationGracePeriodSeconds restartPolicy volumes configMap
		name command args env envFrom ports containerPort volumeMounts lifecycle startupProbe readinessProbe livenessProbe`)
	filteredLists = []string{"containers", "initContainers", "volumes", "ports", "volumeMounts"}
	numberFields  = strings.Fields(`terminationGracePeriodSeconds seconds containerPort
		initialDelaySeconds periodSeconds timeoutSeconds failureThreshold successThreshold`)
)

// object is a YAML mapping.
type object map[any]any

func (o object) at(path ...string) object {
	for _, key := range path {
		o, _ = o[key].(map[any]any)
	}
	return o
}

func (o object) text(key string) string {
	if o[key] == nil {
		return ""
	}
	return fmt.Sprint(o[key])
}

func (o object) texts() map[string]string {
	texts := map[string]string{}
	for key := range o {
		texts[fmt.Sprint(key)] = o.text(fmt.Sprint(key))
	}
	return texts
}

type objectName struct{ namespace, name string }

// workload is anything that keeps pods running.
type workload struct {
	objectName
	kind, file  string
	annotations map[string]string
	pod         corev1.PodSpec
}

func (w workload) String() string {
	return fmt.Sprintf("%s: %s %s", w.file, w.kind, strings.TrimPrefix(w.namespace+"/"+w.name, "/"))
}

// addObject takes in a workload, a ConfigMap or a list of objects, and passes over the rest.
func (in *input) addObject(file, kind string, o object) error {
	name := objectName{o.at("metadata").text("namespace"), o.at("metadata").text("name")}
	template := o.at("spec", "template")
	items, isList := o["items"].([]any)
	in.objects++
	switch {
	case isList && strings.HasSuffix(kind, "List"):
		var errs []error
		for _, item := range items {
			child, _ := item.(map[any]any)
			errs = append(errs, in.addObject(file, cmp.Or(object(child).text("kind"), strings.TrimSuffix(kind, "List")), child))
		}
		return errors.Join(errs...)
	case kind == "ConfigMap":
		in.configMaps[name] = o.at("data").texts()
		return nil
	case kind == "Pod":
		template = o
	case kind == "Rollout" && template == nil, !slices.Contains(templatedKinds, kind):
		return nil
	}

	w := workload{objectName: name, kind: kind, file: file, annotations: o.at("metadata", "annotations").texts()}
	maps.Copy(w.annotations, template.at("metadata", "annotations").texts())
	if err := decodePod(template.at("spec"), &w.pod); err != nil {
		return fmt.Errorf("%s %s: %w", kind, name.name, err)
	}
	// A pod that is not restarted runs a task, as a Job's or a Helm test's does.
	if cmp.Or(w.pod.RestartPolicy, corev1.RestartPolicyAlways) == corev1.RestartPolicyAlways {
		in.workloads = append(in.workloads, w)
	}
	return nil
}

func decodePod(spec object, pod *corev1.PodSpec) error {
	text, err := json.Marshal(simplify("", map[any]any(spec)))
	if err == nil {
		err = kubejson.Unmarshal(text, pod)
	}
	if mismatch, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return fmt.Errorf("%s has the type %s, but Kubernetes wants %s", mismatch.Field, mismatch.Value, mismatch.Type)
	}
	if err == nil && len(pod.Containers) == 0 {
		return errors.New("it has no containers; if it is a patch, lint the output of `kustomize build`")
	}
	return err
}

// simplify turns YAML into JSON that holds the fields we read. A placeholder where a number belongs becomes -1, for unknown.
func simplify(field string, value any) any {
	switch value := value.(type) {
	case map[any]any:
		filtered := field == "" || slices.Contains(filteredLists, field)
		kept := map[string]any{}
		for key, child := range value {
			if name := fmt.Sprint(key); !filtered || slices.Contains(podFields, name) {
				kept[name] = simplify(name, child)
			}
		}
		return kept
	case []any:
		items := make([]any, len(value))
		for i, child := range value {
			items[i] = simplify(field, child)
		}
		return items
	case string:
		if slices.Contains(numberFields, field) && strings.ContainsAny(value, "${") {
			return -1
		}
	}
	return value
}

// configMapsOf finds ConfigMaps in a namespace. Rendered charts often leave the namespace out.
func (in *input) configMapsOf(namespace string) configMaps {
	return func(name string) (map[string]string, bool) {
		data, found := in.configMaps[objectName{namespace, name}]
		if !found {
			data, found = in.configMaps[objectName{"", name}]
		}
		return data, found
	}
}
