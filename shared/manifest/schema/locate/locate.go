// Package locate finds the parts of a schema as it is written. It does not link the validator.
package locate

import (
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// An Index reads each object of a schema at most once, however many parts are looked up.
type Index struct {
	value   jsonval.Value
	members map[string]*Index
}

// In returns an index of a schema.
func In(schema jsonval.Value) *Index { return &Index{value: schema} }

// At returns the part at a JSON Pointer, or nil.
func (x *Index) At(pointer jsontext.Pointer) jsonval.Value {
	for token := range pointer.Tokens() {
		if x.members == nil {
			x.members = map[string]*Index{}
			for name, value := range jsonval.Members(x.value) {
				x.members[name] = In(value)
			}
		}
		if x = x.members[token]; x == nil {
			return nil
		}
	}
	return x.value
}

// Follow returns the part that the value of a $ref points to, or nil.
func (x *Index) Follow(ref jsonval.Value) jsonval.Value {
	pointer, ok := Pointer(ref)
	if !ok {
		return nil
	}
	return x.At(pointer)
}

// Pointer reads the value of a $ref. ok is false if it names an anchor or another document.
func Pointer(ref jsonval.Value) (pointer jsontext.Pointer, ok bool) {
	fragment, local := strings.CutPrefix(jsonval.String(ref), "#")
	path, err := url.PathUnescape(fragment)
	pointer = jsontext.Pointer(path)
	return pointer, local && err == nil && pointer.IsValid()
}

// Ref is the reverse of Pointer.
func Ref(pointer jsontext.Pointer) jsonval.Value {
	return jsonval.Of("#" + (&url.URL{Fragment: string(pointer)}).EscapedFragment())
}
