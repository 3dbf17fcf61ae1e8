package call

import (
	"html"
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// escapeMarks begin an escape of a URL, a form, JSON or HTML.
const escapeMarks = `%+\&`

// unescape takes off one layer of those escapes, in any mix.
func unescape(text string) string {
	if !strings.ContainsAny(text, escapeMarks) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for _, plain := range pieces(text) {
		out.WriteString(plain)
	}
	return out.String()
}

// beforeUnescaping turns spans of unescape(text), in order and apart, into spans of text.
func beforeUnescaping(text string, spans []span) []span {
	next, inText, inPlain := 0, 0, 0 // next counts starts and ends
	for written, plain := range pieces(text) {
		for ; next < 2*len(spans); next++ {
			edge, isEnd := &spans[next/2].start, next%2 == 1
			if isEnd {
				edge = &spans[next/2].end
			}
			offset := *edge - inPlain
			if offset > len(plain) || offset == len(plain) && !isEnd {
				break
			}
			if written != plain { // an escape is hidden whole
				if offset = 0; isEnd {
					offset = len(written)
				}
			}
			*edge = inText + offset
		}
		if next == 2*len(spans) {
			break
		}
		inText, inPlain = inText+len(written), inPlain+len(plain)
	}
	return spans
}

// pieces cuts a text into escapes and the runs between them, each with what it stands for.
func pieces(text string) iter.Seq2[string, string] {
	return func(yield func(written, plain string) bool) {
		for rest := text; rest != ""; {
			length, plain := strings.IndexAny(rest, escapeMarks), rest
			if length == 0 {
				length, plain = readEscape(rest)
			} else if length > 0 {
				plain = rest[:length]
			} else {
				length = len(rest)
			}
			if !yield(rest[:length], plain) {
				return
			}
			rest = rest[length:]
		}
	}
}

// readEscape reads the escape that starts the text. A mark that starts none stands for itself.
func readEscape(text string) (length int, plain string) {
	hexAt := func(from, digits int) (uint64, bool) {
		n, err := strconv.ParseUint(text[min(from, len(text)):min(from+digits, len(text))], 16, 16)
		return n, err == nil && len(text) >= from+digits
	}
	const longestEntity = len("&#x10FFFF;")
	switch {
	case text[0] == '+':
		return 1, " "
	case text[0] == '%':
		if b, ok := hexAt(1, 2); ok {
			return 3, string([]byte{byte(b)})
		}
	case text[0] == '&':
		if end := strings.IndexByte(text[:min(len(text), longestEntity)], ';'); end > 0 && !strings.ContainsAny(text[1:end], escapeMarks) {
			return end + 1, html.UnescapeString(text[:end+1])
		}
	case strings.HasPrefix(text, `\x`):
		if b, ok := hexAt(2, 2); ok {
			return 4, string([]byte{byte(b)})
		}
	case strings.HasPrefix(text, `\u`):
		first, ok := hexAt(2, 4)
		if second, paired := hexAt(8, 4); ok && paired && text[6:8] == `\u` && utf16.DecodeRune(rune(first), rune(second)) != utf8.RuneError {
			return 12, string(utf16.DecodeRune(rune(first), rune(second)))
		}
		if ok {
			return 6, string(rune(first))
		}
	case len(text) > 1:
		if i := strings.IndexByte(`"'\/nrt`, text[1]); i >= 0 {
			return 2, "\"'\\/\n\r\t"[i : i+1]
		}
	}
	return 1, text[:1]
}
