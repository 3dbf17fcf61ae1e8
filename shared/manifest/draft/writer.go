// Package draft has what the importers share: the writer of a manifest for a person to
// review, and the choice of what goes into it. It does no I/O.
package draft

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// Writer writes YAML by hand, because a draft needs comments, and schemas that
// keep their order and their digits.
type Writer struct{ bytes.Buffer }

// Line writes one line. Text that the importer did not write goes through Scalar or Quote first.
func (w *Writer) Line(depth int, format string, args ...any) {
	w.WriteString(strings.Repeat("  ", depth))
	fmt.Fprintf(w, format+"\n", args...)
}

// Value writes JSON after a key's "name:" or a list's "-". None of its text can be a slot.
func (w *Writer) Value(depth int, lead string, value jsonval.Value) {
	var members []jsonval.Member
	for name, member := range jsonval.Members(value) {
		// How an argument travels is read from the server at each call. Left in, it
		// would tell Tapgate's own MCP clients to send the header too.
		if name != "x-mcp-header" || member.Kind() != '"' {
			members = append(members, jsonval.Member{Name: name, Value: member})
		}
	}
	nested := slices.ContainsFunc(members, func(m jsonval.Member) bool { return m.Value.Kind() == '{' || m.Value.Kind() == '[' })
	switch kind := value.Kind(); {
	case kind == '[' && !nested:
		elements := make([]string, len(members))
		for i, member := range members {
			elements[i] = leaf(member.Value)
		}
		w.Line(depth, "%s [%s]", lead, strings.Join(elements, ", "))
	case kind == '{' && len(members) == 0:
		w.Line(depth, "%s {}", lead)
	case kind == '{' || kind == '[':
		w.Line(depth, "%s", lead)
		for _, member := range members {
			if lead = "-"; kind == '{' {
				lead = Scalar(member.Name) + ":"
			}
			w.Value(depth+1, lead, member.Value)
		}
	default:
		w.Line(depth, "%s %s", lead, leaf(value))
	}
}

func leaf(value jsonval.Value) string {
	if value.Kind() == '"' {
		return Scalar(jsonval.String(value))
	}
	return string(value)
}

// Scalar leaves bare only what no YAML reader could take for anything but text.
func Scalar(text string) string {
	const letters = "abcdefghijklmnopqrstuvwxyz_$"
	lower := strings.ToLower(text)
	if strings.IndexAny(lower, letters) != 0 || lower[0] == '_' || strings.HasSuffix(text, " ") ||
		strings.Trim(lower, letters+"0123456789-./ ") != "" ||
		slices.Contains([]string{"true", "false", "null", "yes", "no", "on", "off", "y", "n"}, lower) {
		return Quote(text)
	}
	return text
}

// Quote writes text that stays text.
func Quote(text string) string { return Template(Inert(text)) }

// Template writes text whose slots are meant. Any part that the importer did not write must be Inert.
func Template(text string) string {
	return strconv.Quote(text) // each of Go's escapes is one of YAML's
}

// Inert breaks up "{{". Otherwise a server could write {{env.NAME}} in a
// description, and have `tapgate apply` show that variable to a model.
func Inert(text string) string {
	for strings.Contains(text, "{{") {
		text = strings.ReplaceAll(text, "{{", "{ {")
	}
	return text
}

// AppID makes an app's id of its name.
func AppID(name string) string {
	id := regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(name), "-")
	id = strings.TrimLeft(id, "-0123456789")
	return cmp.Or(strings.TrimRight(id[:min(len(id), 32)], "-"), "app")
}

// SecretName spells the name of a header or a parameter as that of a secret or a variable.
func SecretName(name string) string {
	return regexp.MustCompile(`[^A-Z0-9]`).ReplaceAllString(strings.ToUpper(name), "_")
}
