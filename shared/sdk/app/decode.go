package app

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Decode is json.Unmarshal for what a user has approved. It refuses the JSON that
// json.Unmarshal would read as something other than what the user was shown:
//
//   - two keys of one object that differ only in case, such as amount and Amount,
//     unless a struct has a field for each;
//   - a key that differs in case from its field's json tag;
//   - a whole number that a float64, or an any, would round.
//
// A field with no json tag accepts its name in any case.
func Decode(text []byte, into any) error {
	if json.Valid(text) { // this also limits the nesting, and so the recursion below
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		if err := checkValue(decoder, reflect.TypeOf(into), ""); err != nil {
			return err
		}
	}
	return json.Unmarshal(text, into)
}

// checkValue checks the next JSON value against the type that it will be decoded
// into, which is nil if the value will be ignored.
func checkValue(decoder *json.Decoder, into reflect.Type, pointer string) error {
	into = withoutPointers(into)
	token, err := decoder.Token()
	switch token {
	case json.Delim('{'):
		return checkObject(decoder, into, pointer)
	case json.Delim('['):
		for i := 0; decoder.More(); i++ {
			if err := checkValue(decoder, elementOf(into), pointer+"/"+strconv.Itoa(i)); err != nil {
				return err
			}
		}
		_, err = decoder.Token()
	}
	if number, ok := token.(json.Number); ok && isRounded(string(number), into) {
		return fmt.Errorf("the number at %s would be rounded: decode it into an int64 or a json.Number", pointer)
	}
	return err
}

func checkObject(decoder *json.Decoder, into reflect.Type, pointer string) error {
	fields, seen := fieldsOf(into), map[string]string{}
	for {
		token, err := decoder.Token()
		name, isName := token.(string)
		if !isName { // the object has ended
			return err
		}
		at, identity, valueType := pointer+"/"+name, fold(name), elementOf(into)
		target, isField := fieldFor(fields, name)
		if isField {
			identity, valueType = target.name, target.valueType
		}
		if earlier, ok := seen[identity]; ok {
			return fmt.Errorf("the keys %s and %s could be taken for each other", earlier, at)
		}
		seen[identity] = at
		if target.tagged && target.name != name {
			return fmt.Errorf("the key %s must be spelled %q", at, target.name)
		}
		if err := checkValue(decoder, valueType, at); err != nil {
			return err
		}
	}
}

// fold returns the same string for two names exactly when strings.EqualFold is true,
// which is how encoding/json compares them.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, name)
}

// isRounded reports whether a whole number would change on its way into a float64.
// Fractions are allowed, since whoever decodes one into a float expects the nearest value.
func isRounded(number string, into reflect.Type) bool {
	if into == nil || into.Kind() != reflect.Float64 && into.Kind() != reflect.Interface || strings.ContainsAny(number, ".eE") {
		return false
	}
	nearest, _ := strconv.ParseFloat(number, 64) // one out of range is infinite, and so differs
	return strconv.FormatFloat(nearest, 'f', -1, 64) != number
}

type field struct {
	name      string
	tagged    bool
	valueType reflect.Type
}

// fieldsOf lists what encoding/json fills in a struct: its own fields, and then
// those of the structs that it embeds.
func fieldsOf(t reflect.Type) (fields []field) {
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	structs := []reflect.Type{t}
	for i := 0; i < len(structs); i++ {
		for j := range structs[i].NumField() {
			f := structs[i].Field(j)
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			inner := withoutPointers(f.Type)
			embedsStruct := f.Anonymous && inner.Kind() == reflect.Struct
			switch {
			case f.Tag.Get("json") == "-", !f.IsExported() && !embedsStruct:
			case name != "" || !embedsStruct:
				fields = append(fields, field{cmp.Or(name, f.Name), name != "", f.Type})
			case !slices.Contains(structs, inner):
				structs = append(structs, inner)
			}
		}
	}
	return fields
}

// fieldFor prefers an exact match, as encoding/json does.
func fieldFor(fields []field, name string) (field, bool) {
	i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
	if i < 0 {
		i = slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.name, name) })
	}
	if i < 0 {
		return field{}, false
	}
	return fields[i], true
}

// elementOf returns the type of every member of a map, a list or an any.
func elementOf(t reflect.Type) reflect.Type {
	if t == nil {
		return nil
	}
	switch t.Kind() {
	case reflect.Map, reflect.Slice, reflect.Array:
		return t.Elem()
	case reflect.Interface:
		return t
	default:
		return nil
	}
}

func withoutPointers(t reflect.Type) reflect.Type {
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}
