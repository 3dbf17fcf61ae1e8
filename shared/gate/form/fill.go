package form

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/text/decimal"
)

// Fill checks an answer, and returns the content for the tool: typed as the
// schema asks, with defaults for what is missing, in the form's order. Otherwise
// it returns one fault for each bad field, with a pointer into content. A nil
// content is an answer with nothing filled in.
func (f Form) Fill(content jsonval.Value) (jsonval.Value, []problem.Field) {
	if !jsonval.Absent(content) {
		if err := jsonval.Check(content, maxDepth); err != nil {
			return nil, []problem.Field{{Detail: err.Error()}}
		}
		if content.Kind() != '{' {
			return nil, []problem.Field{{Detail: "must be an object of the form's values"}}
		}
	}
	given := map[string]jsonval.Value{}
	var strays []problem.Field
	for name, value := range jsonval.Members(content) {
		if f.field(name) != nil {
			given[name] = value
		} else if len(strays) < maxFields {
			strays = append(strays, fault(name, errors.New("is not a field of this form")))
		}
	}

	var members []jsonval.Member
	var faults []problem.Field
	for i := range f {
		field := &f[i]
		if value, err := field.fill(given[field.Name]); err != nil {
			faults = append(faults, fault(field.Name, err))
		} else if value != nil {
			members = append(members, jsonval.Member{Name: field.Name, Value: value})
		}
	}
	if faults = append(faults, strays...); len(faults) > 0 {
		return nil, faults
	}
	return jsonval.Object(members...), nil
}

func (f Form) field(name string) *Field {
	if i := slices.IndexFunc(f, func(field Field) bool { return field.Name == name }); i >= 0 {
		return &f[i]
	}
	return nil
}

// ruleError is a fault that a screen can word itself, from a JSON Schema keyword and its value.
type ruleError struct {
	keyword string
	limit   jsonval.Value
	detail  string
}

func (e *ruleError) Error() string { return e.detail }

func fault(name string, err error) problem.Field {
	field := problem.Field{Pointer: string(jsontext.Pointer("").AppendToken(name)), Detail: err.Error()}
	if rule, ok := errors.AsType[*ruleError](err); ok {
		field.Code, field.Limit = rule.keyword, problem.Limit(rule.limit)
	}
	return field
}

// fill returns what to send for this field, or nil to leave it out. A field
// that was cleared does not get its default back.
func (f *Field) fill(given jsonval.Value) (jsonval.Value, error) {
	switch {
	case given == nil && f.Default != nil:
		return f.Default, nil
	case !f.blank(given):
		return f.accept(given)
	case f.Required:
		return nil, &ruleError{"required", nil, "is required"}
	case f.Kind == Text && f.within(decimal.Number{}, "") == nil && f.checkPattern("") == nil:
		// With a minLength or a pattern, the tool's own check would refuse "" and lose the answer.
		return jsonval.Value(`""`), nil
	default:
		return nil, nil
	}
}

func (f *Field) blank(value jsonval.Value) bool {
	switch value.Kind() {
	case '"':
		text := jsonval.String(value)
		return strings.TrimSpace(text) == "" && !f.offers(text)
	case '[':
		return f.Kind == Multiselect && jsonval.Get(value, "0") == nil
	default:
		return jsonval.Absent(value)
	}
}

// accept coerces a value that is not blank to the field's type, and checks it.
func (f *Field) accept(value jsonval.Value) (jsonval.Value, error) {
	if f.Kind == Multiselect {
		return f.acceptChoices(value)
	}
	if kind := value.Kind(); kind == '{' || kind == '[' {
		return nil, errors.New("must be a single value")
	}
	text := jsonval.Text(value)
	switch f.Kind {
	case Number, Integer:
		return f.acceptNumber(text)
	case Boolean:
		if text = strings.ToLower(strings.TrimSpace(text)); text != "true" && text != "false" {
			return nil, errors.New("must be true or false")
		}
		return jsonval.Value(text), nil
	case Select:
		if !f.offers(text) {
			return nil, errors.New("must be one of the choices")
		}
		return jsonval.Of(text), nil
	default:
		text, err := inFormat(f.Kind, text)
		if err != nil {
			return nil, &ruleError{"format", jsonval.Of(f.Kind), err.Error()}
		}
		if err := f.within(decimal.Of(utf8.RuneCountInString(text)), "character"); err != nil {
			return nil, err
		}
		if err := f.checkPattern(text); err != nil {
			return nil, err
		}
		return jsonval.Of(text), nil
	}
}

func (f *Field) offers(value string) bool {
	return slices.ContainsFunc(f.Options, func(o Option) bool { return o.Value == value })
}

func (f *Field) acceptChoices(value jsonval.Value) (jsonval.Value, error) {
	values := []jsonval.Value{value} // an HTML form sends a single choice bare
	if value.Kind() == '[' {
		values = jsonval.Elements(value)
	}
	unchosen := make(map[string]bool, len(f.Options))
	for _, option := range f.Options {
		unchosen[option.Value] = true
	}
	var chosen []string
	for _, element := range values {
		text := jsonval.Text(element)
		fresh, offered := unchosen[text]
		if !offered {
			return nil, errors.New("must hold only the choices offered")
		}
		if fresh {
			unchosen[text] = false
			chosen = append(chosen, text)
		}
	}
	if err := f.within(decimal.Of(len(chosen)), "choice"); err != nil {
		return nil, err
	}
	return jsonval.Of(chosen), nil
}

// within checks a number, or a count of some noun, against the field's bounds.
func (f *Field) within(n decimal.Number, noun string) error {
	end, side, bound := "min", "least", f.Min
	if lower, bounded := decimal.Parse(string(f.Min)); !bounded || n.Compare(lower) >= 0 {
		end, side, bound = "max", "most", f.Max
		if upper, bounded := decimal.Parse(string(f.Max)); !bounded || n.Compare(upper) <= 0 {
			return nil
		}
	}
	if noun == "" {
		return &ruleError{end + "imum", bound, fmt.Sprintf("must be at %s %s", side, bound)}
	}
	keyword := end + "Length"
	if f.Kind == Multiselect {
		keyword = end + "Items"
	}
	if string(bound) != "1" {
		noun += "s"
	}
	return &ruleError{keyword, bound, fmt.Sprintf("must have at %s %s %s", side, bound, noun)}
}
