package schema

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// The bounds on a pattern with its repeats written out, and on all of a schema's.
const (
	maxPatternSize  = 10_000
	maxPatternsSize = 30_000
)

var errTooManyPatterns = errors.New("is one large pattern too many for a schema: use minLength and maxLength for long repeats")

// patterns compiles the patterns of one schema, each once.
type patterns struct {
	bySource map[string]*pattern
	size     int
}

func (all *patterns) compile(source string) (jsonschema.Regexp, error) {
	if known := all.bySource[source]; known != nil {
		return known, nil
	}
	if all.size > maxPatternsSize {
		return nil, errTooManyPatterns
	}
	p, err := compilePattern(source)
	if err != nil {
		return nil, err
	}
	all.bySource[source], all.size = p, all.size+p.size
	return p, nil
}

// A PatternBudget tells which patterns one schema can hold. The zero value is ready to use.
type PatternBudget struct {
	admitted map[string]bool
	size     int
}

// Admit returns an error if Compile would refuse the pattern, alone or beside those admitted before.
func (b *PatternBudget) Admit(source string) error {
	if b.admitted[source] {
		return nil
	}
	p, err := compilePattern(source)
	if err != nil {
		return err
	}
	if b.size+p.size > maxPatternsSize {
		return errTooManyPatterns
	}
	if b.admitted == nil {
		b.admitted = map[string]bool{}
	}
	b.admitted[source], b.size = true, b.size+p.size
	return nil
}

// A pattern is a schema's regular expression, run in linear time. Such an
// engine has no lookahead, but a lookahead straight after ^ is only a second
// pattern for the same text, and Zod writes one for every email address.
type pattern struct {
	source  string
	clauses []clause
	size    int
}

type clause struct {
	regexp *regexp.Regexp
	want   bool
}

func compilePattern(source string) (*pattern, error) {
	p := &pattern{source: source}
	rest := goEscapes(source)
	for strings.HasPrefix(rest, "^(?=") || strings.HasPrefix(rest, "^(?!") {
		end := closingBracket(rest)
		if end < 0 {
			break
		}
		if err := p.add("^(?:"+rest[len("^(?="):end+1], rest[3] == '='); err != nil {
			return nil, err
		}
		rest = "^" + rest[end+1:]
	}
	if err := p.add(rest, true); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *pattern) add(expression string, want bool) error {
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		if strings.HasPrefix(bad.Expr, "(?") || bad.Code == syntax.ErrInvalidEscape {
			return fmt.Errorf("cannot use %.4s in a pattern: lookbehind, backreferences and lookahead other than straight after ^ are not supported", bad.Expr)
		}
		return fmt.Errorf("is not a usable pattern: %s", bad.Code)
	}
	if p.size += size(parsed); p.size > maxPatternSize {
		return errors.New("is too large a pattern: use minLength and maxLength for long repeats")
	}
	compiled, err := regexp.Compile(expression)
	p.clauses = append(p.clauses, clause{compiled, want})
	return err
}

// size is about how many states the engine may be in at once.
func size(expression *syntax.Regexp) int {
	total := 1
	if expression.Op == syntax.OpLiteral {
		total = len(expression.Rune)
	}
	for _, sub := range expression.Sub {
		total += size(sub) * max(1, expression.Min, expression.Max)
	}
	return total
}

// closingBracket finds the end of an expression's first group. It is -1 where a
// "|" outside any group means that the group applies to only part of it.
func closingBracket(expression string) int {
	end, depth, inClass := -1, 0, false
	for i := 0; i < len(expression); i++ {
		switch c := expression[i]; {
		case c == '\\':
			i++
		case inClass || c == '[':
			inClass = c != ']'
		case c == '(':
			depth++
		case c == ')':
			if depth--; depth == 0 && end < 0 {
				end = i
			}
		case c == '|' && depth == 0:
			return -1
		}
	}
	if end < 0 || strings.IndexAny(expression[end+1:], "?*+{") == 0 {
		return -1
	}
	return end
}

// goEscapes respells JavaScript's \u00e9 and \u{e9}.
func goEscapes(source string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(source, `\`)
		out.WriteString(before)
		switch {
		case !found:
			return out.String()
		case strings.HasPrefix(after, "u{"):
			out.WriteString(`\x`)
			source = after[1:]
		case strings.HasPrefix(after, "u") && len(after) >= 5:
			out.WriteString(`\x{` + after[1:5] + `}`)
			source = after[5:]
		default:
			escaped := min(1, len(after))
			out.WriteString(`\` + after[:escaped])
			source = after[escaped:]
		}
	}
}

func (p *pattern) String() string { return p.source }

func (p *pattern) MatchString(text string) bool {
	for _, c := range p.clauses {
		if c.regexp.MatchString(text) != c.want {
			return false
		}
	}
	return true
}

// steps is the most that matching text can cost. A nil pattern costs nothing.
func (p *pattern) steps(text string) int {
	if p == nil {
		return 0
	}
	return 1 + len(text)*p.size/128
}
