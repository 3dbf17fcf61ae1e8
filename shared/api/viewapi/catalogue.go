package viewapi

import (
	"slices"

	"github.com/tapgate-dev/tapgate/shared/gate/view"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// cataloguePageBytes leaves room in Lambda's 6 MB for one more app, and for quoting.
const cataloguePageBytes = 2 << 20

type cataloguePage struct {
	Actions    []jsonval.Value `json:"actions"`
	NextCursor *string         `json:"next_cursor"`
}

// pageOf keeps each app's actions together. Its cursor is the id of the app to go on from.
func pageOf(tools []view.Tool, cursor string) (page cataloguePage) {
	tools = slices.DeleteFunc(tools, func(tool view.Tool) bool { return tool.App < cursor })
	size := 0
	for i, tool := range tools {
		if size > cataloguePageBytes && tool.App != tools[i-1].App {
			page.NextCursor = &tool.App
			break
		}
		text := jsonval.Of(tool)
		page.Actions, size = append(page.Actions, text), size+len(text)
	}
	return page
}
