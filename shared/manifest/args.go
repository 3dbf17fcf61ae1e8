package manifest

import (
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/internal/phrase"
	"github.com/tapgate-dev/tapgate/shared/manifest/schema"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

const anyObject = `{"type":"object"}`

func (a *Action) input() jsonval.Value {
	if len(a.Input) == 0 {
		return jsonval.Value(anyObject)
	}
	return a.Input
}

// Outline is what the action's schema says of its arguments. It is empty for a
// schema that does not compile, against which no arguments pass.
func (a *Action) Outline() *schema.Outline {
	compiled, fields := schema.Cached(a.input())
	if fields != nil {
		return &schema.Outline{}
	}
	return &compiled.Outline
}

// CheckSchema returns where args do not fit the action's schema, each fault with a
// pointer into them.
func (a *Action) CheckSchema(args jsonval.Value) []problem.Field {
	compiled, fields := schema.Cached(a.input())
	if fields != nil {
		return []problem.Field{{Detail: "cannot be checked, because the action's schema is at fault: " + fields[0].Detail}}
	}
	return compiled.Check(args)
}

// CheckArgs is CheckSchema for arguments that a model or a user wrote. It also refuses
// those that would read one way to the card or to confirmIf, and another to the app.
func (a *Action) CheckArgs(args jsonval.Value) []problem.Field {
	if fields := a.CheckSchema(args); fields != nil {
		return fields
	}
	if len(a.ConfirmIf) > 0 {
		if condition, broken := schema.Cached(a.ConfirmIf); broken == nil { // one that is broken asks
			if fields := condition.CheckSpelling(args); fields != nil {
				return fields
			}
		}
	}
	if fields := a.checkSlotSpelling(args); fields != nil {
		return fields
	}
	if a.Risk == Read && a.Confirm == nil && len(a.ConfirmIf) == 0 { // nobody is shown its numbers
		return nil
	}
	return checkNumbers(args)
}

// Prepare returns a proposal's arguments with the schema's defaults filled in, so that
// the words, confirmIf and the call all go by the same values. Defaults that do not
// fit with the rest of the arguments are left out.
func (a *Action) Prepare(args jsonval.Value) (jsonval.Value, []problem.Field) {
	if compiled, broken := schema.Cached(a.input()); broken == nil {
		filled, fields := compiled.WithDefaults(args)
		if fields != nil || len(filled) > len(args) && a.CheckArgs(filled) == nil {
			return filled, fields
		}
	}
	return args, a.CheckArgs(args)
}

// checkSlotSpelling refuses a key that a slot would miss by its case, where the
// schema does not list it.
func (a *Action) checkSlotSpelling(args jsonval.Value) []problem.Field {
	for _, name := range a.wordingSlots() {
		if lookUp(args, name) != nil {
			continue
		}
		in, path := args, strings.Split(name, ".")
		for i, step := range path {
			next := jsonval.Get(in, step)
			for key := range jsonval.Members(in) {
				if next == nil && schema.FoldCase(key) == schema.FoldCase(step) {
					return []problem.Field{{Pointer: phrase.Pointer(append(path[:i], key)...), Detail: schema.Misspelt(key, step)}}
				}
			}
			in = next
		}
	}
	return nil
}

// Asks reports whether the manifest demands a card for these arguments, even if
// the action could be undone. If confirmIf cannot be decided, it asks.
func (a *Action) Asks(args jsonval.Value) bool {
	if a.Risk == Destructive || a.Confirm != nil {
		return true
	}
	if len(a.ConfirmIf) == 0 {
		return false
	}
	matches, decided := matchesCondition(a.ConfirmIf, args)
	return matches || !decided
}

func matchesCondition(condition, object jsonval.Value) (matches, decided bool) {
	compiled, broken := schema.Cached(condition)
	if broken != nil {
		return false, false
	}
	return compiled.Matches(object)
}

// InputSchema is the schema for a model to follow. It spells out what Tapgate
// assumes: that arguments are an object, and that unlisted ones are refused.
// It compiles nothing, so that a catalogue of 500 actions stays cheap.
func (a *Action) InputSchema() jsonval.Value {
	members := []jsonval.Member{{Name: "type", Value: jsonval.Value(`"object"`)}}
	lists, saysMore := false, false
	for name, value := range jsonval.Members(a.Input) {
		switch name {
		case "type":
			continue
		case "properties":
			lists = true
		case "additionalProperties", "unevaluatedProperties",
			"$ref", "allOf", "anyOf", "oneOf", "then", "else", "dependentSchemas", "dependencies":
			saysMore = true // additionalProperties would shut out what these list
		}
		members = append(members, jsonval.Member{Name: name, Value: value})
	}
	if lists && !saysMore {
		members = append(members, jsonval.Member{Name: "additionalProperties", Value: jsonval.Value("false")})
	}
	return jsonval.Object(members...)
}

// Label is an argument's name and, if the schema gives one, its title.
type Label struct{ Name, Title string }

// Labels lists the schema's properties in the order written.
func (a *Action) Labels() []Label {
	outline := a.Outline()
	labels := make([]Label, len(outline.Names))
	for i, name := range outline.Names {
		labels[i] = Label{Name: name, Title: Plain(outline.Property(name).Title, MaxNameRunes)}
	}
	return labels
}

// Edit applies a user's changes to the arguments on a card, and checks the
// outcome. The pointers of its faults are into content. If nothing changes, it
// returns args as they were.
func (a *Action) Edit(args, content jsonval.Value) (jsonval.Value, []problem.Field) {
	if jsonval.Absent(content) {
		return args, nil
	}
	if err := jsonval.Check(content, schema.MaxArgsDepth); err != nil {
		return nil, []problem.Field{{Detail: err.Error()}}
	}
	if content.Kind() != '{' {
		return nil, []problem.Field{{Detail: "must be an object of the arguments to change"}}
	}
	var members []jsonval.Member
	places := map[string]int{}
	for name, value := range jsonval.Members(args) {
		places[name] = len(members)
		members = append(members, jsonval.Member{Name: name, Value: value})
	}
	var fields []problem.Field
	changed := false
	for name, value := range jsonval.Members(content) {
		place, had := places[name]
		switch {
		case !slices.Contains(a.Editable, name):
			fields = append(fields, problem.Field{Pointer: phrase.Pointer(name), Detail: phrase.Quote(name) + " cannot be edited"})
		case !had:
			members, changed = append(members, jsonval.Member{Name: name, Value: jsonval.Compact(value)}), true
		case !slices.Equal(jsonval.Canonical(value), jsonval.Canonical(members[place].Value)):
			members[place].Value, changed = jsonval.Compact(value), true
		}
	}
	if fields != nil {
		return nil, fields
	}
	if !changed {
		return args, nil
	}
	edited := jsonval.Object(members...)
	if fields := a.CheckArgs(edited); fields != nil {
		return nil, fields
	}
	return edited, nil
}
