package openapi

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z]{2})([A-Z][a-z]{2})`)
	notInWord = regexp.MustCompile(`[^a-z0-9]+`)
	notInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
)

// snakeCase turns getHTTPStatus, or issues/list-comments, into lower-case words joined by _.
func snakeCase(name string) string {
	spaced := wordStart.ReplaceAllString(name, "${1}${3} ${2}${4}")
	return strings.Trim(notInWord.ReplaceAllString(strings.ToLower(spaced), "_"), "_")
}

// argumentName keeps the API's own name as far as a slot and every model provider allow.
func argumentName(name string) string {
	if name = notInName.ReplaceAllString(strings.TrimLeft(strings.TrimRight(name, "[]"), "$@"), "_"); name == "" {
		return "value"
	}
	return name[:min(len(name), 56)]
}

// names are those that are taken. Two that differ only by case count as one.
type names map[string]bool

// claim takes the first choice that is free, or else numbers the last.
func (taken names) claim(choices ...string) string {
	last := choices[len(choices)-1]
	for i := 0; ; i++ {
		name := last + "_" + strconv.Itoa(i-len(choices)+2)
		if i < len(choices) {
			name = choices[i]
		}
		if folded := strings.ToLower(name); !taken[folded] {
			taken[folded] = true
			return name
		}
	}
}

// pointer is a JSON Pointer to a member.
func pointer(name string) string { return string(jsontext.Pointer("").AppendToken(name)) }
