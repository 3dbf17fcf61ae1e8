package openapi

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// methods are those that are imported, in the order in which a draft lists a path's.
var methods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// pathParameter matches one in a path.
var pathParameter = regexp.MustCompile(`\{[^{}]*\}`)

// An operation is a method at a path.
type operation struct {
	*openapi3.Operation
	id, method, path string
	item             *openapi3.PathItem
}

// operations lists them by path, each with an id of its own, and says what could not be listed.
func (d *Description) operations() (all []*operation, notes []string) {
	items, taken := d.api.Paths.Map(), names{}
	for _, path := range slices.Sorted(maps.Keys(items)) {
		if err := unfollowed(items[path].Extensions); err != nil {
			notes = append(notes, fmt.Sprintf("left out %.200q: %v", path, err))
		}
		for _, method := range methods {
			if described := items[path].GetOperation(method); described != nil {
				id := snakeCase(described.OperationID)
				if id == "" {
					id = snakeCase(method + " " + strings.ReplaceAll(path, "{", " by "))
				}
				all = append(all, &operation{described, taken.claim(id[:min(len(id), 100)]), method, path, items[path]})
			}
		}
	}
	return all, notes
}

// names are what --only can pick it by.
func (o *operation) names() []string {
	return append([]string{o.id, o.OperationID, o.path, o.method + " " + o.path}, o.Tags...)
}

// group is an --only that picks it along with its like.
func (o *operation) group() string {
	if len(o.Tags) > 0 {
		return o.Tags[0]
	}
	segments := strings.Split(o.path, "/")
	first := slices.IndexFunc(segments, func(segment string) bool { return len(segment) > 3 }) // past /api/v1
	if first < 0 {
		return o.path
	}
	return strings.Join(segments[:first+1], "/") + "*"
}

func (o *operation) reads() bool { return o.method == http.MethodGet || o.method == http.MethodHead }

// route is the path without its parameters' names, which differ even between neighbours.
func (o *operation) route() string {
	return strings.TrimSuffix(pathParameter.ReplaceAllString(o.path, "{}"), "/")
}

// noun is the last fixed segment of the path.
func (o *operation) noun() string {
	fixed := strings.TrimRight(o.route(), "{}/")
	return fixed[strings.LastIndex(fixed, "/")+1:]
}

// parameters are its own, and those of its path that it does not replace.
func (o *operation) parameters() (parameters []*openapi3.Parameter) {
	for _, ref := range slices.Concat(o.Parameters, o.item.Parameters) {
		if ref != nil && ref.Value != nil && !slices.ContainsFunc(parameters, func(p *openapi3.Parameter) bool {
			return p.In == ref.Value.In && p.Name == ref.Value.Name
		}) {
			parameters = append(parameters, ref.Value)
		}
	}
	return parameters
}

// A record is the object that an operation returns.
type record struct {
	*schema
	at string // a pointer to it within the reply
}

// result looks into an envelope such as {data: {…}}. It has no properties if the reply is not an object.
func (d *Description) result(o *operation) record {
	for _, status := range []string{"200", "201", "2XX"} {
		response := o.Responses.Value(status)
		if response == nil || response.Value == nil {
			continue
		}
		mediaType := bestMediaType(response.Value.Content)
		if !isJSON(mediaType) || response.Value.Content[mediaType] == nil {
			continue
		}
		reply := d.resolve(written(response.Value.Content[mediaType].Schema))
		object := d.asObject(reply)
		object.ref = reply.ref
		for _, property := range object.properties {
			wraps := len(object.properties) == 1 || (property.Name == "data" || property.Name == "result") && object.property("id") == nil
			if inner := d.resolve(property.Value); wraps && len(inner.properties) > 0 {
				return record{inner, pointer(property.Name)}
			}
		}
		return record{schema: object}
	}
	return record{schema: &schema{}}
}

// groups says how many operations each has, the largest first.
func groups(operations []*operation) string {
	const mostListed = 40
	counts := map[string]int{}
	for _, o := range operations {
		counts[o.group()]++
	}
	listed := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for i, name := range listed {
		listed[i] = fmt.Sprintf("%.64q (%d)", name, counts[name])
	}
	if more := len(listed) - mostListed; more > 0 {
		listed = append(listed[:mostListed], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(listed, ", ")
}
