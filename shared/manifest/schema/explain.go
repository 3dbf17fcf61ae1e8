package schema

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/internal/phrase"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/text"
)

// A fault is one thing wrong with a value. Its detail never quotes the value,
// so it is fit for a log.
type fault struct {
	at      []string
	detail  string
	code    string // the keyword that it broke, if a UI can put that in its own words
	limit   problem.Limit
	unknown bool     // the last name of at is not allowed
	types   []string // the value would do as one of these
	choices []string // or as one of these
}

func unknown(at []string, name string) fault {
	detail := " is not a known property"
	if len(at) == 0 {
		detail = " is not an argument of this action"
	}
	return fault{at: below(at, name), detail: phrase.Quote(name) + detail, unknown: true}
}

func below(at []string, name string) []string { return append(slices.Clip(at), name) }

// explain flattens the validator's tree of errors.
func explain(refusal *jsonschema.ValidationError) []fault {
	at := refusal.InstanceLocation
	var faults []fault
	missing := func(names []string, when string) []fault {
		for _, name := range names {
			faults = append(faults, fault{at: below(at, name), detail: phrase.Quote(name) + " is required" + when, code: "required"})
		}
		return faults
	}
	switch k := refusal.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range refusal.Causes {
			faults = append(faults, explain(cause)...)
		}
		return faults
	case *kind.AnyOf, *kind.OneOf:
		if len(refusal.Causes) > 0 {
			return explainBranches(at, refusal.Causes)
		}
	case *kind.Required:
		return missing(k.Missing, "")
	case *kind.Dependency:
		return missing(k.Missing, " along with "+phrase.Quote(k.Prop))
	case *kind.DependentRequired:
		return missing(k.Missing, " along with "+phrase.Quote(k.Prop))
	case *kind.AdditionalProperties:
		for _, name := range k.Properties {
			faults = append(faults, unknown(at, name))
		}
		return faults
	case *kind.PropertyNames:
		return []fault{{at: below(at, k.Property), detail: phrase.Quote(k.Property) + " is not an allowed name"}}
	case *kind.UniqueItems:
		return []fault{{at: below(at, strconv.Itoa(k.Duplicates[1])), detail: fmt.Sprintf("repeats item %d", k.Duplicates[0])}}
	case *kind.Type:
		types := make([]string, len(k.Want))
		for i, name := range k.Want {
			types[i] = typeName(name)
		}
		detail := "must be " + phrase.Or(types)
		if k.Got != "number" || !slices.Contains(k.Want, "integer") {
			detail += ", not " + typeName(k.Got)
		}
		wrong := fault{at: at, detail: detail, types: types, code: "type", limit: limitOf(k.Want)}
		if len(k.Want) == 1 {
			wrong.limit = limitOf(k.Want[0])
		}
		return []fault{wrong}
	case *kind.Enum: // from a metaschema
		allowed := newChoices(k.Want)
		return []fault{{at: at, detail: allowed.LocalizedString(nil), choices: allowed.shown, code: "enum"}}
	case *choices:
		return []fault{{at: at, detail: k.LocalizedString(nil), choices: k.shown, code: "enum"}}
	}
	code, limit := brokenRule(refusal.ErrorKind)
	return []fault{{at: at, detail: describe(refusal.ErrorKind), code: code, limit: limit}}
}

// maxLimitBytes keeps a report small. A longer limit would tell a person nothing.
const maxLimitBytes = 200

// brokenRule gives the keyword and its value, for the rules that a UI can put in its own words.
func brokenRule(fault jsonschema.ErrorKind) (code string, limit problem.Limit) {
	switch k := fault.(type) {
	case *kind.Minimum:
		limit = digits(k.Want)
	case *kind.Maximum:
		limit = digits(k.Want)
	case *kind.ExclusiveMinimum:
		limit = digits(k.Want)
	case *kind.ExclusiveMaximum:
		limit = digits(k.Want)
	case *kind.MultipleOf:
		limit = digits(k.Want)
	case *kind.MinLength:
		limit = limitOf(k.Want)
	case *kind.MaxLength:
		limit = limitOf(k.Want)
	case *kind.MinItems:
		limit = limitOf(k.Want)
	case *kind.MaxItems:
		limit = limitOf(k.Want)
	case *kind.Pattern:
		limit = limitOf(k.Want)
	case *kind.Format:
		limit = limitOf(k.Want)
	}
	if limit == "" || len(limit) > maxLimitBytes {
		return "", ""
	}
	return fault.KeywordPath()[0], limit
}

func limitOf(value any) problem.Limit { return problem.Limit(jsonval.Of(value)) }

func digits(number *big.Rat) problem.Limit {
	places, _ := number.FloatPrec()
	return problem.Limit(number.FloatString(places))
}

