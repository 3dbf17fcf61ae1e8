package form

import (
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/schema"
)

// maxPatternWeight bounds the work of compiling all of one form's patterns.
const maxPatternWeight = 2000

// patternBudget is what is left of maxPatternWeight.
type patternBudget int

// admit returns a pattern that can be checked in linear time. Any other is left
// for the tool to check, so that its form can still be asked.
func (b *patternBudget) admit(pattern string) string {
	if pattern == "" || *b <= 0 {
		return ""
	}
	compiled := compile(pattern)
	if compiled == nil {
		return ""
	}
	*b -= patternBudget(compiled.Weight)
	return pattern
}

// compile goes by way of a schema, so that a pattern means the same in a form as in a manifest.
func compile(pattern string) *schema.Schema {
	text := map[string]any{"properties": map[string]any{"text": map[string]string{"pattern": pattern}}}
	compiled, faults := schema.Compile(jsonval.Of(text))
	if faults != nil {
		return nil
	}
	return compiled
}

func (f *Field) checkPattern(text string) error {
	if f.Pattern == "" {
		return nil
	}
	if compiled := compile(f.Pattern); compiled == nil || compiled.Check(jsonval.Of(map[string]string{"text": text})) == nil {
		return nil
	}
	return &ruleError{"pattern", jsonval.Of(f.Pattern), "must match the pattern " + f.Pattern}
}
