package store

import "slices"

// Item maps attribute names to values: a string, an int64 or a []string.
type Item map[string]any

// Key returns the item's own key.
func (i Item) Key() Key { return Key{PartitionKey.Of(i), SortKey.Of(i)} }

// Move is one conditional write. It may change each attribute only once.
type Move struct {
	Name string // for logs and tests; no store looks at it
	If   Guard
	Set  Change
}

// Guard holds when all of its clauses do.
type Guard []Clause

// Clause is one test of an attribute.
type Clause struct {
	Name   string
	Test   Test
	Values []any
}

// MatchesMissing reports whether the clause's values stand for a missing
// attribute too.
func (c Clause) MatchesMissing() bool {
	return slices.Contains(c.Values, any("")) || slices.Contains(c.Values, any(int64(0)))
}

// Test is what a clause asks. To OneOf and NoneOf a missing attribute is the
// empty string or zero, as it is to Of. Of the rest it passes only Absent and
// Lacks.
type Test uint8

// The tests. Only OneOf and NoneOf take more than one value.
const (
	OneOf Test = iota
	NoneOf
	Below
	Above
	Absent
	Present
	Contains // a list holds the value
	Lacks
)

// Change is what a move does.
type Change []Edit

// Edit is one change to an attribute.
type Edit struct {
	Name  string
	Op    Op
	Value any
}

// Op is how an edit changes its attribute. Add and Append take a missing
// attribute as zero or empty.
type Op uint8

// The operations.
const (
	Set Op = iota
	Remove
	Add
	Append
)

// Text names a string attribute. The empty string is stored as absence, which
// keeps items small and indexes sparse.
type Text string

// Of reads the attribute.
func (t Text) Of(item Item) string { s, _ := item[string(t)].(string); return s }

// Is holds when the attribute is one of the values.
func (t Text) Is(values ...string) Clause { return Clause{string(t), OneOf, boxed(values)} }

// IsNot holds when the attribute is none of the values.
func (t Text) IsNot(values ...string) Clause { return Clause{string(t), NoneOf, boxed(values)} }

// Absent holds when the attribute, or the whole item, is missing.
func (t Text) Absent() Clause { return Clause{Name: string(t), Test: Absent} }

// Present holds when the attribute is there.
func (t Text) Present() Clause { return Clause{Name: string(t), Test: Present} }

// To sets the attribute.
func (t Text) To(value string) Edit { return setOrRemove(string(t), value) }

// Remove removes the attribute.
func (t Text) Remove() Edit { return t.To("") }

// Number names an integer attribute. To stores zero as absence.
type Number string

// Of reads the attribute.
func (n Number) Of(item Item) int64 { v, _ := item[string(n)].(int64); return v }

// Is holds when the attribute has the value.
func (n Number) Is(value int64) Clause { return Clause{string(n), OneOf, []any{value}} }

// IsNot holds when the attribute has any other value.
func (n Number) IsNot(value int64) Clause { return Clause{string(n), NoneOf, []any{value}} }

// Below holds when the attribute is there and less than the value.
func (n Number) Below(value int64) Clause { return Clause{string(n), Below, []any{value}} }

// Above holds when the attribute is there and greater than the value.
func (n Number) Above(value int64) Clause { return Clause{string(n), Above, []any{value}} }

// To sets the attribute.
func (n Number) To(value int64) Edit { return setOrRemove(string(n), value) }

// Remove removes the attribute.
func (n Number) Remove() Edit { return n.To(0) }

// Add adds to the attribute.
func (n Number) Add(value int64) Edit { return Edit{string(n), Add, value} }

// List names an attribute that is a list of strings.
type List string

// Of reads the attribute.
func (l List) Of(item Item) []string { v, _ := item[string(l)].([]string); return v }

// Contains holds when the list has the value.
func (l List) Contains(value string) Clause { return Clause{string(l), Contains, []any{value}} }

// Lacks holds when the list is missing or does not have the value.
func (l List) Lacks(value string) Clause { return Clause{string(l), Lacks, []any{value}} }

// To replaces the list.
func (l List) To(values ...string) Edit {
	if len(values) == 0 {
		return Edit{Name: string(l), Op: Remove}
	}
	return Edit{string(l), Set, values}
}

// Append adds values to the end of the list.
func (l List) Append(values ...string) Edit { return Edit{string(l), Append, values} }

func setOrRemove[T string | int64](name string, value T) Edit {
	var zero T
	if value == zero {
		return Edit{Name: name, Op: Remove}
	}
	return Edit{name, Set, value}
}

func boxed(values []string) []any {
	out := make([]any, len(values))
	for i, value := range values {
		out[i] = value
	}
	return out
}
