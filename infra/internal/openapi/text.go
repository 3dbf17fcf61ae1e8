package openapi

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

const (
	// MaxBytes bounds a description. GitHub's, one of the largest, has 13 MB.
	MaxBytes = 64 << 20
	maxDepth = 200
)

// toJSON reads a description however it was saved, and keeps its order and its digits.
func toJSON(data []byte) (jsonval.Value, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MB", MaxBytes>>20)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("it is not UTF-8 text: save the file as UTF-8")
	}
	switch trimmed := bytes.TrimSpace(data); {
	case len(trimmed) == 0:
		return nil, errors.New("it is empty")
	case trimmed[0] == '<':
		return nil, errors.New("it is a web page: give the JSON or YAML that the page shows, often at /openapi.json or /swagger.json")
	case trimmed[0] == '{' && bytes.HasPrefix(bytes.TrimSpace(trimmed[1:]), []byte(`"`)):
		if err := jsonval.Check(trimmed, maxDepth); err != nil {
			return nil, fmt.Errorf("it is not valid JSON: %w", err)
		}
		return jsonval.Compact(trimmed), nil
	}
	var root yaml.Node
	if err := yaml.Unmarshal(data, &root); err != nil {
		return nil, fmt.Errorf("it is not valid YAML: %w", err)
	}
	if len(root.Content) == 0 {
		return nil, errors.New("it is empty")
	}
	return (&yamlReader{bytesLeft: min(MaxBytes, 1<<20+20*len(data))}).value(root.Content[0], 0)
}

// A yamlReader counts what it makes, because a few aliases can stand for gigabytes.
type yamlReader struct{ bytesLeft int }

func (r *yamlReader) value(node *yaml.Node, depth int) (jsonval.Value, error) {
	if r.bytesLeft -= len(node.Value) + 4; r.bytesLeft < 0 || depth > maxDepth {
		return nil, fmt.Errorf("line %d: it is too large or too deep, with its aliases filled in", node.Line)
	}
	switch node.Kind {
	case yaml.AliasNode:
		return r.value(node.Alias, depth+1)
	case yaml.MappingNode:
		return r.mapping(node, depth)
	case yaml.SequenceNode:
		elements := make([]jsonval.Value, len(node.Content))
		for i, element := range node.Content {
			var err error
			if elements[i], err = r.value(element, depth+1); err != nil {
				return nil, err
			}
		}
		return jsonval.Of(elements), nil
	}
	var decoded any
	switch tag := node.ShortTag(); {
	case (tag == "!!int" || tag == "!!float") && jsonval.Value(node.Value).IsValid():
		return jsonval.Value(node.Value), nil
	case (tag == "!!null" || tag == "!!bool") && node.Decode(&decoded) == nil:
		return jsonval.Of(decoded), nil
	default: // a date too, and 007
		return jsonval.Of(node.Value), nil
	}
}

// mapping lets a key that is written out win over one that << merges.
func (r *yamlReader) mapping(node *yaml.Node, depth int) (jsonval.Value, error) {
	var members, merged []jsonval.Member
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		r.bytesLeft -= len(key.Value)
		value, err := r.value(pair[1], depth+1)
		switch {
		case err != nil:
			return nil, err
		case key.ShortTag() == "!!merge" && value.Kind() == '[':
			for _, object := range jsonval.Elements(value) {
				merged = append(merged, membersOf(object)...)
			}
		case key.ShortTag() == "!!merge":
			merged = append(merged, membersOf(value)...)
		case seen[key.Value]:
			return nil, fmt.Errorf("line %d: the key %.64q is repeated", key.Line, key.Value)
		default:
			seen[key.Value], members = true, append(members, jsonval.Member{Name: key.Value, Value: value})
		}
	}
	for _, member := range merged {
		if !seen[member.Name] {
			seen[member.Name], members = true, append(members, member)
		}
	}
	return jsonval.Object(members...), nil
}

// membersOf returns nothing for what is not an object.
func membersOf(object jsonval.Value) (members []jsonval.Member) {
	if object.Kind() != '{' {
		return nil
	}
	for name, value := range jsonval.Members(object) {
		members = append(members, jsonval.Member{Name: name, Value: value})
	}
	return members
}
