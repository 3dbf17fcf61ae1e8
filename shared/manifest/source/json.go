package source

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/manifest/internal/phrase"
)

type jsonReader struct {
	*jsontext.Decoder
	text    string
	counted int // how much of text has been counted into line
	line    int
}

func readJSON(text string) (*node, *Fault) {
	r := &jsonReader{Decoder: jsontext.NewDecoder(strings.NewReader(text)), text: text, line: 1}
	root, fault := r.value()
	if fault != nil {
		return nil, fault
	}
	if rest := strings.TrimSpace(text[r.InputOffset():]); rest != "" {
		return nil, faultAt(r.lineAt(strings.LastIndex(text, rest)), "is not valid JSON: there is more text after the closing }")
	}
	return root, nil
}

func (r *jsonReader) lineAt(offset int) int {
	if offset = min(offset, len(r.text)); offset > r.counted {
		r.line += strings.Count(r.text[r.counted:offset], "\n")
		r.counted = offset
	}
	return r.line
}

// next reads a token. Its text is that of a scalar.
func (r *jsonReader) next() (*node, *Fault) {
	token, err := r.ReadToken()
	if err != nil {
		return nil, r.explain(err)
	}
	n := &node{line: r.lineAt(int(r.InputOffset())), text: token.String()}
	switch token.Kind() {
	case '"':
		n.kind = stringKind
	case '0':
		n.kind = number
	case 't', 'f':
		n.kind = boolean
	case 'n':
		n.kind = null
	case '[':
		n.kind, n.text = list, ""
	case '{':
		n.kind, n.text = object, ""
	}
	return n, nil
}

func (r *jsonReader) value() (*node, *Fault) {
	n, fault := r.next()
	if fault != nil || n.kind != list && n.kind != object {
		return n, fault
	}
	if r.StackDepth() > maxDepth {
		return nil, tooDeep(n.line)
	}
	for r.PeekKind() != ']' && r.PeekKind() != '}' {
		var m member
		if n.kind == object {
			key, fault := r.next()
			if fault != nil {
				return nil, fault
			}
			m.name, m.line = key.text, key.line
		}
		if m.value, fault = r.value(); fault != nil {
			return nil, fault
		}
		if n.kind == list {
			m.line = m.value.line
		}
		if fault := n.add(m); fault != nil {
			return nil, fault
		}
	}
	_, fault = r.next()
	return n, fault
}

func (r *jsonReader) explain(err error) *Fault {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || errors.Is(err, io.ErrUnexpectedEOF) {
		return faultAt(r.lineAt(len(strings.TrimRight(r.text, "\n"))), "is not valid JSON: it ends before its last } or ]")
	}
	offset := min(int(syntax.ByteOffset), len(r.text))
	fault := faultAt(r.lineAt(offset), "is not valid JSON: %v", syntax.Err)
	rest := r.text[offset:]
	afterComma := strings.TrimSpace(strings.TrimPrefix(rest, ","))
	switch {
	case errors.Is(err, jsontext.ErrDuplicateName):
		fault.Pointer = string(syntax.JSONPointer)
		fault.Detail = "the key " + phrase.Quote(syntax.JSONPointer.LastToken()) + " is repeated"
	case strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*") || strings.HasPrefix(rest, "#"):
		fault.Detail = "JSON cannot hold comments: remove this one, or write the manifest in YAML"
	case strings.HasPrefix(rest, ",") && strings.IndexAny(afterComma, "]}") == 0:
		fault.Detail = "JSON does not allow a comma before a closing } or ]"
	}
	return fault
}
