package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tapgate-dev/tapgate/infra/internal/discovery"
	"github.com/tapgate-dev/tapgate/shared/call/mcp"
	"github.com/tapgate-dev/tapgate/shared/call/mcp/importer"
	"github.com/tapgate-dev/tapgate/shared/manifest/draft"
	"github.com/tapgate-dev/tapgate/shared/manifest/review"
	"github.com/tapgate-dev/tapgate/shared/manifest/source"
)

// reachMCP returns the server or, if its users sign in with OAuth, its provider.
func (c *importCmd) reachMCP(ctx context.Context, header http.Header) (server *mcp.Server, provider *discovery.Provider, err error) {
	if c.Auth != oauthScheme {
		// A refused header is a wrong key, and no reason to sign in.
		if server, err = c.describeMCP(ctx, header); !errors.Is(err, mcp.ErrUnauthorized) || header.Get("Authorization") != "" {
			return server, nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	provider, discoveryErr := discovery.Discover(ctx, c.Source)
	if errors.Is(discoveryErr, discovery.ErrNoOAuth) && err != nil {
		return nil, nil, fmt.Errorf("%w (give its key with --header)", err)
	}
	return nil, provider, discoveryErr
}

func (c *importCmd) describeMCP(ctx context.Context, header http.Header) (*mcp.Server, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	return mcp.Describe(ctx, c.Source, header)
}

func (c *importCmd) draftMCP(server *mcp.Server, header http.Header) (text []byte, notes []string, err error) {
	if server.Tools, err = draft.Only(server.Tools, c.Only, func(tool *mcp.Tool) []string { return []string{tool.Name} }); err != nil {
		return nil, nil, err
	}
	text, notes, err = importer.Draft{ID: c.ID, URL: c.Source, Header: header, Server: server}.YAML()
	if err != nil {
		return nil, notes, err
	}
	_, query, _ := strings.Cut(c.Source, "?")
	for parameter := range strings.SplitSeq(query, "&") { // a draft is for committing, so it holds no key
		if name, value, _ := strings.Cut(parameter, "="); value != "" && review.NamesCredential(name) {
			variable := "MCP_" + draft.SecretName(name)
			text = bytes.ReplaceAll(text, []byte(parameter), []byte(name+"={{env."+variable+"}}"))
			notes = append(notes, "set the variable "+variable+" to the address's "+name+" when you apply the draft")
		}
	}
	return text, notes, refusal(text, len(server.Tools))
}

// refusal says why a server would not load the draft, if it would not.
func refusal(text []byte, tools int) error {
	for _, fault := range source.Load(text, source.Options{AllowHTTP: true, Env: noVariables}).Faults {
		switch {
		case fault.Unset:
		case draft.TooLarge(fault.Pointer, fault.Detail):
			return fmt.Errorf("the draft of %d tools %s. Narrow it with --only, which takes a tool's name, or a pattern such as 'list_*'", tools, fault.Detail)
		default:
			return fmt.Errorf("the draft would be refused: %s: %s", fault.Pointer, fault.Detail)
		}
	}
	return nil
}

func noVariables(string) (string, bool) { return "", false }
