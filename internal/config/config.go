// Package config reads and checks the configuration file.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	promconfig "github.com/prometheus/common/config"
	"go.yaml.in/yaml/v3"

	"github.com/availexporter/availexporter/internal/textfile"
	"github.com/availexporter/availexporter/rules"
)

// Config is a checked configuration, with every default filled in.
type Config struct {
	// TokenFile is empty where the event API is off.
	TokenFile string
	Jobs      []Job
	// Alerts includes the jobs' keep_labels.
	Alerts rules.Settings
}

type file struct {
	Events struct {
		TokenFile string `yaml:"token_file"`
	} `yaml:"events"`
	Jobs   []located[Job]          `yaml:"jobs"`
	Alerts located[rules.Settings] `yaml:"alerts"`
}

// Load reads a file. Its errors name the file, the line and the cause.
func Load(path string) (*Config, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse is Load for text in hand. Relative paths in it are relative to the folder of path.
func Parse(path string, text []byte) (*Config, error) {
	config, err := parse(filepath.Dir(path), text)
	if err != nil {
		return nil, inFile(path, text, err)
	}
	return config, nil
}

func parse(dir string, text []byte) (*Config, error) {
	var f file
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&f); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	for {
		var more yaml.Node
		if err := decoder.Decode(&more); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		} else if content := more.Content[0]; content.Tag != "!!null" {
			return nil, errorAt(content, errors.New("a second YAML document: put everything in one"))
		}
	}

	config := &Config{TokenFile: promconfig.JoinDir(dir, f.Events.TokenFile), Alerts: f.Alerts.value}
	for _, entry := range f.Jobs {
		job := entry.value
		if err := job.prepare(dir, entry.node); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(config.Jobs, func(other Job) bool { return other.Name == job.Name }) {
			return nil, errorAt(keyIn(entry.node, "name"), fmt.Errorf("a second job is named %q", job.Name))
		}
		config.Jobs = append(config.Jobs, job)
		for _, name := range job.KeepLabels {
			if !slices.Contains(config.Alerts.KeepLabels, name) {
				config.Alerts.KeepLabels = append(config.Alerts.KeepLabels, name)
			}
		}
	}
	if err := config.Alerts.Validate(); err != nil {
		return nil, errorAt(mentionedIn(f.Alerts.node, err.Error()), err)
	}
	return config, nil
}
