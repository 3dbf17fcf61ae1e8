package markdown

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

// wireNode is any node but plain text, which is sent as a bare string.
type wireNode struct {
	Type     kind   `json:"type"`
	Children []any  `json:"children,omitzero"` // code has its text as its one child
	URL      string `json:"url,omitzero"`
	Start    *int   `json:"start,omitzero"`
}

func wireNodes(nodes []node) (wire []any) {
	for _, n := range nodes {
		switch {
		case n.kind == plain:
			wire = append(wire, n.text)
		case n.text != "":
			wire = append(wire, wireNode{Type: n.kind, Children: []any{n.text}})
		default:
			wire = append(wire, wireNode{n.kind, wireNodes(n.children), n.url, n.start})
		}
	}
	return wire
}
