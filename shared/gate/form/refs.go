package form

import (
	"errors"
	"fmt"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/schema/locate"
)

// A resolver follows the references in one form's schema. Many fields may refer to one long
// list of choices, so it holds the form to the size that it could have if written out.
type resolver struct {
	index     *locate.Index
	roomBytes int
}

func newResolver(schema jsonval.Value) *resolver {
	return &resolver{index: locate.In(schema), roomBytes: maxSchemaBytes - len(jsonval.Get(schema, "properties"))}
}

// resolve returns a schema's keywords, with those of any schema that it only wraps or refers
// to. The outer keyword wins.
func (r *resolver) resolve(schema jsonval.Value) (keywords, error) {
	found := keywordsOf(schema)
	for range maxDepth {
		inner, ref := found.unwrap(), found["$ref"]
		if inner == nil && ref == nil {
			return found, nil
		}
		isDefinition := inner == nil
		if isDefinition {
			delete(found, "$ref")
			if inner = r.index.Follow(ref); inner == nil {
				return nil, errors.New("its $ref must point to a part of the form's own schema")
			}
			if r.roomBytes -= len(inner); r.roomBytes < 0 {
				return nil, fmt.Errorf("with its references written out, the form is over %d KB", maxSchemaBytes>>10)
			}
		}
		more := keywordsOf(inner)
		if isDefinition && more["const"] == nil {
			delete(more, "title") // it names a type, which several fields may share
		}
		for name, value := range more {
			if found[name] == nil {
				found[name] = value
			}
		}
	}
	return nil, fmt.Errorf("its references loop, or are over %d deep", maxDepth)
}

// unwrap takes X out of {"anyOf": [X, {"type": "null"}]} or {"allOf": [X]}, which is how Pydantic
// writes an optional field, and a reference with a description. It returns nil if there is neither.
func (k keywords) unwrap() jsonval.Value {
	if branches := jsonval.Elements(k["anyOf"]); len(branches) == 2 && jsonval.String(jsonval.Get(branches[1], "type")) == "null" {
		delete(k, "anyOf")
		return branches[0]
	}
	if parts := jsonval.Elements(k["allOf"]); len(parts) == 1 {
		delete(k, "allOf")
		return parts[0]
	}
	return nil
}
