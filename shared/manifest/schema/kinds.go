package schema

import "github.com/go-json-experiment/json/jsontext"

// kinds is a set of JSON's kinds of value. An integer counts as a number.
type kinds uint8

const (
	nullKind kinds = 1 << iota
	booleanKind
	numberKind
	stringKind
	arrayKind
	objectKind
	everyKind = objectKind<<1 - 1
)

var kindsByType = map[string]kinds{
	"null": nullKind, "boolean": booleanKind, "integer": numberKind, "number": numberKind,
	"string": stringKind, "array": arrayKind, "object": objectKind,
}

var kindsByToken = map[jsontext.Kind]kinds{
	'n': nullKind, 't': booleanKind, 'f': booleanKind, '0': numberKind, '"': stringKind, '[': arrayKind, '{': objectKind,
}

// kindOf returns the kind of a decoded value.
func kindOf(value any) kinds {
	switch value.(type) {
	case nil:
		return nullKind
	case bool:
		return booleanKind
	case string:
		return stringKind
	case []any:
		return arrayKind
	case map[string]any:
		return objectKind
	default:
		return numberKind
	}
}

// possibleKinds caches the kinds that each node may accept.
type possibleKinds map[node]kinds

// of returns the kinds that all the nodes may accept. It goes by type, enum and const, so it
// may include a kind that another keyword refuses, but never leaves out one that could match.
func (known possibleKinds) of(nodes ...node) kinds {
	possible := everyKind
	for _, n := range nodes {
		if _, ok := known[n]; !ok {
			known[n] = ownKinds(n) & known.of(required(n)...) & known.ofAny(n.AnyOf) & known.ofAny(n.OneOf)
		}
		possible &= known[n]
	}
	return possible
}

func (known possibleKinds) ofAny(branches []node) (possible kinds) {
	if len(branches) == 0 {
		return everyKind
	}
	for _, branch := range branches {
		possible |= known.of(branch)
	}
	return possible
}

func ownKinds(n node) kinds {
	if n.Bool != nil && !*n.Bool {
		return 0
	}
	possible := everyKind
	if n.Types != nil {
		possible = 0
		for _, name := range n.Types.ToStrings() {
			possible |= kindsByType[name]
		}
	}
	for _, extension := range n.Extensions {
		if taken, ok := extension.(keywords); ok {
			for _, allowed := range taken.choices {
				possible &= allowed.kinds
			}
		}
	}
	return possible
}
