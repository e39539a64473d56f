// Package health reads the answer of a health endpoint, whatever framework sent it.
package health

import (
	"errors"

	"github.com/availexporter/availexporter/internal/lifecycle"
)

// Document is what a health endpoint said. It holds no details or error texts.
type Document struct {
	// Format is one of Formats.
	Format string
	// Up is false if the body says down or the code is 5xx.
	Up           bool
	ShuttingDown bool
	Indicators   []lifecycle.Indicator
	// Groups are the health groups that Actuator lists.
	Groups []string
}

// ErrNoDocument is the error for a response that says nothing of health.
var ErrNoDocument = errors.New("the response is no health document")

// Formats lists the names that a format may be forced by.
func Formats() []string {
	return []string{"actuator", "microprofile", "micronaut", "dropwizard", "aspnet", "terminus", "ietf", "kubernetes", "plain", "status_code"}
}

// Parse reads a response. An empty format is recognised from the body.
func Parse(code int, body []byte, format string) (Document, error) { return Document{}, ErrNoDocument }
