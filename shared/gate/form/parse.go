package form

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/text/decimal"
)

const (
	maxFields      = 100
	maxSchemaBytes = 256 << 10
	maxDepth       = 32
)

var errNested = errors.New("a form cannot hold nested objects or lists, only a list of choices")

// Parse reads an elicitation's requestedSchema. Of the keywords that MCP does not
// define for forms it keeps pattern, and leaves the others for the tool to check.
func Parse(schema jsonval.Value) (Form, error) {
	if len(schema) > maxSchemaBytes {
		return nil, fmt.Errorf("the form's schema is over %d KB", maxSchemaBytes>>10)
	}
	form := Form{}
	if jsonval.Absent(schema) {
		return form, nil
	}
	if err := jsonval.Check(schema, maxDepth); err != nil {
		return nil, fmt.Errorf("the form's schema: %w", err)
	}
	refs := newResolver(schema)
	root, err := refs.resolve(schema)
	if err != nil {
		return nil, fmt.Errorf("the form's schema: %w", err)
	}
	if schema.Kind() != '{' || cmp.Or(root.typeName(), "object") != "object" {
		return nil, errors.New(`the form's schema must be of type "object"`)
	}
	if properties := root["properties"]; !jsonval.Absent(properties) && properties.Kind() != '{' {
		return nil, errors.New(`the form's "properties" must be an object`)
	}

	patterns := patternBudget(maxPatternWeight)
	for name, property := range jsonval.Members(root["properties"]) {
		if len(form) == maxFields {
			return nil, fmt.Errorf("the form has more than %d fields", maxFields)
		}
		field, err := parseField(name, property, refs, &patterns)
		if err != nil {
			return nil, fmt.Errorf("form field %q: %w", name, err)
		}
		form = append(form, field)
	}
	for _, name := range jsonval.Members(root["required"]) {
		field := form.field(jsonval.String(name))
		if field == nil {
			return nil, fmt.Errorf("form field %s: it is required, but is not among the properties", name)
		}
		field.Required = true
	}
	return form, nil
}

func parseField(name string, property jsonval.Value, refs *resolver, patterns *patternBudget) (Field, error) {
	schema, err := refs.resolve(property)
	if err != nil {
		return Field{}, err
	}
	field := Field{
		Name:        name,
		Label:       label(schema["title"], name),
		Description: jsonval.String(schema["description"]),
	}
	switch typeName := schema.typeName(); {
	case typeName == "object" || schema["properties"] != nil:
		err = errNested
	case typeName == "array":
		field.Kind = Multiselect
		if field.Options, err = itemOptions(schema["items"], refs); err == nil {
			err = field.setBounds(schema, "minItems", "maxItems")
		}
	case schema.hasOptions():
		field.Kind = Select
		field.Options, err = schema.options(refs)
	case typeName == "string":
		field.Kind = Text
		if format := Kind(jsonval.String(schema["format"])); format == Email || format == URI || format == Date || format == DateTime {
			field.Kind = format
		}
		field.Pattern = patterns.admit(jsonval.String(schema["pattern"]))
		err = field.setBounds(schema, "minLength", "maxLength")
	case typeName == "number" || typeName == "integer":
		field.Kind = Kind(typeName)
		err = field.setBounds(schema, "minimum", "maximum")
	case typeName == "boolean":
		field.Kind = Boolean
	default:
		err = errors.New("its type must be one of string, number, integer, boolean and array")
	}
	if err == nil && !field.blank(schema["default"]) {
		// A default that the field itself would refuse is dropped, so that it is
		// neither shown nor sent.
		field.Default, _ = field.accept(schema["default"])
	}
	return field, err
}

func itemOptions(items jsonval.Value, refs *resolver) ([]Option, error) {
	schema, err := refs.resolve(items)
	if err != nil {
		return nil, err
	}
	if !schema.hasOptions() {
		return nil, errNested
	}
	return schema.options(refs)
}

func (f *Field) setBounds(schema keywords, lower, upper string) error {
	var bounds []decimal.Number
	for _, keyword := range []string{lower, upper} {
		if value := schema[keyword]; value != nil {
			bound, ok := decimal.Parse(string(value))
			if !ok {
				return fmt.Errorf("%s must be a number", keyword)
			}
			bounds = append(bounds, bound)
		}
	}
	if len(bounds) == 2 && bounds[0].Compare(bounds[1]) > 0 {
		return fmt.Errorf("%s is more than %s", lower, upper)
	}
	f.Min, f.Max = schema[lower], schema[upper]
	return nil
}

// keywords are the members of a schema, less those that are null.
type keywords map[string]jsonval.Value

func keywordsOf(schema jsonval.Value) keywords {
	found := keywords{}
	for name, value := range jsonval.Members(schema) {
		if !jsonval.Absent(value) {
			found[name] = value
		}
	}
	return found
}

// typeName reads "string", or the ["null", "string"] that Go's SDK infers for a pointer.
func (k keywords) typeName() string {
	if k["type"].Kind() != '[' {
		return jsonval.String(k["type"])
	}
	var names []string
	for _, value := range jsonval.Members(k["type"]) {
		if name := jsonval.String(value); name != "null" {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

func (k keywords) hasOptions() bool {
	return k["enum"] != nil || k["oneOf"] != nil || k["anyOf"] != nil
}

// options reads enum, with any enumNames, or the titled constants of oneOf or anyOf.
func (k keywords) options(refs *resolver) ([]Option, error) {
	var values, titles []jsonval.Value
	if k["enum"] != nil {
		values, titles = jsonval.Elements(k["enum"]), jsonval.Elements(k["enumNames"])
	} else {
		for _, branch := range append(jsonval.Elements(k["oneOf"]), jsonval.Elements(k["anyOf"])...) {
			choice, err := refs.resolve(branch)
			if err != nil {
				return nil, err
			}
			if jsonval.Get(branch, "const").Kind() != 'n' { // null is no choice, here as in an enum
				values, titles = append(values, choice["const"]), append(titles, choice["title"])
			}
		}
	}
	var options []Option
	seen := map[string]bool{}
	for i, raw := range values {
		if raw.Kind() == 'n' {
			continue
		}
		if raw.Kind() != '"' {
			return nil, errors.New("each of its choices must be a string")
		}
		value := jsonval.String(raw)
		option := Option{Value: value, Label: value}
		if i < len(titles) {
			option.Label = label(titles[i], value)
		}
		if !seen[value] {
			seen[value] = true
			options = append(options, option)
		}
	}
	if len(options) == 0 {
		return nil, errors.New("it has no choices")
	}
	return options, nil
}

func label(title jsonval.Value, fallback string) string {
	return cmp.Or(strings.TrimSpace(jsonval.String(title)), fallback)
}
