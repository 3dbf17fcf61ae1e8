package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/tapgate-dev/tapgate/infra/internal/discovery"
	"github.com/tapgate-dev/tapgate/shared/function"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/draft"
)

const (
	// oauthScheme is the --auth that asks for an MCP server's account, although a header would let the import in.
	oauthScheme = "mcp-oauth"
	accountKey  = "oauth"
	clientStem  = "OAUTH"
	signInTime  = 10 * time.Minute
)

// draftWithAccount imports an MCP server that is behind OAuth. The token with which it lists the tools is not kept.
func (c *importCmd) draftWithAccount(ctx context.Context, provider *discovery.Provider, header http.Header) (text []byte, notes []string, err error) {
	if header.Get("Authorization") == "" {
		token, err := c.signIn(ctx, provider)
		if err != nil {
			return nil, nil, err
		}
		header.Set("Authorization", "Bearer "+token)
	}
	server, err := c.describeMCP(ctx, header)
	if err != nil {
		return nil, nil, err
	}
	header.Del("Authorization")
	if text, notes, err = c.draftMCP(server, header); err != nil {
		return nil, notes, err
	}
	account, note, err := c.account(ctx, provider)
	if err != nil {
		return nil, notes, err
	}
	text = append(text, account...)
	return text, append(notes, note), refusal(text, len(server.Tools))
}

func (c *importCmd) signIn(ctx context.Context, provider *discovery.Provider) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, signInTime)
	defer cancel()
	show := c.show
	if show == nil {
		show = func(address string) {
			fmt.Fprintln(os.Stderr, "The server lists its tools only after a sign-in. Open this in a browser:\n ", manifest.Plain(address, len(address)))
		}
	}
	token, err := provider.SignIn(ctx, show)
	if errors.Is(err, discovery.ErrNoRegistration) {
		return "", fmt.Errorf("%w: get an access token from it, and give -H 'Authorization: Bearer …' --auth %s", err, oauthScheme)
	}
	return token, err
}

// account registers the deployment's client, if its address is known and the provider allows that.
func (c *importCmd) account(ctx context.Context, provider *discovery.Provider) (text []byte, note string, err error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	account, public := provider.Account, false
	note = draft.ClientAdvice(clientStem)
	if c.Deployment == "" {
		note += ", or import again with --deployment to have one registered"
	} else {
		switch client, err := provider.Register(ctx, strings.TrimRight(c.Deployment, "/")+function.CallbackPath); {
		case errors.Is(err, discovery.ErrNoRegistration):
		case err != nil:
			return nil, "", err
		default:
			account.ClientID, public, note = client.ClientID, client.ClientSecret == "", "registered an OAuth client for "+c.Deployment
			if !public {
				note += ": set the app's secret " + clientStem + "_CLIENT_SECRET to " + client.ClientSecret + ", which is shown only this once"
			}
		}
	}
	out := &draft.Writer{}
	out.Line(0, "\naccount: %s\naccounts:", accountKey)
	out.Account(accountKey, clientStem, account, public)
	return out.Bytes(), note, nil
}
