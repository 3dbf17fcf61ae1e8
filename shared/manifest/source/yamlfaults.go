package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/tapgate-dev/tapgate/shared/manifest/internal/phrase"
)

const (
	noBreakSpace  = "holds a no-break space, as text pasted from a web page often does: YAML needs a plain one"
	readAsObject  = "YAML reads {{ as the start of an object here: put quotes around the whole value"
	readAsKey     = "YAML reads ? as the start of a key here: put quotes around the whole value"
	readAsComment = "YAML reads # as the start of a comment here: put quotes around the whole value, or a space after the #"
)

// explainYAML turns the library's syntax error into the likely cause and its fix.
func explainYAML(err error, text string) *Fault {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return faultAt(1, "is not valid YAML")
	}
	lines, at := strings.Split(strings.TrimSuffix(text, "\n"), "\n"), syntax.Mark
	says := func(words string) bool { return strings.Contains(syntax.Message, words) }
	if says("expected ':'") || says("end of stream") || at.Line > len(lines) {
		at = syntax.ContextMark // where the unfinished key, quote or bracket began
	}
	if syntax.Stage == yaml.ReaderStage { // which counts bytes, not lines
		at.Line = 1 + strings.Count(text[:min(at.Index, len(text))], "\n")
	}
	fault := faultAt(min(max(at.Line, 1), len(lines)), "is not valid YAML: %s", syntax.Message)
	// After a no-break space, the library takes the line for text and stops on the next.
	if fault.Line > 1 && says("mapping values") && hasNoBreakSpace(lines[fault.Line-2]) {
		fault.Line--
	}
	line := lines[fault.Line-1]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	before := fmt.Sprintf("%.*s", max(at.Column-1, 0), line) // what comes before the error on its line
	switch {
	case says("max depth"):
		return tooDeep(fault.Line)
	case says("unknown anchor"):
		name := strings.TrimSuffix(strings.TrimPrefix(syntax.Message, "unknown anchor '"), "' referenced")
		fault.Detail = "no anchor " + phrase.Quote("&"+name) + " comes before this alias (put quotes around text that starts with *)"
	case strings.Contains(indent, "\t"):
		fault.Detail = "is indented with a tab: YAML allows only spaces"
	case strings.HasPrefix(line, "```"):
		fault.Detail = "is a Markdown code fence: remove it, and the one at the end"
	case hasNoBreakSpace(line):
		fault.Detail = noBreakSpace
	case strings.HasPrefix(line[len(before):], "{{") || strings.Contains(before, ": {{") || strings.HasPrefix(strings.TrimLeft(before, " -"), "{{"):
		fault.Detail = readAsObject
	case says("mapping keys are not allowed"):
		fault.Detail = readAsKey
	case says("mapping values are not allowed") && strings.Contains(before, ": "):
		fault.Detail += ` (put quotes around a value that holds ": ")`
	case says("cannot start any token") || says("alphabetic or numeric"):
		fault.Detail += " (put quotes around text that starts with a sign)"
	case says("not allowed in this context") || says("expected key") || says("expected '-'") || says("expected ':'") || says("end of stream"):
		fault.Detail += " (check the indentation, and the quotes)"
	}
	return fault
}

// hasNoBreakSpace reports whether one stands where YAML needs a plain space.
func hasNoBreakSpace(line string) bool {
	return strings.HasPrefix(strings.TrimLeft(line, " "), "\u00a0") || strings.Contains(line, ":\u00a0") || strings.Contains(line, "-\u00a0")
}

// needsQuotes describes a pair that is valid YAML but not what its author meant,
// and returns "" for any other.
func needsQuotes(mapping, key, value *yaml.Node) string {
	switch {
	case key.Kind == yaml.MappingNode && mapping.Style&key.Style&yaml.FlowStyle != 0:
		return readAsObject
	case isBlank(key):
		return readAsKey
	case cutsText(value, slices.Contains([]string{"title", "body", "confirmTemplate"}, key.Value)):
		return readAsComment
	default:
		return ""
	}
}

// cutsText reports whether a value's comment is really the rest of its text: one
// with a slot, as in "Refund order #{{id}}", or in wording, as in "Post to #general".
func cutsText(value *yaml.Node, isWording bool) bool {
	comment := strings.TrimPrefix(value.LineComment, "#")
	return comment != "" && strings.IndexAny(comment, " \t#") != 0 && (isWording || strings.Contains(comment, "{{")) &&
		isBare(value) && scalar(value).kind == stringKind
}
