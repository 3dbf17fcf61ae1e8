package source

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"

	"github.com/tapgate-dev/tapgate/shared/manifest/internal/phrase"
)

const (
	// maxKeys bounds one object's keys, and so the work of merging it.
	maxKeys = 2000
	// maxMarks bounds memory: the library builds every node before any can be checked.
	maxMarks = 60_000
)

// The library ends a line at three characters that are plain text in YAML 1.2, so
// what an editor shows as a comment could hold a key. While it parses, they are
// swapped for code points that Unicode reserves for a program's own use.
var (
	hideSeparators    = strings.NewReplacer("\u0085", "\ufdd0", "\u2028", "\ufdd1", "\u2029", "\ufdd2")
	restoreSeparators = strings.NewReplacer("\ufdd0", "\u0085", "\ufdd1", "\u2028", "\ufdd2", "\u2029")
)

// readYAML works on the library's nodes, because decoding into Go values would
// lose the lines, the order of keys and the digits of numbers.
func readYAML(text string) (root *node, fault *Fault) {
	number, marks := 0, 0
	for line := range strings.Lines(text) {
		if number, marks = number+1, marks+marksIn(line); marks > maxMarks {
			return nil, faultAt(number, "has more than %d brackets, commas and other marks of YAML: write so dense a manifest in JSON", maxMarks)
		}
	}
	input := hideSeparators.Replace(text)
	if prologue, _, _ := strings.Cut(input, "\n---"); strings.Contains("\n"+prologue, "\n%YAML 1.2") {
		input = strings.Replace(input, "%YAML 1.2", "%YAML 1.1", 1) // the only version that the library lets a file declare
	}
	documents, err := yaml.NewLoader(strings.NewReader(input), yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(maxDepth))))
	for err == nil {
		var document yaml.Node
		if err = documents.Load(&document); err != nil || isBlank(document.Content[0]) {
			continue
		}
		if root != nil {
			return nil, faultAt(document.Content[0].Line, "a second document starts here: a file holds one manifest")
		}
		if root, fault = (anchors{}).convert(document.Content[0]); fault != nil {
			return nil, fault
		}
	}
	switch {
	case !errors.Is(err, io.EOF):
		return nil, explainYAML(err, text)
	case root == nil:
		return nil, faultAt(1, "is empty")
	default:
		return root, nil
	}
}

// marksIn counts the characters that may begin or end a value.
func marksIn(line string) int {
	marks := (strings.Count(line, `"`) + strings.Count(line, "'")) / 2
	for word := range strings.FieldsSeq(line) {
		if strings.IndexAny(word, "-!&*#?|>") == 0 {
			marks++
		}
	}
	for _, sign := range []string{",", ":", "[", "]", "{", "}"} {
		marks += strings.Count(line, sign)
	}
	return marks
}

// isBare reports whether n is a scalar with no quotes, tag, | or >.
func isBare(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Style == 0 }

func isBlank(n *yaml.Node) bool { return isBare(n) && n.Value == "" }

// anchors holds each anchored value that has been converted, for its aliases to share.
type anchors map[*yaml.Node]*node

func (a anchors) convert(from *yaml.Node) (n *node, fault *Fault) {
	tagged := from.Style&yaml.TaggedStyle != 0 || from.Tag == "!"
	switch {
	case tagged && (from.Tag != "!!stringKind" || from.Kind != yaml.ScalarNode):
		fault = faultAt(from.Line, "the tag %s is not supported (put quotes around text that starts with !)", phrase.Quote(from.Tag))
	case from.Kind == yaml.AliasNode:
		if n = a[from.Alias]; n == nil {
			fault = faultAt(from.Line, "the alias %s is inside its own anchor", phrase.Quote("*"+from.Value))
		}
	case from.Kind == yaml.MappingNode:
		n, fault = a.mapping(from)
	case from.Kind == yaml.SequenceNode:
		n, fault = a.sequence(from)
	case isBare(from) && strings.Contains(from.Value, "\t"):
		fault = faultAt(from.Line, "has a tab inside text with no quotes: use a space, or put quotes around the whole value")
	case cutsText(from, false):
		fault = faultAt(from.Line, readAsComment)
	default:
		n = scalar(from)
	}
	if from.Anchor != "" {
		a[from] = n
	}
	return n, fault
}

