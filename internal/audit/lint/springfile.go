package lint

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/magiconair/properties"
)

var (
	springFileName      = regexp.MustCompile(`(?i)^application(?:-(.+))?\.(?:ya?ml|properties)$`)
	propertiesSeparator = regexp.MustCompile(`(?m)^[#!]---[ \t\r]*$`)
)

// springFile is an application.yml or application.properties, with a layer for each document.
type springFile struct {
	name   string
	layers []layer
}

func isProperties(name string) bool { return strings.EqualFold(filepath.Ext(name), ".properties") }

// profileOf returns the profile in a name such as application-prod.yml.
func profileOf(name string) string {
	if match := springFileName.FindStringSubmatch(filepath.Base(name)); match != nil {
		return match[1]
	}
	return ""
}

func parseSpringFile(name string, text []byte) (springFile, error) {
	parse := yamlLayers
	if isProperties(name) {
		parse = propertiesLayers
	}
	layers, err := parse(name, text)
	file := springFile{name: name}
	for _, l := range layers {
		if platform, found := l.get("spring.config.activate.on-cloud-platform"); found && !strings.EqualFold(platform.text, "kubernetes") {
			continue
		}
		current, _ := l.get("spring.config.activate.on-profile")
		legacy, _ := l.get("spring.profiles")
		l.profile = cmp.Or(profileOf(name), current.text, legacy.text)
		file.layers = append(file.layers, l)
	}
	return file, err
}

func propertiesLayers(origin string, text []byte) ([]layer, error) {
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	var layers []layer
	// The library ends a continued line at CR and so would take the LF for the end of the value.
	for _, document := range propertiesSeparator.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), -1) {
		parsed, err := loader.LoadBytes([]byte(document + "\n"))
		if err != nil {
			return nil, err
		}
		l := newLayer()
		for _, name := range parsed.Keys() {
			value, _ := parsed.Get(name)
			l.set(name, value, origin)
		}
		layers = append(layers, l)
	}
	return layers, nil
}

func yamlLayers(origin string, text []byte) ([]layer, error) {
	documents, err := yamlDocuments(text)
	var layers []layer
	for _, document := range documents {
		l := newLayer()
		l.flatten("", document, origin)
		layers = append(layers, l)
	}
	return layers, err
}

func (l layer) flatten(name string, value any, origin string) {
	if len(name) > maxValueLength {
		return
	}
	switch value := value.(type) {
	case map[any]any:
		for key, child := range value {
			l.flatten(fmt.Sprint(name, ".", key), child, origin)
		}
	case []any:
		for i, child := range value {
			l.flatten(fmt.Sprint(name, i), child, origin)
		}
	case nil:
	default:
		l.set(name, fmt.Sprint(value), origin)
	}
}

// layersOf orders files as Spring does: a profile's file over the plain one, and .properties over YAML.
func layersOf(files []springFile) []layer {
	rank := func(f springFile) (rank int) {
		if profileOf(f.name) != "" {
			rank += 2
		}
		if isProperties(f.name) {
			rank++
		}
		return rank
	}
	var layers []layer
	for _, file := range slices.SortedStableFunc(slices.Values(files), func(a, b springFile) int { return rank(a) - rank(b) }) {
		layers = append(layers, file.layers...)
	}
	return layers
}
