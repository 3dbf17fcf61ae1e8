package mcpapi

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/gate/view"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

// contentBytes is the most of a result that is repeated for the model. With the
// whole of it in _meta, the reply still fits in Lambda's 6 MB.
const contentBytes = 384 << 10

// itemBytes is about what an item of content takes, besides its text.
const itemBytes = 32

// result has no structuredContent. Clients show the model that in place of the
// text, and the text is what says that the user edited or undid the action.
func (a *agent) result(inv *view.Invocation) *mcp.CallToolResult {
	logline.Note(a.ctx, "state", string(inv.State))
	r := relay{agent: a, room: contentBytes}
	message := inv.Message
	switch {
	case inv.Pending:
		message += " " + howToWait(inv.ID)
	case inv.State == invocation.Done:
		r.add(inv.Result)
	}
	a.invocation = jsonval.Of(inv)
	return &mcp.CallToolResult{
		Content: append(r.content, &mcp.TextContent{Text: message}),
		IsError: !inv.Pending && inv.State != invocation.Done,
		Meta:    mcp.Meta{"tapgate/invocation": a.standIn},
	}
}

func howToWait(id invocation.ID) string {
	return fmt.Sprintf(`Do not make the call again. For its outcome, call %s with {"invocation_id": %q}.`, waitTool, id)
}

func failure(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

// refused is a tool's error and not the protocol's, so the model sees it and can correct itself.
func refused(refusal *problem.Problem) *mcp.CallToolResult {
	lines := []string{"This call was refused: " + refusal.Detail}
	for _, field := range refusal.Fields[min(1, len(refusal.Fields)):] {
		lines = append(lines, field.Pointer+": "+field.Detail)
	}
	result := failure(strings.Join(lines, "\n"))
	result.Meta = mcp.Meta{"tapgate/problem": jsonval.Of(refusal)}
	return result
}

// relay turns an app's result into content.
type relay struct {
	*agent
	content []mcp.Content
	room    int
}

func (r *relay) add(result jsonval.Value) {
	content := jsonval.Get(result, "content")
	if !isToolResult(result, content) {
		if !jsonval.Absent(result) {
			r.addText(jsonval.Text(result))
		}
		return
	}
	hasText := false
	for _, item := range jsonval.Members(content) {
		if r.room < 0 {
			return
		}
		switch jsonval.String(jsonval.Get(item, "type")) {
		case "text":
			hasText = true
			r.addText(jsonval.String(jsonval.Get(item, "text")))
		case "file":
			r.addFile(item)
		default:
			r.addText(string(item))
		}
	}
	if structured := jsonval.Get(result, "structuredContent"); structured != nil && !hasText {
		r.addText(string(structured))
	}
}

// isToolResult tells MCP's shape from a REST reply that happens to have "content".
func isToolResult(result, content jsonval.Value) bool {
	for name := range jsonval.Members(result) {
		if name != "content" && name != "structuredContent" && name != "isError" && name != "_meta" {
			return false
		}
	}
	return content.Kind() == '['
}

func (r *relay) addText(text string) {
	if r.room < 0 || text == "" {
		return
	}
	kept := text[:min(len(text), r.room)]
	for kept != "" && len(jsonval.Of(kept)) > r.room { // escapes count
		kept = kept[:len(kept)*7/8]
	}
	if r.room = max(r.room-len(jsonval.Of(kept))-itemBytes, 0); kept != text {
		text, r.room = strings.ToValidUTF8(kept, "")+"\n[The rest is left out, because it is too long.]", -1
	}
	r.content = append(r.content, &mcp.TextContent{Text: text})
}

// addFile shows a file as far as a model can take it in, and gives its id.
func (r *relay) addFile(entry jsonval.Value) {
	id, mediaType := jsonval.String(jsonval.Get(entry, "id")), jsonval.String(jsonval.Get(entry, "media_type"))
	size, err := strconv.Atoi(string(jsonval.Get(entry, "size")))
	if fits := err == nil && size <= r.room && jsonval.Get(entry, "error") == nil; fits {
		if shown := r.show(id, mediaType, jsonval.Get(entry, "text"), size); shown != nil {
			r.content, r.room = append(r.content, shown), r.room-size
		}
	}
	r.addText(string(jsonval.With(entry, "text", nil)))
}

func (r *relay) show(id, mediaType string, text jsonval.Value, size int) mcp.Content {
	if text != nil {
		return &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "tapgate:" + id, MIMEType: mediaType, Text: jsonval.String(text)}}
	}
	// Model APIs refuse a whole request over an image of any other type.
	isImage := mediaType == "image/png" || mediaType == "image/jpeg" || mediaType == "image/gif" || mediaType == "image/webp"
	if !isImage && !strings.HasPrefix(mediaType, "audio/") {
		return nil
	}
	file, err := r.views.Files.Open(r.ctx, r.user, id)
	if err != nil {
		return nil // its id still serves
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, int64(size)))
	switch {
	case err != nil:
		return nil
	case isImage:
		return &mcp.ImageContent{Data: data, MIMEType: mediaType}
	default:
		return &mcp.AudioContent{Data: data, MIMEType: mediaType}
	}
}