// explainBranches explains why a value fits no branch of an anyOf or a oneOf. If its type,
// or a tag inside it, shows which branch was meant, it returns only that branch's faults.
func explainBranches(at []string, branches []*jsonschema.ValidationError) []fault {
	var meant, tagged [][]fault
	var types, values []string
	for _, branch := range branches {
		faults := explain(branch)
		slices.SortFunc(faults, compareFaults)
		switch first := faults[0]; {
		case len(first.at) == len(at) && first.types != nil:
			types = append(types, first.types...)
		case len(first.at) == len(at) && first.choices != nil:
			values = append(values, first.choices[:min(len(first.choices), 100)]...)
		case slices.ContainsFunc(faults, func(f fault) bool { return len(f.at) == len(at)+1 && len(f.choices) == 1 }):
			tagged = append(tagged, faults)
		default:
			meant = append(meant, faults)
		}
	}
	if len(meant) == 0 {
		meant = tagged
	}
	switch len(meant) {
	case 0:
		slices.Sort(types)
		return []fault{{at: at, detail: "must be " + phrase.Or(append(values, slices.Compact(types)...))}}
	case 1:
		return meant[0]
	}
	var reasons []string
	for _, faults := range meant[:min(len(meant), 4)] {
		reason := faults[0].detail
		if inside := faults[0].at[len(at):]; len(inside) > 0 && !strings.HasPrefix(reason, `"`) {
			reason = phrase.Quote(inside[len(inside)-1]) + " " + reason
		}
		reasons = append(reasons, text.Clip(reason, 120))
	}
	return []fault{{at: at, detail: "fits none of the allowed forms: " + strings.Join(slices.Compact(reasons), ", or ")}}
}

func describe(fault jsonschema.ErrorKind) string {
	switch k := fault.(type) {
	case *kind.Minimum:
		return "must be at least " + decimal(k.Want)
	case *kind.Maximum:
		return "must be at most " + decimal(k.Want)
	case *kind.ExclusiveMinimum:
		return "must be more than " + decimal(k.Want)
	case *kind.ExclusiveMaximum:
		return "must be less than " + decimal(k.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + decimal(k.Want)
	case *kind.MinLength:
		return "must have at least " + count(k.Want, "character")
	case *kind.MaxLength:
		return "must have at most " + count(k.Want, "character")
	case *kind.MinItems:
		return "must have at least " + count(k.Want, "item")
	case *kind.MaxItems:
		return "must have at most " + count(k.Want, "item")
	case *kind.AdditionalItems:
		return "has " + count(k.Count, "item") + " too many"
	case *kind.MinProperties:
		return "must have at least " + count(k.Want, "member")
	case *kind.MaxProperties:
		return "must have at most " + count(k.Want, "member")
	case *kind.Contains:
		return "must have an item of the kind that the schema asks for"
	case *kind.MinContains:
		return "must have at least " + count(k.Want, "item") + " of the kind that the schema asks for"
	case *kind.MaxContains:
		return "must have at most " + count(k.Want, "item") + " of the kind that the schema limits"
	case *kind.Pattern:
		return "must match the pattern " + text.Clip(k.Want, 120)
	case *kind.Format:
		return describeFormat(k)
	case *kind.OneOf:
		return "fits more than one of the allowed forms, and must fit just one"
	default:
		return "is not allowed"
	}
}

func describeFormat(format *kind.Format) string {
	switch format.Want {
	case "regex": // from a metaschema
		return format.Err.Error()
	case "date":
		return "must be a date, such as 2026-10-29"
	case "time":
		return "must be a time with its offset, such as 10:10:00Z"
	case "date-time":
		return "must be a date and time with its offset, such as 2026-10-29T10:10:00Z"
	case "email":
		return "must be an email address"
	case "uri", "iri":
		return "must be a full URI, such as https://example.com/page"
	default:
		return "must be a valid " + format.Want
	}
}

func typeName(name string) string {
	switch name {
	case "null":
		return name
	case "integer", "array", "object":
		return "an " + name
	default:
		return "a " + name
	}
}

func decimal(number *big.Rat) string {
	return text.Clip(string(digits(number)), 40)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// compareFaults orders by place, with item 2 before item 10.
func compareFaults(a, b fault) int {
	order := slices.CompareFunc(a.at, b.at, func(x, y string) int {
		return cmp.Or(cmp.Compare(indexLength(x), indexLength(y)), strings.Compare(x, y))
	})
	return cmp.Or(order, strings.Compare(a.detail, b.detail))
}

func indexLength(name string) int {
	if name == "" || name[0] < '0' || name[0] > '9' {
		return 0
	}
	return len(name)
}

// A report stops at either limit. One long name is in the pointer of every
// fault below it.
const (
	maxReported      = 100
	maxReportedBytes = 32 << 10
)

// report orders faults, which the validator finds in no fixed order, and offers
// the nearest of the known names for an unknown argument.
func report(faults []fault, known []string) []problem.Field {
	slices.SortFunc(faults, compareFaults)
	faults = slices.CompactFunc(faults, func(a, b fault) bool { return compareFaults(a, b) == 0 })
	var fields []problem.Field
	sizeBytes := 0
	for _, f := range faults[:min(len(faults), maxReported)] {
		if f.unknown && len(f.at) == 1 {
			f.detail += phrase.DidYouMean(f.at[0], known)
		}
		field := problem.Field{Pointer: phrase.Pointer(f.at...), Detail: f.detail, Code: f.code, Limit: f.limit}
		fields = append(fields, field)
		if sizeBytes += len(field.Pointer); sizeBytes > maxReportedBytes {
			break
		}
	}
	return fields
}
