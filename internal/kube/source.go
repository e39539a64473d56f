// Package kube turns what the Kubernetes API says of pods and their owners into targets and evidence.
package kube

import (
	"errors"
	"log/slog"

	corev1 "k8s.io/api/core/v1"

	"github.com/availexporter/availexporter/internal/lifecycle"
	"github.com/availexporter/availexporter/internal/target"
)

// Options are what a source borrows from the rest of the program.
type Options struct {
	Logger *slog.Logger
	// ParseLog reads one line of a draining pod's log.
	ParseLog func(line string) []lifecycle.Evidence
	// Lint finds faults in a pod's spec, given the name of the application's container.
	Lint func(spec *corev1.PodSpec, container string) []lifecycle.Note
}

// NewSource reads the credentials for a cluster. It makes no request before Run.
func NewSource(Config, target.Template, Options) (target.Source, error) {
	return nil, errors.New("the kubernetes source is not built yet")
}
