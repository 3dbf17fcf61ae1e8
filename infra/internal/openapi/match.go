package openapi

import (
	"slices"
	"strings"
)

// These find, in what an API returns, the value that one of its arguments takes. Each
// returns a pointer into the object, or "".

// handles are the properties by which an API addresses a thing with text, likeliest first.
var handles = []string{"login", "username", "slug", "name", "key"}

func isIDLike(name string) bool {
	name = "_" + snakeCase(name)
	return slices.ContainsFunc([]string{"_id", "_uuid", "_guid", "_sid", "_uid", "_gid", "_pk"}, func(end string) bool { return strings.HasSuffix(name, end) })
}

// identifier finds what addresses the object, for the last parameter of its path. Where in doubt
// it takes the id: the server chose that, and the model may have chosen a name.
func (d *Description) identifier(arg *argument, object *schema) string {
	key, about := snakeCase(arg.key), " "+strings.ReplaceAll(snakeCase(arg.about), "_", " ")+" "
	last := key[strings.LastIndex(key, "_")+1:]
	choices := []string{key}
	switch {
	case isIDLike(key):
		choices = append(choices, last, "id")
	case key == "index" || last == "number":
		choices = append(choices, "number", "index")
	case slices.Contains(handles, last):
		choices = append(append(choices, last), d.endingIn(last, object)...)
		if last == "username" {
			choices = append(choices, "login")
		}
	case strings.Contains(about, " name ") && !strings.Contains(about, " id "):
		choices = append(choices, handles...)
	default:
		choices = append(append(choices, last, "id"), handles...) // issue_iid is the iid, and not the id
	}
	for _, choice := range choices {
		name, found := d.named(object, choice)
		switch {
		case found == nil:
		case d.fits(arg.schema, found) && !d.is(found, "object") && !d.is(found, "array"):
			return pointer(name)
		case isIDLike(key) && arg.schema.is("string") && found.is("integer"):
			arg.alsoTakeIntegers()
			return pointer(name)
		}
	}
	return ""
}

// endingIn returns the one property, such as rule_name, that ends in the word and is not deprecated.
func (d *Description) endingIn(word string, object *schema) (found []string) {
	for _, property := range object.properties {
		s := d.resolve(property.Value)
		if name := snakeCase(property.Name); strings.HasSuffix(name, "_"+word) && !s.flag("deprecated") && !strings.Contains(strings.ToLower(s.text("description")), "deprecated") {
			found = append(found, name)
		}
	}
	if len(found) > 1 {
		return nil
	}
	return found
}

// valueFor finds an argument's present value: under its own name, or as the id or
// handle of an object there, as in milestone: 3 for milestone: {id: 3, …}.
func (d *Description) valueFor(arg *argument, object *schema) string {
	key := snakeCase(arg.key)
	for _, choice := range []string{arg.key, key, strings.TrimPrefix(key, "new_"), strings.TrimSuffix(key, "_id")} {
		name, found := d.named(object, choice)
		if found == nil || found.flag("writeOnly") || arg.file {
			continue
		}
		wanted, at := arg.schema, pointer(name)
		if wanted.is("array") && found.is("array") {
			wanted, found = d.resolve(wanted.keywords["items"]), d.resolve(found.keywords["items"])
			if d.sameScalar(wanted, found) || wanted.is("object") && found.is("object") {
				return at
			}
			at += "/*"
		} else if d.fits(wanted, found) {
			return at
		}
		inner := append(slices.Clone(handles), "id")
		if isIDLike(key) || strings.HasSuffix(key, "_ids") {
			inner = []string{"id"}
		}
		for _, choice := range inner {
			if name, handle := d.named(d.asObject(found), choice); handle != nil && d.sameScalar(wanted, handle) {
				return at + pointer(name)
			}
		}
	}
	return ""
}

// named finds a property by its name, or by that name in snake case.
func (d *Description) named(object *schema, wanted string) (name string, found *schema) {
	if written := object.property(wanted); written != nil {
		return wanted, d.resolve(written)
	}
	for _, property := range object.properties {
		if snakeCase(property.Name) == wanted {
			return property.Name, d.resolve(property.Value)
		}
	}
	return "", nil
}

// fits reports whether an argument can take a value of the type that was found.
func (d *Description) fits(wanted, found *schema) bool {
	return d.sameScalar(wanted, found) || d.is(wanted, "object") && d.is(found, "object") || d.is(wanted, "array") && d.is(found, "array")
}

// sameScalar does not count a list's items of no stated type as matching, since those may be objects.
func (d *Description) sameScalar(wanted, found *schema) bool {
	return d.is(wanted, "number") && d.is(found, "integer") ||
		slices.ContainsFunc([]string{"string", "integer", "number", "boolean"}, func(name string) bool { return d.is(wanted, name) && d.is(found, name) })
}
