package dynamo

import (
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/tapgate-dev/tapgate/shared/store"
)

// expressions writes the expressions of one request. Every name and value goes
// through a placeholder, so none is ever read as syntax or a reserved word.
// The maps stay nil until used, because DynamoDB refuses empty ones.
type expressions struct {
	names  map[string]string
	values map[string]types.AttributeValue
}

// typicalPlaceholders sizes the maps so that most requests never grow them.
const typicalPlaceholders = 24

func (e *expressions) name(name string) string {
	if e.names == nil {
		e.names = make(map[string]string, typicalPlaceholders)
	}
	placeholder := "#n" + strconv.Itoa(len(e.names))
	e.names[placeholder] = name
	return placeholder
}

func (e *expressions) value(value any) string {
	if e.values == nil {
		e.values = make(map[string]types.AttributeValue, typicalPlaceholders)
	}
	placeholder := ":v" + strconv.Itoa(len(e.values))
	e.values[placeholder] = encode(value)
	return placeholder
}

func (e *expressions) guard(guard store.Guard) *string {
	if len(guard) == 0 {
		return nil
	}
	clauses := make([]string, len(guard))
	for i, clause := range guard {
		clauses[i] = e.clause(clause)
	}
	return new(strings.Join(clauses, " AND "))
}

func (e *expressions) clause(clause store.Clause) string {
	name := e.name(clause.Name)
	switch clause.Test {
	case store.OneOf:
		return e.oneOf(name, clause)
	case store.NoneOf:
		return "NOT " + e.oneOf(name, clause)
	case store.Below:
		return name + " < " + e.value(clause.Values[0])
	case store.Above:
		return name + " > " + e.value(clause.Values[0])
	case store.Absent:
		return "attribute_not_exists(" + name + ")"
	case store.Present:
		return "attribute_exists(" + name + ")"
	case store.Contains:
		return "contains(" + name + ", " + e.value(clause.Values[0]) + ")"
	default:
		return "NOT contains(" + name + ", " + e.value(clause.Values[0]) + ")"
	}
}

// oneOf returns a term that NOT can go before. It has no spare parentheses,
// which DynamoDB refuses.
func (e *expressions) oneOf(name string, clause store.Clause) string {
	if len(clause.Values) == 0 {
		return "(attribute_exists(" + name + ") AND attribute_not_exists(" + name + "))"
	}
	values := make([]string, len(clause.Values))
	for i, value := range clause.Values {
		values[i] = e.value(value)
	}
	term := name + " IN (" + strings.Join(values, ", ") + ")"
	if clause.MatchesMissing() {
		return "(attribute_not_exists(" + name + ") OR " + term + ")"
	}
	return term
}

func (e *expressions) change(change store.Change) *string {
	if len(change) == 0 {
		return nil
	}
	var set, remove, add strings.Builder
	for _, edit := range change {
		name := e.name(edit.Name)
		switch edit.Op {
		case store.Set:
			extend(&set, " SET ", name, " = ", e.value(edit.Value))
		case store.Remove:
			extend(&remove, " REMOVE ", name)
		case store.Add:
			extend(&add, " ADD ", name, " ", e.value(edit.Value))
		case store.Append:
			extend(&set, " SET ", name, " = list_append(if_not_exists(", name, ", ", e.value([]string{}), "), ", e.value(edit.Value), ")")
		}
	}
	return new((set.String() + remove.String() + add.String())[1:])
}

// extend adds one action to a section of an update expression.
func extend(section *strings.Builder, keyword string, action ...string) {
	if section.Len() > 0 {
		keyword = ", "
	}
	section.WriteString(keyword)
	for _, part := range action {
		section.WriteString(part)
	}
}

func (e *expressions) keys(query store.Query) *string {
	partition, sort := query.Index.Keys()
	condition := e.name(string(partition)) + " = " + e.value(query.Partition)
	switch {
	case query.From != "" && query.To != "":
		condition += " AND " + e.name(string(sort)) + " BETWEEN " + e.value(query.From) + " AND " + e.value(query.To)
	case query.From != "":
		condition += " AND " + e.name(string(sort)) + " >= " + e.value(query.From)
	case query.To != "":
		condition += " AND " + e.name(string(sort)) + " <= " + e.value(query.To)
	}
	return &condition
}
