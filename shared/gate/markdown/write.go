package markdown

import (
	"strconv"
	"strings"
	"unicode"
)

// write turns a safe tree back into Markdown.
func write(blocks []node) string { return writeBlocks(blocks, "\n\n") }

func writeBlocks(blocks []node, gap string) string {
	written := make([]string, len(blocks))
	alternate := false
	for i, n := range blocks {
		switch n.kind {
		case heading:
			written[i] = strings.Repeat("#", n.level) + " " + strings.ReplaceAll(writeInlines(n.children, false), "\n", " ")
		case rule:
			written[i] = "___"
		case codeBlock:
			written[i] = writeCodeBlock(n)
		case table:
			written[i] = writeTable(n)
		case quote:
			written[i] = indent(write(n.children), "> ", "> ")
		case list:
			// Only a change of marker keeps two lists in a row apart.
			alternate = i > 0 && blocks[i-1].kind == list && !alternate
			written[i] = writeList(n, alternate)
		default:
			written[i] = writeInlines(n.children, false)
		}
	}
	return strings.Join(written, gap)
}

func writeList(n node, alternate bool) string {
	bullet, dot, gap := "- ", ". ", "\n\n"
	if alternate {
		bullet, dot = "+ ", ") "
	}
	if n.tight {
		gap = "\n"
	}
	items := make([]string, len(n.children))
	for i, child := range n.children {
		marker := bullet
		if n.start != nil {
			const largestMarker = 999_999_999
			marker = strconv.Itoa(min(*n.start+i, largestMarker)) + dot
		}
		// Blocks that touch can be read as one, except a list under a line of text.
		inner := "\n\n"
		if blocks := child.children; len(blocks) == 2 && blocks[0].kind == paragraph && interrupts(blocks[1]) {
			inner = gap
		}
		items[i] = indent(writeBlocks(child.children, inner), marker, strings.Repeat(" ", len(marker)))
	}
	return strings.Join(items, gap)
}

// interrupts reports whether n is a list that may start right under a paragraph.
func interrupts(n node) bool {
	return n.kind == list && (n.start == nil || *n.start == 1) && len(n.children[0].children) > 0
}

func indent(text, first, others string) string {
	return first + strings.ReplaceAll(text, "\n", "\n"+others)
}

func writeCodeBlock(n node) string {
	fence := backticks(n.text, 3)
	if strings.ContainsFunc(n.language, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("+#-", r)
	}) {
		n.language = ""
	}
	return fence + n.language + "\n" + n.text + "\n" + fence
}

// backticks returns a run of them longer than any in text.
func backticks(text string, atLeast int) string {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		atLeast = max(atLeast, len(run)+1)
	}
	return strings.Repeat("`", atLeast)
}

func writeInlines(nodes []node, inLink bool) string {
	var out strings.Builder
	for i, n := range nodes {
		switch n.kind {
		case lineBreak:
			out.WriteString("\\\n")
		case em:
			out.WriteString("*" + writeInlines(n.children, inLink) + "*")
		case strong:
			out.WriteString("**" + writeInlines(n.children, inLink) + "**")
		case link:
			out.WriteString(writeLink(n))
		case code:
			out.WriteString(writeCode(n.text, inLink))
		default:
			text := escape(n.text)
			if i+1 < len(nodes) && strings.HasSuffix(text, "!") { // before a link, it would make an image
				text = text[:len(text)-1] + `\!`
			}
			out.WriteString(text)
		}
	}
	return out.String()
}

func writeLink(n node) string {
	if len(n.children) == 1 && n.children[0].kind == plain && n.children[0].text == n.url {
		return "<" + n.url + ">"
	}
	return "[" + writeInlines(n.children, true) + "](" + escapeAny(n.url, "()&") + ")"
}

func writeCode(text string, inLink bool) string {
	// In a link's words, a bracket in code could still end the label of a
	// definition.
	if inLink && strings.Contains(text, "]") {
		return escape(text)
	}
	fence := backticks(text, 1)
	if strings.ContainsAny(text[:1]+text[len(text)-1:], "` ") && strings.TrimSpace(text) != "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// escape keeps text from being read as markup. "<" becomes an entity, which
// holds even in dialects where a backslash does not escape it.
func escape(text string) string {
	text = escapeAny(text, "\\`*_[]&#|~")
	lines := strings.Split(strings.ReplaceAll(text, "\r", " "), "\n")
	for i, line := range lines {
		marker := strings.TrimLeft(line, "0123456789")
		switch {
		case line == "" && 0 < i && i < len(lines)-1:
			line = "&#32;"
		case line == "":
		case line[0] == ' ' && i > 0, line[0] == '\t', strings.HasPrefix(line, "  "):
			line = "&#" + strconv.Itoa(int(line[0])) + ";" + line[1:]
		case marker != line && (strings.HasPrefix(marker, ".") || strings.HasPrefix(marker, ")")):
			line = line[:len(line)-len(marker)] + `\` + marker
		case strings.ContainsRune("-+=>:", rune(line[0])):
			line = `\` + line
		}
		lines[i] = line
	}
	// An address that a dialect links by itself could swallow the backtick after it.
	return strings.NewReplacer("<", "&lt;", "://", `:\//`, "www.", `www\.`).Replace(strings.Join(lines, "\n"))
}

func escapeAny(text, special string) string {
	var out strings.Builder
	for _, r := range text {
		if strings.ContainsRune(special, r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
