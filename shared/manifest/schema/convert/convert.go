// Package convert rewrites a schema that an MCP server or an API description
// gives, so that a manifest can hold it.
package convert

import (
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// Schema returns a schema as JSON Schema 2020-12, with its members in order and its
// numbers digit for digit. It takes out each check that Tapgate cannot make as the
// tool does, which leaves that check to the tool, and returns a note for each. A note
// starts with a JSON Pointer into written, so it holds text that the schema's author chose.
//
// What it cannot convert it leaves as it is, for schema.Compile to refuse.
func Schema(written jsonval.Value) (converted jsonval.Value, notes []string) {
	if written.Kind() != '{' && !isEmptyList(written) {
		return written, nil
	}
	tree := readTree(written)
	for _, n := range tree.nodes {
		modernize(n)
	}
	notes = leaveToTool(tree.nodes)
	for _, n := range tree.nodes {
		convertNullable(n) // last, because it moves keywords to another node
	}
	return tree.write(), notes
}
