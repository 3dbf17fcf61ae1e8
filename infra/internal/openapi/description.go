// Package openapi drafts a manifest from an API's description, in OpenAPI 3 or Swagger 2, for
// a person to review. It reads no other file or address, and nothing that the description
// says can be more than text in the draft.
package openapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// The extensions that stand for what the library is not given.
const (
	writtenKey    = "x-tapgate-written"    // a schema, as JSON text
	unfollowedKey = "x-tapgate-unfollowed" // a $ref that leads outside the description, or nowhere
)

// Description is an API's, in the terms of OpenAPI 3 whichever version it was written in.
type Description struct {
	api     *openapi3.T
	swagger bool
	root    jsonval.Value
	indexes map[jsontext.Pointer]map[string]jsonval.Value
	schemas map[string]*schema // by $ref
}

// Parse reads a description in JSON or YAML.
func Parse(data []byte) (*Description, error) {
	root, err := toJSON(data)
	if err != nil {
		return nil, err
	}
	d := &Description{root: root, indexes: map[jsontext.Pointer]map[string]jsonval.Value{}, schemas: map[string]*schema{}}
	version := d.find("#/openapi")
	if version == nil {
		version, d.swagger = d.find("#/swagger"), true
	}
	switch major, _, _ := strings.Cut(jsonval.Text(version), "."); {
	case version == nil:
		return nil, errors.New(`it is not an API description: it has no "openapi" or "swagger" key`)
	case d.swagger && major == "2":
		err = d.loadSwagger()
	case !d.swagger && major == "3":
		d.api, err = openapi3.NewLoader().LoadFromData(d.outline(jsonval.Of("3.1.0")))
	default:
		return nil, fmt.Errorf("its version is %.20q, and only OpenAPI 3 and Swagger 2 can be read", jsonval.Text(version))
	}
	if err != nil {
		return nil, fmt.Errorf("it is not valid OpenAPI: %w", err)
	}
	return d, nil
}

func (d *Description) loadSwagger() (err error) {
	var old openapi2.T
	if err := json.Unmarshal(d.outline(jsonval.Of("2.0")), &old); err != nil {
		return err
	}
	if len(old.Consumes) == 0 {
		old.Consumes = []string{jsonType}
	}
	// The converter takes for granted that what the standard requires is there.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a path, a parameter or a response is incomplete (%v)", cause)
		}
	}()
	d.api, err = openapi2conv.ToV3(&old)
	return err
}

// outline is the description as the library gets it. The library reads numbers as floats,
// forgets the order of properties, and refuses a whole description for one sloppy schema or
// one $ref to another file. So schemas pass through it as text, and such a $ref as a note.
func (d *Description) outline(version jsonval.Value) jsonval.Value {
	members := []jsonval.Member{{Name: "openapi", Value: version}}
	if d.swagger {
		members[0].Name = "swagger"
	}
	for _, name := range []string{
		"servers", "host", "basePath", "schemes", "consumes", "security", "securityDefinitions",
		"paths", "components", "parameters", "responses",
	} {
		if value := d.find("#/" + name); !jsonval.Absent(value) {
			members = append(members, jsonval.Member{Name: name, Value: d.prune(name, value)})
		}
	}
	return jsonval.Object(members...)
}

var (
	// The members of these have names that their author chose, and are not keywords.
	namedByAuthor = []string{"paths", "parameters", "responses", "requestBodies", "pathItems", "content", "encoding", "securitySchemes", "securityDefinitions", "variables"}
	unused        = []string{"schemas", "example", "examples", "links", "callbacks", "headers", "externalDocs"}
	followed      = []string{"#/paths/", "#/parameters/", "#/responses/", "#/components/parameters/", "#/components/responses/", "#/components/requestBodies/", "#/components/pathItems/", "#/components/securitySchemes/"}
)

// prune returns the outline of the value that a key holds.
func (d *Description) prune(key string, value jsonval.Value) jsonval.Value {
	switch kind := value.Kind(); {
	case key == "schema" || key == "items":
		return jsonval.Of(map[string]string{writtenKey: string(value)})
	case key == "security" || key == "scopes" || kind != '{' && kind != '[':
		return value
	case kind == '[':
		elements := jsonval.Elements(value)
		for i, element := range elements {
			elements[i] = d.prune("", element)
		}
		return jsonval.Of(elements)
	}
	var members []jsonval.Member
	for name, member := range jsonval.Members(value) {
		switch ref := jsonval.String(member); {
		case name == "$ref" && (d.find(ref) == nil || !slices.ContainsFunc(followed, func(start string) bool { return strings.HasPrefix(ref, start) })):
			return jsonval.Of(map[string]string{unfollowedKey: ref})
		case jsonval.Absent(member), strings.HasPrefix(name, "x-") && (key == "paths" || member.Kind() != '{'):
		case slices.Contains(namedByAuthor, key):
			members = append(members, jsonval.Member{Name: name, Value: d.prune("", member)})
		case !slices.Contains(unused, name) && !strings.HasPrefix(name, "x-"):
			members = append(members, jsonval.Member{Name: name, Value: d.prune(name, member)})
		}
	}
	return jsonval.Object(members...)
}

// find returns what a $ref names within the description, or nil.
func (d *Description) find(ref string) jsonval.Value {
	escaped, local := strings.CutPrefix(ref, "#/")
	path, err := url.PathUnescape(escaped)
	if !local || err != nil {
		return nil
	}
	value, at := d.root, jsontext.Pointer("")
	for name := range jsontext.Pointer("/" + path).Tokens() {
		if d.indexes[at] == nil {
			d.indexes[at] = map[string]jsonval.Value{}
			for name, member := range jsonval.Members(value) {
				d.indexes[at][name] = member
			}
		}
		if value, at = d.indexes[at][name], at.AppendToken(name); value == nil {
			return nil
		}
	}
	return value
}

// written returns a schema as the description has it. That of a Swagger 2 parameter, whose
// keywords stand beside its name, is as the library put it together.
func written(ref *openapi3.SchemaRef) jsonval.Value {
	if ref == nil || ref.Value == nil {
		return nil
	}
	if text, ok := ref.Value.Extensions[writtenKey].(string); ok {
		return jsonval.Value(text)
	}
	made, err := json.Marshal(ref.Value)
	if err != nil {
		return nil
	}
	made = jsonval.With(made, "items", written(ref.Value.Items))
	if len(ref.Value.Properties) > 0 {
		properties := jsonval.Get(made, "properties")
		for name, property := range ref.Value.Properties {
			properties = jsonval.With(properties, name, written(property))
		}
		made = jsonval.With(made, "properties", properties)
	}
	return made
}

// unfollowed says why a part of the description is missing, if it is.
func unfollowed(extensions map[string]any) error {
	if ref, ok := extensions[unfollowedKey].(string); ok {
		return unfollowedRef(ref)
	}
	return nil
}

func unfollowedRef(ref string) error {
	if strings.HasPrefix(ref, "#") {
		return fmt.Errorf("the $ref %.200q leads nowhere", ref)
	}
	return fmt.Errorf("the $ref %.200q is outside the description, and is not followed: bundle the description into one file", ref)
}
