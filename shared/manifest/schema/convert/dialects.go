package convert

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

const currentDraft = "https://json-schema.org/draft/2020-12/schema"

// modernize respells what older drafts, and some generators, write another way.
func modernize(n *node) {
	// Go writes null for a list or a map that was never set.
	n.keywords = slices.DeleteFunc(n.keywords, func(k *keyword) bool {
		return k.value.Kind() == 'n' && k.name != "default" && k.name != "const"
	})
	if strings.TrimSuffix(jsonval.String(n.value("$schema")), "#") != currentDraft {
		n.remove("$schema")
	}
	convertBound(n, "minimum", "exclusiveMinimum")
	convertBound(n, "maximum", "exclusiveMaximum")
	convertTuple(n)
	convertRequired(n)
	convertAnchor(n, "id")
	convertAnchor(n, "$id")
}

// convertBound converts draft 4's flag, which makes the bound beside it exclusive.
func convertBound(n *node, inclusive, exclusive string) {
	switch flag, bound := n.value(exclusive).Kind(), n.value(inclusive); {
	case flag == 't' && bound != nil:
		n.set(exclusive, bound)
		n.remove(inclusive)
	case flag == 't' || flag == 'f':
		n.remove(exclusive)
	}
}

// convertTuple converts a list under items, which is now prefixItems.
func convertTuple(n *node) {
	items := n.get("items")
	if items == nil || items.shape != schemaList {
		return
	}
	if n.get("prefixItems") != nil { // written both ways, for old and new readers
		n.remove("items")
	} else {
		items.name = "prefixItems"
	}
	if rest := n.get("additionalItems"); rest != nil {
		rest.name = "items"
	}
}

// convertRequired moves draft 3's "required: true" from each property to the object's list.
func convertRequired(n *node) {
	if kind := n.value("required").Kind(); kind == 't' || kind == 'f' { // its parent has already read it
		n.remove("required")
	}
	names := jsonval.Elements(n.value("required"))
	listed, count := map[string]bool{}, len(names)
	for _, name := range names {
		listed[jsonval.String(name)] = true
	}
	for _, property := range n.subschemas("properties") {
		if property.value("required").Kind() == 't' && !listed[property.name] {
			names = append(names, jsonval.Of(property.name))
		}
	}
	if len(names) > count {
		n.set("required", jsonval.Of(names))
	}
}

var anchorName = regexp.MustCompile(`^[A-Za-z_][-A-Za-z0-9._]*$`)

// convertAnchor converts an id that is only a fragment, which is now $anchor.
func convertAnchor(n *node, id string) {
	name, isFragment := strings.CutPrefix(jsonval.String(n.value(id)), "#")
	if !isFragment {
		return
	}
	n.remove(id)
	if anchorName.MatchString(name) {
		n.set("$anchor", jsonval.Of(name))
	}
}

// convertNullable converts OpenAPI 3.0's nullable, and Swagger's x-nullable.
func convertNullable(n *node) {
	flags := n.remove("nullable", "x-nullable")
	if !slices.ContainsFunc(flags, func(k *keyword) bool { return k.value.Kind() == 't' }) {
		return
	}
	if name := n.value("type"); name.Kind() == '"' && jsonval.String(name) != "null" {
		n.set("type", jsonval.Of([]jsonval.Value{name}))
	}
	addChoice(n, "type", `"null"`)
	addChoice(n, "enum", `null`)

	// Each of these could refuse null by itself, so together they become one branch of two.
	others := n.remove("$ref", "allOf", "anyOf", "oneOf", "not", "const")
	if len(others) == 0 {
		return
	}
	branches := []*node{{keywords: others}}
	if len(others) == 1 && others[0].name == "anyOf" && others[0].shape == schemaList {
		branches = others[0].subschemas
	}
	branches = append(branches, &node{verbatim: jsonval.Value(`{"type":"null"}`)})
	n.keywords = append(n.keywords, &keyword{name: "anyOf", shape: schemaList, subschemas: branches})
}

// addChoice adds to a keyword's list, if it has a list that lacks the choice.
func addChoice(n *node, name, choice string) {
	list := n.value(name)
	choices := jsonval.Elements(list)
	if list.Kind() == '[' && !slices.ContainsFunc(choices, func(v jsonval.Value) bool { return string(v) == choice }) {
		n.set(name, jsonval.Of(append(choices, jsonval.Value(choice))))
	}
}