func (a anchors) sequence(from *yaml.Node) (*node, *Fault) {
	n := &node{kind: list, line: from.Line, members: make([]member, 0, len(from.Content))}
	for _, element := range from.Content {
		value, fault := a.convert(element)
		if fault == nil {
			fault = n.add(member{line: element.Line, value: value})
		}
		if fault != nil {
			return nil, fault
		}
	}
	return n, nil
}

// mapping applies << merges. A key that is written out wins over a merged one,
// and an earlier merged one wins over a later.
func (a anchors) mapping(from *yaml.Node) (*node, *Fault) {
	var members []member
	places, written := map[string]int{}, map[string]int{}
	put := func(m member, replace bool) {
		if i, has := places[m.name]; !has {
			places[m.name] = len(members)
			members = append(members, m)
		} else if replace {
			members[i] = m
		}
	}
	for pair := range slices.Chunk(from.Content, 2) {
		keyLine := pair[0].Line
		if detail := needsQuotes(from, pair[0], pair[1]); detail != "" {
			return nil, &Fault{Line: keyLine, Detail: detail}
		}
		key, fault := a.convert(pair[0])
		if fault != nil {
			return nil, fault
		}
		value, fault := a.convert(pair[1])
		if fault != nil {
			return nil, fault
		}
		if key.kind >= list {
			return nil, faultAt(keyLine, "a key must be text, not %s", key.kind)
		}
		if first, repeated := written[key.text]; repeated {
			return nil, faultAt(keyLine, "the key %s is repeated: it is also on line %d", phrase.Quote(key.text), first)
		}
		if written[key.text] = keyLine; len(written) > maxKeys {
			return nil, faultAt(keyLine, "an object has more than %d keys", maxKeys)
		}
		if key.bare && key.text == "<<" {
			sources := []member{{value: value}}
			if value.kind == list {
				sources = value.members
			}
			for _, source := range sources {
				if source.value.kind != object {
					return nil, faultAt(keyLine, "<< merges an object or a list of objects, not %s", source.value.kind)
				}
				for _, m := range source.value.members {
					put(m, false)
				}
			}
			continue
		}
		put(member{name: key.text, line: keyLine, value: value}, true)
	}
	n := &node{kind: object, line: from.Line}
	for _, m := range members {
		if fault := n.add(m); fault != nil {
			return nil, fault
		}
	}
	return n, nil
}

// yamlNumber is the core schema of YAML 1.2, in which on, no and 1_000 are text.
var yamlNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|0o[0-7]+|0x[0-9a-fA-F]+|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
})

func scalar(from *yaml.Node) *node {
	if isBlank(from) {
		return &node{kind: empty, line: from.Line}
	}
	n := &node{kind: stringKind, text: from.Value, bare: isBare(from), line: from.Line}
	if strings.ContainsAny(n.text, "\ufdd0\ufdd1\ufdd2") {
		n.text = restoreSeparators.Replace(n.text)
	}
	if !n.bare {
		return n
	}
	switch n.text {
	case "null", "Null", "NULL", "~":
		n.kind = null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		n.kind = boolean
	default:
		if strings.IndexAny(n.text, "+-.0123456789") == 0 && yamlNumber().MatchString(n.text) {
			n.kind = number
		}
	}
	return n
}

// jsonNumber respells +1, .5 and 1. as JSON has them, and leaves the digits alone.
func jsonNumber(written string) string {
	unsigned, negative := strings.CutPrefix(strings.TrimPrefix(written, "+"), "-")
	if strings.HasPrefix(unsigned, ".") {
		unsigned = "0" + unsigned
	}
	if whole, rest, ok := strings.Cut(unsigned, "."); ok && strings.IndexAny(rest, "0123456789") != 0 {
		unsigned = whole + rest
	}
	if negative {
		return "-" + unsigned
	}
	return unsigned
}
