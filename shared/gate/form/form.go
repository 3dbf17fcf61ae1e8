// Package form turns the schema of an MCP elicitation into the fields of a form
// card, and a person's answer into the content that the tool asked for.
package form

import (
	"strings"
	"unicode/utf8"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// Form is a card's fields, in the schema's order. Its JSON holds all that Fill
// needs, so the schema itself need not be kept.
type Form []Field

// Field is one question.
type Field struct {
	Name        string        `json:"name"`
	Label       string        `json:"label"`
	Description string        `json:"description,omitzero"`
	Kind        Kind          `json:"kind"`
	Required    bool          `json:"required"`
	Default     jsonval.Value `json:"default,omitzero"`
	Options     []Option      `json:"options,omitzero"`
	// Min and Max bound a number's value, a text's characters or a multiselect's
	// choices. They are JSON numbers, and inclusive.
	Min jsonval.Value `json:"min,omitzero"`
	Max jsonval.Value `json:"max,omitzero"`
	// Pattern is a regular expression that a text must match.
	Pattern string `json:"pattern,omitzero"`
}

// Option is one choice. People see the label, and the tool gets the value.
type Option struct {
	Value string `json:"value"`
	Label string `json:"label"`
}

// Kind says which control draws a field, and what it takes.
type Kind string

// The kinds.
const (
	Text        Kind = "text"
	Email       Kind = "email"
	URI         Kind = "uri"
	Date        Kind = "date"
	DateTime    Kind = "date-time"
	Number      Kind = "number"
	Integer     Kind = "integer"
	Boolean     Kind = "boolean"
	Select      Kind = "select"
	Multiselect Kind = "multiselect"
)

const maxTitleRunes = 120

// Heading places an elicitation's message: a short one is the card's title, and
// a longer one its body.
func Heading(message string) (title, body string) {
	message = strings.TrimSpace(message)
	if utf8.RuneCountInString(message) > maxTitleRunes {
		return "", message
	}
	return message, ""
}
