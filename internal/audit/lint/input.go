package lint

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/availexporter/availexporter/internal/audit/finding"
	"github.com/availexporter/availexporter/internal/textfile"
)

var (
	manifestExtensions = []string{".yaml", ".yml", ".json"}
	// skippedFolders hold a build's copies of the sources. Hidden folders are skipped too.
	skippedFolders = []string{"node_modules", "target"}

	springKey    = regexp.MustCompile(`^(spring|server|management)($|\.)`)
	helmTemplate = regexp.MustCompile(`\{\{-? *(\.|include|if|range|with|template|toYaml)`)
)

// input is all that the files hold.
type input struct {
	workloads  []workload
	configMaps map[objectName]map[string]string
	// objects counts Kubernetes objects of every kind.
	objects int
	// named Spring files were on the command line; found ones were in a folder.
	named, found []springFile
	report       finding.Report
}

func (in *input) addPath(path string, stdin io.Reader) {
	if path == "-" {
		text, err := textfile.Decode(stdin)
		in.addFile("standard input", text, err, true)
		return
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		text, err := textfile.Read(path)
		in.addFile(path, text, err, true)
		return
	}
	_ = fs.WalkDir(os.DirFS(path), ".", func(inside string, entry fs.DirEntry, err error) error {
		name := filepath.Join(path, inside)
		switch base := filepath.Base(inside); {
		case err != nil:
			in.fail(name, err)
		case entry.IsDir() && inside != "." && (strings.HasPrefix(base, ".") || slices.Contains(skippedFolders, base)):
			return fs.SkipDir
		case entry.IsDir():
		case slices.Contains(manifestExtensions, strings.ToLower(filepath.Ext(base))) || springFileName.MatchString(base):
			text, err := textfile.Read(name)
			in.addFile(name, text, err, false)
		}
		return nil
	})
}

func (in *input) addFile(name string, text []byte, err error, named bool) {
	if err == nil {
		err = in.parse(name, text, named)
	}
	if err != nil && helmTemplate.Match(text) {
		err = errors.New("it is a Helm template: use `helm template CHART | availexporter lint -`")
	}
	if err != nil {
		in.fail(name, err)
	}
}

func (in *input) fail(name string, err error) {
	in.report.Subjects = append(in.report.Subjects, finding.Subject{Name: name, Error: err.Error()})
}

// parse tells manifests from Spring's files by what they hold: Argo CD's application.yaml is a manifest.
func (in *input) parse(name string, text []byte, named bool) error {
	if isProperties(name) {
		return in.addSpringFile(name, text, named)
	}
	documents, err := yamlDocuments(text)
	if err != nil {
		// Settings of other tools, such as tsconfig.json, need not be valid JSON.
		if !named && strings.EqualFold(filepath.Ext(name), ".json") && !bytes.Contains(text, []byte("apiVersion")) {
			return nil
		}
		return err
	}
	var errs []error
	isSpring, objectsBefore := springFileName.MatchString(filepath.Base(name)), in.objects
	for _, document := range documents {
		mapping, _ := document.(map[any]any)
		if kind := object(mapping).text("kind"); kind != "" {
			errs = append(errs, in.addObject(name, kind, mapping))
		} else if mapping["apiVersion"] != nil && mapping["spec"] != nil {
			errs = append(errs, errors.New("a document has an apiVersion but no kind"))
		}
		for key := range mapping {
			isSpring = isSpring || named && springKey.MatchString(fmt.Sprint(key))
		}
	}
	switch {
	case in.objects > objectsBefore || len(errs) > 0:
		return errors.Join(errs...)
	case isSpring:
		return in.addSpringFile(name, text, named)
	case named:
		in.note("%s holds neither a Kubernetes object nor Spring's settings.", name)
	}
	return nil
}

func (in *input) addSpringFile(name string, text []byte, named bool) error {
	file, err := parseSpringFile(name, text)
	switch {
	case err != nil:
	case named:
		in.named = append(in.named, file)
	default:
		in.found = append(in.found, file)
	}
	return err
}

func (in *input) note(format string, args ...any) {
	in.report.Notes = append(in.report.Notes, fmt.Sprintf(format, args...))
}

// springFiles returns the files of one application: those that were named, or else those of the one folder that has any.
func (in *input) springFiles() []springFile {
	if len(in.named) > 0 {
		return in.named
	}
	for _, file := range in.found {
		if first := in.found[0].name; filepath.Dir(file.name) != filepath.Dir(first) {
			in.note("Spring's settings lie in several folders, as %s and %s do, so none was read. Name the files of one application.", first, file.name)
			return nil
		}
	}
	return in.found
}

// namedProfile returns the profile of the only application-PROFILE file that was named.
func (in *input) namedProfile() []string {
	var profiles []string
	for _, file := range in.named {
		if profile := profileOf(file.name); profile != "" {
			profiles = append(profiles, profile)
		}
	}
	if len(profiles) != 1 {
		return nil
	}
	return profiles
}
