package lint

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// The Spring properties that lint reads.
const (
	shutdownMode    = "server.shutdown"
	shutdownTimeout = "spring.lifecycle.timeout-per-shutdown-phase"
	probesEnabled   = "management.endpoint.health.probes.enabled"
	livenessGroup   = "management.endpoint.health.group.liveness.include"
	activeProfiles  = "spring.profiles.active"
)

// These bound the work that a circular or explosive placeholder can cause.
const (
	maxPlaceholders = 32
	maxValueLength  = 4096
)

var (
	errNotSet = errors.New("it is not set")
	// placeholder matches an innermost ${name} or ${name:default} of Spring's, or a $(NAME) of Kubernetes'.
	placeholder = regexp.MustCompile(`\$\{([^${}:]+)(:[^${}]*)?\}|\$\(([^$()]+)\)`)
)

// canonical makes the spellings of a property that Spring binds alike compare equal.
func canonical(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// setting is a property's value and where it was found.
type setting struct {
	text, origin string
	// hidden is set where the origin holds a value that we cannot see.
	hidden bool
}

// layer is one source of properties.
type layer struct {
	values map[string]setting
	// profile is the expression under which the layer applies, if any.
	profile string
}

func newLayer() layer { return layer{values: map[string]setting{}} }

func (l layer) set(name, text, origin string) {
	l.values[canonical(name)] = setting{text: strings.TrimSpace(text), origin: origin}
}

// get also reads a list, whose items are name[0], name[1] and so on.
func (l layer) get(name string) (setting, bool) {
	if s, found := l.values[canonical(name)]; found {
		return s, true
	}
	var list setting
	var items []string
	for {
		item, found := l.values[canonical(fmt.Sprint(name, len(items)))]
		if !found {
			list.text = strings.Join(items, ",")
			return list, len(items) > 0
		}
		list.origin, list.hidden = item.origin, list.hidden || item.hidden
		items = append(items, item.text)
	}
}

// springConfig is what we can see of one application's properties.
type springConfig struct {
	// layers run from the lowest precedence to the highest.
	layers []layer
	// unseen names sources that may set any property.
	unseen []string
	// packaged is set if the application's own files are among the layers, so that an unset property has its default.
	packaged bool
	// profiles are the active ones; nil where not known.
	profiles []string
}

// activate works out the active profiles, unless they are given.
func (c *springConfig) activate(given []string) {
	if len(given) == 0 {
		active, err := c.resolve(activeProfiles)
		if err != nil {
			return
		}
		given = []string{active.text}
	}
	profiles := splitList(strings.Join(given, ","))
	for _, profile := range slices.Clone(profiles) {
		if group, err := c.resolve("spring.profiles.group." + profile); err == nil {
			profiles = append(profiles, splitList(group.text)...)
		}
	}
	if included, err := c.resolve("spring.profiles.include"); err == nil {
		profiles = append(profiles, splitList(included.text)...)
	}
	c.profiles = profiles
}

// resolve returns a property with its placeholders filled in. Errors hold no values, which may be secret.
func (c *springConfig) resolve(name string) (setting, error) {
	s, err := c.find(name)
	if err != nil {
		return s, err
	}
	for range maxPlaceholders {
		if len(s.text) > maxValueLength {
			break
		}
		match := placeholder.FindStringSubmatch(s.text)
		if match == nil {
			return s, nil
		}
		wanted := cmp.Or(match[1], match[3])
		filler, err := c.find(wanted)
		if fallback, has := strings.CutPrefix(match[2], ":"); has && errors.Is(err, errNotSet) && len(c.unseen) == 0 {
			filler, err = setting{text: strings.TrimSpace(fallback)}, nil
		}
		if err != nil {
			return s, fmt.Errorf("%s takes it from %s, which cannot be resolved", s.origin, wanted)
		}
		s.text = strings.Replace(s.text, match[0], filler.text, 1)
	}
	return s, fmt.Errorf("its value in %s is circular or too long", s.origin)
}

func (c *springConfig) find(name string) (setting, error) {
	for _, l := range slices.Backward(c.layers) {
		s, found := l.get(name)
		switch {
		case !found:
		case l.profile != "" && c.profiles == nil:
			return s, fmt.Errorf("%s sets it for the profile %q; name the active profiles with --spring.profile", s.origin, l.profile)
		case strings.ContainsAny(l.profile, "()$"):
			return s, fmt.Errorf("%s sets it under the profile expression %q, which lint does not evaluate", s.origin, l.profile)
		case l.profile != "" && !c.matches(l.profile):
		case s.hidden:
			return s, fmt.Errorf("it comes from %s", s.origin)
		default:
			return s, nil
		}
	}
	return setting{}, errNotSet
}

// matches evaluates a profile expression without brackets.
func (c *springConfig) matches(expression string) bool {
	fails := func(term string) bool {
		name, negated := strings.CutPrefix(strings.TrimSpace(term), "!")
		return slices.Contains(c.profiles, strings.TrimSpace(name)) == negated
	}
	return slices.ContainsFunc(splitList(strings.ReplaceAll(expression, "|", ",")), func(alternative string) bool {
		return !slices.ContainsFunc(strings.Split(alternative, "&"), fails)
	})
}

func splitList(list string) []string {
	items := []string{}
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
