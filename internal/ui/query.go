package ui

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/availexporter/availexporter/internal/lifecycle"
)

const (
	maxQueryBytes  = 4096
	maxSearchWords = 10
	defaultLimit   = 1000
	maxLimit       = 10000
	maxPage        = 1_000_000
	maxWindow      = 24 * time.Hour
)

// query is what a request asks to see.
type query struct {
	Search, Namespace, Workload string

	words  []string
	page   int
	limit  int
	window time.Duration // zero fits the history
	values url.Values
}

func parseQuery(raw string) (query, error) {
	if len(raw) > maxQueryBytes {
		return query{}, fmt.Errorf("the query is longer than %d bytes", maxQueryBytes)
	}
	values, err := url.ParseQuery(raw)
	if err != nil {
		return query{}, fmt.Errorf("the query cannot be read: %w", err)
	}
	q := query{Search: values.Get("q"), Namespace: values.Get("namespace"), Workload: values.Get("workload"), values: values}
	if q.words = strings.Fields(strings.ToLower(q.Search)); len(q.words) > maxSearchWords {
		return q, fmt.Errorf("q has more than %d words", maxSearchWords)
	}
	if q.page, err = number(values, "page", 1, maxPage); err != nil {
		return q, err
	}
	if q.limit, err = number(values, "limit", defaultLimit, maxLimit); err != nil {
		return q, err
	}
	if text := values.Get("window"); text != "" {
		window, err := model.ParseDuration(text)
		if q.window = time.Duration(window); err != nil || q.window < time.Minute || q.window > maxWindow {
			return q, fmt.Errorf("window must be a duration from 1m to %s, not %q", model.Duration(maxWindow), text)
		}
	}
	return q, nil
}

func number(values url.Values, name string, fallback, highest int) (int, error) {
	text := values.Get(name)
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > highest {
		return 0, fmt.Errorf("%s must be a whole number from 1 to %d, not %q", name, highest, text)
	}
	return n, nil
}

// cost is how many requests this one counts as.
func (q query) cost() int { return max(1, q.limit/defaultLimit) }

// With links to the same view with one parameter changed.
func (q query) With(name string, value any) string {
	values := maps.Clone(q.values)
	values.Set(name, fmt.Sprint(value))
	return "?" + values.Encode()
}

// Link leads to a route with the same filters.
func (q query) Link(route string) string {
	values := maps.Clone(q.values)
	values.Del("page")
	values.Del("window")
	return strings.TrimSuffix(route+"?"+values.Encode(), "?")
}

func (q query) covers(id lifecycle.WorkloadID) bool {
	return (q.Namespace == "" || q.Namespace == id.Namespace) && (q.Workload == "" || q.Workload == id.Workload)
}

// workloads returns those that match. Where only some instances do, the others are left out.
func (q query) workloads(all []workload) []workload {
	var found []workload
	for _, w := range all {
		if !q.covers(w.WorkloadID) {
			continue
		}
		if rest := missing(q.words, w.searchable); len(rest) > 0 {
			w.Shown = slices.DeleteFunc(slices.Clone(w.Shown), func(i *lifecycle.InstanceStatus) bool {
				return len(missing(rest, func() []string { return []string{i.Target, string(i.State), string(i.Reason)} })) > 0
			})
			if len(w.Shown) == 0 {
				continue
			}
		}
		found = append(found, w)
	}
	return found
}

// entries returns those that match, newest first.
func (q query) entries(journal []lifecycle.Entry) []*lifecycle.Entry {
	found := []*lifecycle.Entry{}
	for i := len(journal) - 1; i >= 0; i-- {
		e := &journal[i]
		searchable := func() []string {
			return []string{e.Namespace + "/" + e.Workload, e.Target, string(e.Kind), string(e.State), string(e.Reason), string(e.Outcome), e.Evidence}
		}
		if q.covers(e.WorkloadID) && len(missing(q.words, searchable)) == 0 {
			found = append(found, e)
		}
	}
	return found
}

// missing returns the words that none of the texts holds.
func missing(words []string, texts func() []string) []string {
	if len(words) == 0 {
		return nil
	}
	text := strings.ToLower(strings.Join(texts(), " "))
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return strings.Contains(text, word) })
}

// paging says which part of a list an answer holds.
type paging struct {
	Page  int `json:"page"`
	Pages int `json:"pages"`
}

func paginate[T any](items []T, page, size int) ([]T, paging) {
	start := min((page-1)*size, len(items))
	return items[start:min(start+size, len(items))], paging{Page: page, Pages: pageCount(len(items), size)}
}

func pageCount(items, size int) int { return max(1, (items+size-1)/size) }
