package markdown

import (
	"bufio"
	"bytes"
	"html"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gmhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxDepth is how deep quotes, lists and emphasis nest before they are flattened.
const maxDepth = 12

// commonMark is goldmark's default parser less its two for HTML, so tags are text.
// It also finds tables.
var commonMark = sync.OnceValue(func() parser.Parser {
	isHTML := func(p util.PrioritizedValue) bool {
		return p.Value == parser.NewHTMLBlockParser() || p.Value == parser.NewRawHTMLParser()
	}
	return parser.NewParser(
		parser.WithBlockParsers(slices.DeleteFunc(parser.DefaultBlockParsers(), isHTML)...),
		parser.WithInlineParsers(slices.DeleteFunc(parser.DefaultInlineParsers(), isHTML)...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		parser.WithParagraphTransformers(util.Prioritized(tableFinder{}, 200)),
	)
})

// parse returns the safe tree, and whether anything had to be left out of it.
func parse(source string) (tree []node, altered bool) {
	b := builder{source: []byte(source)}
	context := parser.NewContext()
	tree = b.blocks(commonMark().Parse(text.NewReader(b.source), parser.WithContext(context)), 0)
	for _, reference := range context.References() {
		b.destination(reference.Destination())
	}
	return tree, b.altered
}

type builder struct {
	source   []byte
	altered  bool
	urlBytes int
}

func (b *builder) blocks(parent ast.Node, depth int) []node {
	var nodes []node
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		switch n := child.(type) {
		case *ast.Paragraph, *ast.TextBlock:
			if children := b.inlines(n, depth+1, false); len(children) > 0 {
				nodes = append(nodes, node{kind: paragraph, children: children})
			}
		case *ast.Heading:
			nodes = append(nodes, node{kind: heading, level: n.Level, children: b.inlines(n, depth+1, false)})
		case *ast.ThematicBreak:
			nodes = append(nodes, node{kind: rule})
		case *ast.CodeBlock:
			nodes = append(nodes, b.codeBlock(n, ""))
		case *ast.FencedCodeBlock:
			nodes = append(nodes, b.codeBlock(n, string(n.Language(b.source))))
		case *tablePart:
			nodes = append(nodes, b.tablePart(n, depth))
		case *ast.Blockquote, *ast.List, *ast.ListItem:
			nodes = append(nodes, b.container(n, depth)...)
		}
	}
	return nodes
}

func (b *builder) container(n ast.Node, depth int) []node {
	// An item is kept whenever its list was.
	if depth > maxDepth || depth == maxDepth && n.Kind() != ast.KindListItem {
		b.altered = true
		return b.blocks(n, maxDepth+1)
	}
	container := node{kind: quote, children: b.blocks(n, depth+1)}
	switch n := n.(type) {
	case *ast.ListItem:
		container.kind = item
	case *ast.List:
		container.kind, container.tight = list, n.IsTight
		if n.IsOrdered() {
			container.start = &n.Start
		}
	}
	return []node{container}
}

func (b *builder) codeBlock(n ast.Node, language string) node {
	return node{kind: codeBlock, language: language, text: strings.TrimSuffix(string(n.Lines().Value(b.source)), "\n")}
}

func (b *builder) inlines(parent ast.Node, depth int, inLink bool) []node {
	nodes := joinRuns(b.appendInlines(nil, parent, depth, inLink))
	if inLink {
		return nodes
	}
	return linkBareURLs(nodes)
}

func (b *builder) appendInlines(nodes []node, parent ast.Node, depth int, inLink bool) []node {
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		switch n := child.(type) {
		case *ast.Text:
			nodes = append(nodes, node{text: unescape(n.Value(b.source))})
			if n.HardLineBreak() {
				nodes = append(nodes, node{kind: lineBreak})
			} else if n.SoftLineBreak() {
				nodes = append(nodes, node{text: "\n"})
			}
		case *ast.CodeSpan:
			for part := n.FirstChild(); part != nil; part = part.NextSibling() {
				if line, ok := part.(*ast.Text); ok {
					nodes = append(nodes, node{kind: code, text: strings.ReplaceAll(string(line.Value(b.source)), "\n", " ")})
				}
			}
		case *ast.Emphasis:
			if depth > maxDepth+2 {
				b.altered = true
				nodes = b.appendInlines(nodes, n, depth, inLink)
			} else if children := b.inlines(n, depth+1, inLink); len(children) > 0 {
				nodes = append(nodes, node{kind: [...]kind{em, strong}[n.Level-1], children: children})
			}
		case *ast.Link:
			nodes = b.appendLink(nodes, n, n.Destination, depth, inLink)
		case *ast.Image:
			nodes = b.appendLink(nodes, n, n.Destination, depth, inLink)
		case *ast.AutoLink:
			nodes = append(nodes, b.autoLink(n, inLink))
		}
	}
	return nodes
}

// appendLink keeps the words of a link or image whose address is refused.
func (b *builder) appendLink(nodes []node, n ast.Node, destination []byte, depth int, inLink bool) []node {
	url := b.destination(destination)
	if url == "" || inLink {
		return b.appendInlines(nodes, n, depth, inLink)
	}
	children := b.inlines(n, depth+1, true)
	if len(children) == 0 {
		children = []node{{text: url}}
	}
	return append(nodes, node{kind: link, url: url, children: children})
}

func (b *builder) autoLink(n *ast.AutoLink, inLink bool) node {
	label := node{text: string(n.Label(b.source))}
	url := label.text
	if n.AutoLinkType == ast.AutoLinkEmail {
		url = "mailto:" + url
	}
	if url = safeURL(url); url == "" || inLink {
		b.altered = true
		return label
	}
	return node{kind: link, url: url, children: []node{label}}
}

// destination returns a link's address, or "" if it is refused. One long
// reference can be used thousands of times, so addresses share a budget.
func (b *builder) destination(raw []byte) string {
	var url string
	if b.urlBytes += len(raw); b.urlBytes <= maxOutputBytes {
		url = safeURL(unescape(raw))
	}
	b.altered = b.altered || url == ""
	return url
}

// unescape resolves backslashes and entities. Only goldmark's HTML writer does
// both in one pass, as `\&amp;` needs.
func unescape(source []byte) string {
	if !bytes.ContainsAny(source, `\&`) {
		return string(source)
	}
	var escaped strings.Builder
	buffer := bufio.NewWriterSize(&escaped, len(source))
	gmhtml.DefaultWriter.Write(buffer, source)
	_ = buffer.Flush() // a strings.Builder cannot fail
	return html.UnescapeString(escaped.String())
}

// joinRuns merges neighbouring texts, and neighbouring code spans, whose
// backticks would run together when written.
func joinRuns(nodes []node) []node {
	joined := nodes[:0]
	for i := 0; i < len(nodes); {
		n := nodes[i]
		if n.kind != plain && n.kind != code {
			joined = append(joined, n)
			i++
			continue
		}
		var run strings.Builder
		for ; i < len(nodes) && (nodes[i].kind == n.kind || nodes[i].kind == plain && nodes[i].text == ""); i++ {
			run.WriteString(nodes[i].text)
		}
		if n.text = run.String(); n.text != "" {
			joined = append(joined, n)
		}
	}
	return joined
}
