package openapi

import (
	"slices"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

const (
	maxLevels          = 5   // of an argument's schema
	maxArgumentSchemas = 60  // within one argument
	maxInputSchemas    = 600 // within all of an action's
	maxEnumBytes       = 2000
	maxArgumentRunes   = 300 // of an argument's description
	maxMemberRunes     = 120 // of the description of something within one
)

// keptKeywords constrain a value and hold no schema. A default is not among them: Tapgate
// would fill it in, and an edit would then reset what it was not asked to change.
var keptKeywords = []string{
	"type", "format", "nullable", "enum", "const", "pattern", "minLength", "maxLength", "multipleOf",
	"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minItems", "maxItems",
}

// expand writes a schema out with no $ref, to as many levels as fit in so many schemas.
// Below those, and where it holds itself, any value of the right type passes.
func (d *Description) expand(s *schema, schemas int) (jsonval.Value, error) {
	for levels := maxLevels; ; levels-- {
		e := &expander{Description: d, left: schemas}
		if expanded := e.schema(s, levels, nil); e.left >= 0 || levels == 0 {
			return expanded, e.err
		}
	}
}

type expander struct {
	*Description
	left int
	err  error
}

// schema takes the $refs that it is within.
func (e *expander) schema(s *schema, levels int, within []string) jsonval.Value {
	e.left--
	if s.err != nil {
		e.err = s.err
	}
	var out []jsonval.Member
	put := func(name string, value jsonval.Value) { out = append(out, jsonval.Member{Name: name, Value: value}) }
	for _, name := range keptKeywords {
		value := s.keywords[name]
		switch {
		case value == nil, len(value) > maxEnumBytes, string(value) == "false" && name != "const":
		case name == "format" && slices.Contains([]string{"file", "binary", "int32", "int64", "float", "double"}, s.text(name)):
		case name == "type" && s.is("file"):
			put(name, jsonval.Of("string"))
		default:
			put(name, value)
		}
	}
	if words := prose(s.text("description"), maxMemberRunes); words != "" && len(within) > 0 {
		put("description", jsonval.Of(words))
	}
	if levels == 0 || s.ref != "" && slices.Contains(within, s.ref) {
		return jsonval.Object(out...)
	}

	within = append(slices.Clip(within), s.ref)
	inner := func(s *schema) jsonval.Value {
		if e.left < 0 {
			return jsonval.Object()
		}
		return e.schema(s, levels-1, within)
	}
	var properties []jsonval.Member
	var required []string
	for _, property := range s.properties {
		if e.left < 0 {
			break
		}
		if member := e.resolve(property.Value); !member.flag("readOnly") {
			properties = append(properties, jsonval.Member{Name: property.Name, Value: inner(member)})
			if slices.Contains(s.required, property.Name) {
				required = append(required, property.Name)
			}
		}
	}
	if len(properties) > 0 {
		put("properties", jsonval.Object(properties...))
	}
	if len(required) > 0 {
		put("required", jsonval.Of(required))
	}
	for _, name := range []string{"items", "additionalProperties"} {
		// These two apply only to what the keywords that are dropped here do not.
		if value := s.keywords[name]; value.Kind() == '{' && s.keywords["prefixItems"] == nil && s.keywords["patternProperties"] == nil {
			put(name, inner(e.resolve(value)))
		}
	}
	var branches []jsonval.Value
	for _, branch := range jsonval.Elements(s.keywords["anyOf"]) {
		if e.left >= 0 {
			branches = append(branches, inner(e.resolve(branch)))
		}
	}
	if len(branches) > 0 {
		put("anyOf", jsonval.Of(branches))
	}
	return jsonval.Object(out...)
}
