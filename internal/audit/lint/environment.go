package lint

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const applicationJSON = "SPRING_APPLICATION_JSON"

var (
	// javaOptions are the variables that carry -D options, from the lowest precedence to the highest.
	javaOptions = []string{"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_OPTS"}

	systemProperty = regexp.MustCompile(`(?:^|[\s"'])-D([\w.\[\]-]+)=["']?([^\s"']*)`)
	springArgument = regexp.MustCompile(`(?:^|[\s"'])--([\w.\[\]-]+)=["']?([^\s"']*)`)
)

// configMaps finds the data of a ConfigMap by its name. Secrets are never read.
type configMaps func(name string) (map[string]string, bool)

func noConfigMaps(string) (map[string]string, bool) { return nil, false }

// readContainer stacks what a container sets on top of the layers that are there.
func (c *springConfig) readContainer(pod *corev1.PodSpec, container *corev1.Container, find configMaps) {
	c.readMounts(pod, container, find)
	env := c.readEnv(container, find)
	visible := func(name string) string {
		s, _ := env.get(name)
		if s.hidden {
			c.unseen = append(c.unseen, name)
		}
		return s.text
	}
	commandLine := strings.Join(slices.Concat(container.Command, container.Args), " ")

	c.layers = append(c.layers, env)
	for _, name := range javaOptions {
		c.layers = append(c.layers, options(systemProperty, visible(name), "env "+name))
	}
	c.layers = append(c.layers, options(systemProperty, commandLine, "the command line"))
	fromJSON, err := yamlLayers("env "+applicationJSON, []byte(visible(applicationJSON)))
	if err != nil {
		c.unseen = append(c.unseen, applicationJSON+", which is not JSON")
	}
	c.layers = append(append(c.layers, fromJSON...), options(springArgument, commandLine, "the command line"))
}

func options(pattern *regexp.Regexp, text, origin string) layer {
	l := newLayer()
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		l.set(match[1], match[2], origin)
	}
	return l
}

func (c *springConfig) readEnv(container *corev1.Container, find configMaps) layer {
	env := newLayer()
	for _, from := range container.EnvFrom {
		if from.SecretRef != nil {
			c.unseen = append(c.unseen, "Secret "+from.SecretRef.Name)
		}
		if from.ConfigMapRef == nil {
			continue
		}
		origin := "ConfigMap " + from.ConfigMapRef.Name
		data, found := find(from.ConfigMapRef.Name)
		if !found {
			c.unseen = append(c.unseen, origin)
		}
		for _, name := range slices.Sorted(maps.Keys(data)) {
			env.set(from.Prefix+name, data[name], origin)
		}
	}
	for _, variable := range container.Env {
		env.values[canonical(variable.Name)] = readVariable(variable, find)
	}
	return env
}

func readVariable(variable corev1.EnvVar, find configMaps) setting {
	switch from := variable.ValueFrom; {
	case from == nil:
		return setting{text: strings.TrimSpace(variable.Value), origin: "env " + variable.Name}
	case from.ConfigMapKeyRef != nil:
		origin := "ConfigMap " + from.ConfigMapKeyRef.Name
		data, _ := find(from.ConfigMapKeyRef.Name)
		if text, found := data[from.ConfigMapKeyRef.Key]; found {
			return setting{text: strings.TrimSpace(text), origin: origin}
		}
		return setting{hidden: true, origin: fmt.Sprintf("key %s of %s, which was not given", from.ConfigMapKeyRef.Key, origin)}
	default:
		return setting{hidden: true, origin: "the valueFrom of env " + variable.Name}
	}
}

// readMounts reads the application.yml and .properties in the ConfigMaps that the container mounts.
func (c *springConfig) readMounts(pod *corev1.PodSpec, container *corev1.Container, find configMaps) {
	var files []springFile
	for _, volume := range pod.Volumes {
		if volume.ConfigMap == nil || !slices.ContainsFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume.Name }) {
			continue
		}
		origin := "ConfigMap " + volume.ConfigMap.Name
		data, found := find(volume.ConfigMap.Name)
		if !found {
			c.unseen = append(c.unseen, origin)
		}
		for _, key := range slices.Sorted(maps.Keys(data)) {
			if !springFileName.MatchString(key) {
				continue
			}
			file, err := parseSpringFile(origin+"/"+key, []byte(data[key]))
			if err != nil {
				c.unseen = append(c.unseen, file.name+", which cannot be parsed")
			}
			files = append(files, file)
		}
	}
	c.layers = append(c.layers, layersOf(files)...)
}
