package convert

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/schema"
)

// looseFormats are those for which tools take values that Tapgate would refuse, such as
// a local time with no offset, or a duration of 1.5 seconds. Each has the words that tell
// a model what the keyword did.
var looseFormats = map[string]string{
	"date-time": "An ISO 8601 date and time, such as 2026-10-29T10:10:00Z.",
	"time":      "An ISO 8601 time, such as 10:10:00.",
	"duration":  "Format: duration.",
	"period":    "Format: period.",
	"semver":    "Format: semver.",
}

// otherDialect finds patterns that compile here, but mean something else to their authors:
// a literal between slashes, Python's {,5}, and Java's intersection of classes.
var otherDialect = regexp.MustCompile(`^/\^.*/[a-z]*$|[^\\]\{,\d+\}|&&\[`)

// maxMentionedBytes keeps a long pattern, which would not help a model, out of a description.
const maxMentionedBytes = 200

// loosening takes checks out of one schema.
type loosening struct {
	patterns schema.PatternBudget
	notes    []string
}

// leaveToTool takes out the checks that Tapgate cannot make as the tool does. The
// schema then accepts all that it did before.
func leaveToTool(nodes []*node) (notes []string) {
	var l loosening
	for _, n := range nodes {
		l.dropFormat(n)
		l.dropPattern(n)
		l.dropNamePatterns(n)
	}
	for _, n := range nodes {
		l.dropReversals(n)
	}
	return l.notes
}

func (l *loosening) note(n *node, at jsontext.Pointer, reason string) {
	l.notes = append(l.notes, fmt.Sprintf("%s is left for the tool to check, because %s", at, reason))
	markLoose(n)
}

func markLoose(n *node) {
	if !n.loose {
		n.loose = true
		for _, user := range n.users {
			markLoose(user)
		}
	}
}

func (l *loosening) dropFormat(n *node) {
	format := jsonval.String(n.value("format"))
	if words := looseFormats[format]; words != "" {
		n.remove("format")
		mention(n, words)
		l.note(n, n.at.AppendToken("format"), "tools differ on what a "+format+" is")
	}
}

func (l *loosening) canCheck(pattern string) bool {
	return !otherDialect.MatchString(pattern) && l.patterns.Admit(pattern) == nil
}

const cannotRun = "Tapgate cannot run that pattern"

func (l *loosening) dropPattern(n *node) {
	pattern := jsonval.String(n.value("pattern"))
	if pattern == "" || l.canCheck(pattern) {
		return
	}
	n.remove("pattern")
	if len(pattern) <= maxMentionedBytes {
		mention(n, "Must match the pattern "+pattern)
	}
	l.note(n, n.at.AppendToken("pattern"), cannotRun)
}

// dropNamePatterns also lets in unlisted names, since any of them may be one that the pattern allowed.
func (l *loosening) dropNamePatterns(n *node) {
	k := n.get("patternProperties")
	if k == nil {
		return
	}
	count := len(k.subschemas)
	k.subschemas = slices.DeleteFunc(k.subschemas, func(child *node) bool {
		if l.canCheck(child.name) {
			return false
		}
		l.note(n, child.at, cannotRun)
		return true
	})
	if len(k.subschemas) < count {
		n.set("additionalProperties", jsonval.Value("true"))
	}
}

// dropReversals handles the keywords under which a subschema that accepts more makes
// the whole accept less. Two branches of a oneOf, say, may have differed only by a pattern.
func (l *loosening) dropReversals(n *node) {
	const reason = "it depends on another check that is"
	isLoose := func(name string) bool {
		return slices.ContainsFunc(n.subschemas(name), func(child *node) bool { return child.loose })
	}
	drop := func(names ...string) {
		if n.remove(names...) != nil {
			l.note(n, n.at.AppendToken(names[0]), reason)
		}
	}
	if isLoose("not") {
		drop("not")
	}
	if isLoose("if") {
		drop("if", "then", "else")
	}
	if isLoose("contains") {
		drop("maxContains")
	}
	if isLoose("oneOf") {
		drop("anyOf") // an object can hold only one
		n.get("oneOf").name = "anyOf"
	}
}

// mention adds a sentence to the description, so that a model still learns the rule.
func mention(n *node, sentence string) {
	if before := strings.TrimSpace(jsonval.String(n.value("description"))); before != "" {
		sentence = strings.TrimSuffix(before, ".") + ". " + sentence
	}
	n.set("description", jsonval.Of(sentence))
}
