package markdown

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// kind is a node's type on the wire.
type kind string

const (
	plain     kind = "" // a bare string
	paragraph kind = "paragraph"
	heading   kind = "heading"
	list      kind = "list"
	item      kind = "item"
	quote     kind = "quote"
	codeBlock kind = "code_block"
	rule      kind = "rule"
	lineBreak kind = "break"
	em        kind = "em"
	strong    kind = "strong"
	code      kind = "code"
	link      kind = "link"
	table     kind = "table" // its first row is the header
	row       kind = "row"
	cell      kind = "cell"
)

type node struct {
	kind     kind
	text     string // of plain text, code and code blocks
	children []node
	url      string
	start    *int // of a numbered list

	// These matter only to the Markdown that is written back.
	level    int
	tight    bool
	language string
}

// appendJSON writes nodes as an array, in which each is a string or
// {type, children?, url?, start?}. Code has its text as its one child.
func appendJSON(out []byte, nodes []node) []byte {
	out = append(out, '[')
	for i, n := range nodes {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == plain {
			out = appendString(out, n.text)
			continue
		}
		out = appendString(append(out, `{"type":`...), string(n.kind))
		if n.text != "" {
			n.children = []node{{text: n.text}}
		}
		if len(n.children) > 0 {
			out = appendJSON(append(out, `,"children":`...), n.children)
		}
		if n.url != "" {
			out = appendString(append(out, `,"url":`...), n.url)
		}
		if n.start != nil {
			out = strconv.AppendInt(append(out, `,"start":`...), int64(*n.start), 10)
		}
		out = append(out, '}')
	}
	return append(out, ']')
}

func appendString(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // bytes that are not UTF-8 become U+FFFD
	return out
}
