package lint

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/availexporter/availexporter/internal/audit/finding"
)

// Run lints files and folders. The path "-" is stdin. A file that cannot be read is a subject with an error.
func Run(paths []string, stdin io.Reader, options Options) (finding.Report, error) {
	in := input{configMaps: map[objectName]map[string]string{}}
	for _, path := range paths {
		in.addPath(path, stdin)
	}
	if in.objects+len(in.named)+len(in.found)+len(in.report.Subjects) == 0 {
		return finding.Report{}, errors.New("found neither a Kubernetes object nor Spring's settings")
	}
	if len(options.Profiles) == 0 {
		options.Profiles = in.namedProfile()
	}

	var audits []*audit
	for _, w := range in.workloads {
		containers, err := in.auditsOf(w, options)
		if err != nil {
			in.fail(w.String(), err)
		}
		audits = append(audits, containers...)
	}
	if files := in.springFiles(); len(files) > 0 && !applySpringFiles(files, audits) {
		if len(audits) > 0 {
			in.note("No container shows that it runs Spring Boot, so %s was linted on its own.", files[0].name)
		}
		audits = append(audits, springAudit(files, options))
	}
	for _, a := range audits {
		a.run()
		a.Ignore(a.ignore)
		if a.isApplication || len(a.Facts)+len(a.Unknown) > 0 {
			in.report.Subjects = append(in.report.Subjects, a.Subject)
		}
	}
	return in.report, nil
}

// auditsOf returns an audit for each container that runs as long as the pod does.
func (in *input) auditsOf(w workload, options Options) ([]*audit, error) {
	ignore, err := finding.ParseCodes(w.annotations[ignoreAnnotation])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ignoreAnnotation, err)
	}
	if list, declared := w.annotations[phasesAnnotation]; declared {
		if options.Phases, err = ParsePhases(list); err != nil {
			return nil, fmt.Errorf("%s: %w", phasesAnnotation, err)
		}
	}
	var audits []*audit
	for i, container := range slices.Concat(w.pod.Containers, w.pod.InitContainers) {
		isNativeSidecar := container.RestartPolicy != nil && *container.RestartPolicy == corev1.ContainerRestartPolicyAlways
		if i < len(w.pod.Containers) || isNativeSidecar {
			a := newAudit(&w.pod, &container, in.configMapsOf(w.namespace), options)
			a.Name, a.ignore = fmt.Sprintf("%s, container %s", w, container.Name), ignore
			audits = append(audits, a)
		}
	}
	named := cmp.Or(w.annotations[containerAnnotation], w.annotations["kubectl.kubernetes.io/default-container"])
	application(audits[:len(w.pod.Containers)], named).isApplication = true
	return audits, nil
}

// application tells a pod's application from its sidecars.
func application(audits []*audit, named string) *audit {
	for _, sign := range []func(*audit) bool{
		func(a *audit) bool { return a.container.Name == named },
		func(a *audit) bool { return a.isSpring },
		func(a *audit) bool { return a.container.ReadinessProbe != nil },
	} {
		if i := slices.IndexFunc(audits, sign); i >= 0 {
			return audits[i]
		}
	}
	return audits[0]
}

// applySpringFiles gives the files to each application that runs Spring Boot, or else to the only application.
func applySpringFiles(files []springFile, audits []*audit) (applied bool) {
	applications := slices.DeleteFunc(slices.Clone(audits), func(a *audit) bool { return !a.isApplication })
	for _, a := range applications {
		if a.isSpring || len(applications) == 1 {
			a.spring.layers = append(layersOf(files), a.spring.layers...)
			a.spring.packaged, a.isSpring, applied = true, true, true
		}
	}
	return applied
}

func springAudit(files []springFile, options Options) *audit {
	a := &audit{Options: options, isSpring: true, isApplication: true}
	a.spring = springConfig{layers: layersOf(files), packaged: true, unseen: []string{"the environment"}}
	var names []string
	for _, file := range files {
		names = append(names, file.name)
	}
	a.Name = strings.Join(names, ", ")
	a.CannotTell("grace period", "name the manifest too")
	return a
}
