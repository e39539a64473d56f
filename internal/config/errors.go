package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/availexporter/availexporter/internal/logging"
)

// located is a value that knows where it stands, which the errors of Prometheus' own types do not say.
type located[T any] struct {
	value T
	node  *yaml.Node
}

// UnmarshalYAML has the older form, as only that keeps the decoder strict.
func (l *located[T]) UnmarshalYAML(unmarshal func(any) error) error {
	if err := unmarshal(&nodeCatcher{&l.node}); err != nil {
		return err
	}
	err := unmarshal(&l.value)
	if _, hasLines := errors.AsType[*yaml.TypeError](err); err == nil || hasLines {
		return err
	}
	return errorAt(mentionedIn(l.node, err.Error()), err)
}

type nodeCatcher struct{ into **yaml.Node }

func (c *nodeCatcher) UnmarshalYAML(node *yaml.Node) error {
	*c.into = node
	return nil
}

func errorAt(node *yaml.Node, err error) error {
	if node == nil {
		return err
	}
	return &yaml.TypeError{Errors: []string{fmt.Sprintf("line %d: %v", node.Line, err)}}
}

// keyIn returns a mapping's key, or the mapping if it has no such key.
func keyIn(mapping *yaml.Node, name string) *yaml.Node {
	for n := 0; mapping != nil && n < len(mapping.Content); n += 2 {
		if mapping.Content[n].Value == name {
			return mapping.Content[n]
		}
	}
	return mapping
}

// mentionedIn finds what a complaint is about: a text that it quotes, else the innermost key that it names.
func mentionedIn(node *yaml.Node, complaint string) *yaml.Node {
	return cmp.Or(quotedIn(node, complaint), namedKeyIn(node, complaint), node)
}

func quotedIn(node *yaml.Node, complaint string) *yaml.Node {
	if node == nil || node.Kind == yaml.ScalarNode && strings.Contains(complaint, strconv.Quote(node.Value)) {
		return node
	}
	for _, child := range node.Content {
		if found := quotedIn(child, complaint); found != nil {
			return found
		}
	}
	return nil
}

func namedKeyIn(node *yaml.Node, complaint string) *yaml.Node {
	words := strings.FieldsFunc(complaint, func(r rune) bool { return strings.ContainsRune(" .,:[]", r) })
	for n := 0; node != nil && node.Kind == yaml.MappingNode && n < len(node.Content); n += 2 {
		if key := node.Content[n]; slices.Contains(words, key.Value) {
			return cmp.Or(namedKeyIn(node.Content[n+1], complaint), key)
		}
	}
	return nil
}

// rewordings turn the YAML library's talk of Go types into talk of the file. Values are left out, as they may be secret.
var rewordings = []struct {
	from *regexp.Regexp
	to   string
}{
	{regexp.MustCompile(`field (.+) not found in type .*`), `unknown key "$1"`},
	{regexp.MustCompile(`(?s)cannot unmarshal .* into \[\].*`), `a list is needed here`},
	{regexp.MustCompile(`(?s)cannot unmarshal .* into (u?int|float)\d*$`), `a number is needed here`},
	{regexp.MustCompile(`(?s)cannot unmarshal .* into bool$`), `true or false is needed here`},
	{regexp.MustCompile(`(?s)cannot unmarshal !!(map|seq) into (string|\w+\.(Secret|LabelValue|LabelName))$`), `a single value is needed here`},
	{regexp.MustCompile(`(?s)cannot unmarshal .*`), `keys and values are needed here`},
	{regexp.MustCompile(`unknown anchor .*`), `a value starts with *, but names no anchor: put it in quotes`},
	{regexp.MustCompile(`found character that cannot start any token`), "a tab, ` or @, which YAML does not allow here: indent with spaces, and leave out any code fence"},
	{regexp.MustCompile(`(not a valid duration string: .*|unknown unit .*)`), `$1 (write one such as 500ms, 30s or 5m)`},
}

var linePrefix = regexp.MustCompile(`^(?:(?:yaml: )?line (\d+)|yaml): `)

func inFile(path string, text []byte, err error) error {
	complaints := []string{err.Error()}
	if several, ok := errors.AsType[*yaml.TypeError](err); ok {
		complaints = several.Errors
	}
	var all []error
	for _, complaint := range complaints[:min(len(complaints), 10)] {
		for _, r := range rewordings {
			complaint = r.from.ReplaceAllString(complaint, r.to)
		}
		place := path
		if match := linePrefix.FindStringSubmatch(complaint); match != nil {
			complaint = complaint[len(match[0]):]
			if match[1] != "" {
				place += ": line " + match[1]
			}
		}
		all = append(all, fmt.Errorf("%s: %s", place, logging.Redact(complaint)))
	}
	if before, _, found := bytes.Cut(text, []byte("\u00a0")); found {
		all = append(all, fmt.Errorf("%s: line %d: a no-break space, which YAML does not take for a space", path, 1+bytes.Count(before, []byte("\n"))))
	}
	return errors.Join(all...)
}
