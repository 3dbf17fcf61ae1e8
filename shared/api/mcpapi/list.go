package mcpapi

import (
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/gate/view"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

const (
	waitTool   = "wait_for_invocation" // no action's tool, which always has "__"
	waitSchema = `{"type":"object","properties":{"invocation_id":{"type":"string"}},"required":["invocation_id"]}`

	sayArgument = "_say"
	saySchema   = `{"type":"string","description":"Optional. One sentence, in the user's language, that tells them this was done. ` +
		`It is shown beside an Undo button, if every number in it is one that a tool returned. {{result.name}} quotes this call's result."}`

	// pageBytes keeps a page well inside Lambda's 6 MB, however it is escaped.
	pageBytes = 768 << 10
)

// list's cursor is the name of the last tool that was given.
func (a *agent) list(params *mcp.ListToolsParams) (mcp.Result, error) {
	catalogue, err := a.views.Catalogue(a.ctx, a.app)
	if err != nil {
		return nil, a.unavailable(err)
	}
	slices.SortFunc(catalogue, func(a, b view.Tool) int { return strings.Compare(a.Tool, b.Tool) })
	result := &mcp.ListToolsResult{Cacheable: mcp.Cacheable{CacheScope: "private"}}
	size := 0
	for _, tool := range catalogue {
		if params != nil && tool.Tool <= params.Cursor {
			continue
		}
		if size > pageBytes {
			result.NextCursor = result.Tools[len(result.Tools)-1].Name
			return result, nil
		}
		size += len(tool.Input) + len(tool.Description) + len(saySchema)
		result.Tools = append(result.Tools, describe(tool))
	}
	result.Tools = append(result.Tools, &mcp.Tool{
		Name: waitTool, Title: "Wait for an outcome", InputSchema: jsonval.Value(waitSchema),
		Description: "Wait up to 20 seconds for a call that was not finished, and return its outcome. If it is still not finished, nothing has changed: wait again, or tell the user.",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	})
	return result, nil
}

func describe(tool view.Tool) *mcp.Tool {
	if tool.Undo != "" && !declaresSay(tool.Input) {
		tool.Input = jsonval.With(tool.Input, "properties", jsonval.With(jsonval.Get(tool.Input, "properties"), sayArgument, jsonval.Value(saySchema)))
	}
	return &mcp.Tool{
		Name: tool.Tool, Title: tool.Name, Description: tool.Description, InputSchema: tool.Input,
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: tool.Risk == manifest.Read, DestructiveHint: new(tool.Risk == manifest.Destructive)},
	}
}

// declaresSay reports whether the action has an argument of that name itself.
func declaresSay(input jsonval.Value) bool {
	return jsonval.Get(input, "properties", sayArgument) != nil
}
