package schema

import (
	"encoding/json"
	"fmt"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/message"

	"github.com/tapgate-dev/tapgate/shared/manifest/internal/phrase"
	"github.com/tapgate-dev/tapgate/shared/text"
)

// keywords replaces the validator's own checks of four keywords. Its enum and const
// compare the value with each choice in turn, its uniqueItems takes quadratic
// time on lists that are made to collide, and its propertyNames misplaces faults.
type keywords struct {
	meter   *meter
	choices []*choices
	unique  bool
	names   node
}

// takeOver moves those keywords from a node to an extension that spends from the meter.
func takeOver(n node, m *meter) {
	k := keywords{meter: m, unique: n.UniqueItems, names: n.PropertyNames}
	if n.Enum != nil {
		k.choices = append(k.choices, newChoices(n.Enum.Values))
	}
	if n.Const != nil {
		k.choices = append(k.choices, newChoices([]any{*n.Const}))
	}
	if k.choices != nil || k.unique || k.names != nil {
		n.Enum, n.Const, n.UniqueItems, n.PropertyNames = nil, nil, false, nil
		n.Extensions = append(n.Extensions, k)
	}
}

func (k keywords) Validate(check *jsonschema.ValidatorContext, value any) {
	if !k.meter.spend(0) {
		return
	}
	var key []byte
	rekey := func(of any) {
		key = appendKey(key[:0], of)
		if _, text := of.(string); text {
			k.meter.spend(len(key) / 128)
		} else {
			k.meter.spend(len(key) / 32)
		}
	}
	for _, allowed := range k.choices {
		if rekey(value); !allowed.keys[string(key)] {
			check.AddError(allowed)
		}
	}
	if array, ok := value.([]any); ok && k.unique {
		first := make(map[string]int, len(array))
		for i, item := range array {
			rekey(item)
			if earlier, seen := first[string(key)]; seen {
				check.AddError(&kind.UniqueItems{Duplicates: [2]int{earlier, i}})
				break
			}
			first[string(key)] = i
		}
	}
	if object, ok := value.(map[string]any); ok && k.names != nil {
		for name := range object {
			if check.Validate(k.names, name, []string{name}) != nil {
				check.AddError(&kind.PropertyNames{Property: name})
			}
		}
	}
}

// choices are the values of an enum or a const. They also serve as the validator's error for any other value.
type choices struct {
	keys  map[string]bool
	kinds kinds
	shown []string
}

func newChoices(values []any) *choices {
	c := &choices{keys: make(map[string]bool, len(values))}
	for _, value := range values {
		c.keys[string(appendKey(nil, value))] = true
		c.kinds |= kindOf(value)
		c.shown = append(c.shown, show(value))
	}
	return c
}

func show(value any) string {
	if raw, ok := value.(string); ok {
		return phrase.Quote(raw)
	}
	raw, _ := json.Marshal(value) // it came from JSON
	return text.Clip(string(raw), 64)
}

func (*choices) KeywordPath() []string { return []string{"enum"} }

func (c *choices) LocalizedString(*message.Printer) string {
	if len(c.shown) == 0 {
		return "is not allowed"
	}
	return fmt.Sprintf("must be %s", phrase.Or(c.shown))
}
