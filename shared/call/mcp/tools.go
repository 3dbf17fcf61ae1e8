package mcp

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

// maxToolPages stops a server whose cursors never end.
const maxToolPages = 500

// emptyCursorsSince is the revision from which "" is a cursor, and not the end.
const emptyCursorsSince = "2026-07-28"

var errNoTool = errors.New("no such tool")

// Tool is a tool as its server lists it. A hint that it left out is nil.
type Tool struct {
	Name        string        `json:"name"`
	Title       string        `json:"title"`
	Description string        `json:"description"`
	Input       jsonval.Value `json:"inputSchema"`
	Annotations struct {
		Title       string `json:"title"`
		ReadOnly    *bool  `json:"readOnlyHint"`
		Destructive *bool  `json:"destructiveHint"`
	} `json:"annotations"`
}

// Risk is the risk that the tool's annotations state. MCP's defaults do not
// count, or every tool without annotations would be destructive.
func (t *Tool) Risk() manifest.Risk {
	switch hints := t.Annotations; {
	case hints.ReadOnly != nil && *hints.ReadOnly:
		return manifest.Read // MCP gives destructiveHint no meaning here
	case hints.Destructive != nil && *hints.Destructive:
		return manifest.Destructive
	case hints.ReadOnly != nil:
		return manifest.Write
	default:
		return manifest.Read
	}
}

// tools yields each name once, and ends at a cursor that it has followed before.
func tools(ctx context.Context, session *sdk.ClientSession, t *transport) iter.Seq2[*Tool, error] {
	return func(yield func(*Tool, error) bool) {
		yielded, followed := map[string]bool{}, map[[sha256.Size]byte]bool{}
		for number := range maxToolPages {
			page, err := listPage(ctx, session, t, number)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, tool := range page.Tools {
				if !yielded[tool.Name] && !yield(tool, nil) {
					return
				}
				yielded[tool.Name] = true
			}
			if page.Next == nil || *page.Next == "" && session.InitializeResult().ProtocolVersion < emptyCursorsSince {
				return
			}
			digest := sha256.Sum256([]byte(*page.Next))
			if followed[digest] {
				return
			}
			followed[digest] = true
			t.setCursor(*page.Next)
		}
		yield(nil, fmt.Errorf("over %d pages of tools", maxToolPages))
	}
}

type toolPage struct {
	Tools []*Tool `json:"tools"`
	Next  *string `json:"nextCursor"`
}

// listPage gives the SDK the page's number as a cursor. The transport sends the real one.
func listPage(ctx context.Context, session *sdk.ClientSession, t *transport, number int) (page toolPage, err error) {
	var params sdk.ListToolsParams
	if number > 0 {
		params.Cursor = strconv.Itoa(number)
	}
	listed, err := session.ListTools(ctx, &params)
	if err != nil {
		return page, err
	}
	response := t.endRequest().response
	if response == nil {
		return page, errors.New("the list of tools did not arrive")
	}
	if err := json.Unmarshal(response.Result, &page, jsontext.AllowInvalidUTF8(true)); err != nil {
		return page, err
	}
	// The SDK has left out the tools that MCP tells a client not to use.
	usable := map[string]bool{}
	for _, tool := range listed.Tools {
		usable[tool.Name] = true
	}
	page.Tools = slices.DeleteFunc(page.Tools, func(tool *Tool) bool { return tool == nil || !usable[tool.Name] })
	return page, nil
}

func findTool(ctx context.Context, session *sdk.ClientSession, t *transport, name string) (*Tool, error) {
	for tool, err := range tools(ctx, session, t) {
		if err != nil || tool.Name == name {
			return tool, err
		}
	}
	return nil, errNoTool
}

// Server is what an MCP server says of itself.
type Server struct {
	sdk.Implementation
	Protocol string // the newest revision that it and Tapgate both speak
	Tools    []*Tool
}

// ErrUnauthorized is in Describe's error if the server answered 401.
var ErrUnauthorized = errors.New("the server wants credentials")

func describeError(outcome call.Outcome) error {
	if outcome.Unauthorized {
		return fmt.Errorf("%w: %s", ErrUnauthorized, outcome.Error)
	}
	return errors.New(outcome.Error)
}

// Describe lists a server's tools, and calls none.
func Describe(ctx context.Context, address string, header http.Header) (*Server, error) {
	ctx, cancel := context.WithCancel(ctx)
	t := newTransport(ctx, call.NewClient(true).Transport, "the server", header)
	conn := &connection{transport: t, address: address, cancel: cancel}
	defer conn.discard()
	if conn.open(ctx, "", nil); conn.failure != nil {
		return nil, describeError(*conn.failure)
	}
	session := conn.client
	server := &Server{Protocol: session.InitializeResult().ProtocolVersion}
	if info := session.InitializeResult().ServerInfo; info != nil {
		server.Implementation = *info
	}
	for tool, err := range tools(ctx, session, t) {
		if err != nil {
			return nil, fmt.Errorf("listing tools: %w", describeError(t.notSentOutcome(ctx)))
		}
		server.Tools = append(server.Tools, tool)
	}
	return server, nil
}
