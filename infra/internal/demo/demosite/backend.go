package demosite

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/tapgate-dev/tapgate/shared/auth"
	"github.com/tapgate-dev/tapgate/shared/function/env"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/sdk/agent"
)

const maxRequestBytes = 8 << 10

// backend is what the demo's pages ask of their own server.
type backend struct {
	Config
	agent *agent.Client
}

func (b backend) mount(mux *http.ServeMux) {
	mux.Handle("POST /_demo/session", ownPages(b, b.session))
	mux.Handle("POST /_demo/chat", ownPages(b, b.chat))
	mux.Handle("POST /_demo/told", ownPages(b, b.told))
	mux.Handle("POST /_demo/cart", ownPages(b, b.cart))
	mux.Handle("POST /_demo/skip", ownPages(b, b.skip))
}

// ownPages serves handle to the demo's pages alone. The demo has no sign-in, so
// where a request comes from is all that keeps other sites, other local ports
// and the panel from its credentials.
func ownPages[Request any](b backend, handle func(context.Context, Request) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		site := r.Header.Get("Sec-Fetch-Site")
		if r.Header.Get("Origin") != b.URL || site != "" && site != "same-origin" {
			http.Error(w, "only the demo's own pages, at "+b.URL+", may ask for this", http.StatusForbidden)
			return
		}
		var request Request
		if err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, maxRequestBytes), &request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		reply, err := handle(r.Context(), request)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		_, _ = w.Write(jsonval.Of(reply))
	})
}

func (b backend) session(context.Context, struct{}) (any, error) {
	token, err := auth.UserToken(b.UserTokenSecret, User, env.DefaultAudience, time.Hour)
	// The page keeps its transcript under this name, so that a server with new data starts a new one.
	instance := sha256.Sum256([]byte(b.AgentKey))
	return map[string]any{"token": token, "instance": hex.EncodeToString(instance[:8]), "scenes": scenes}, err
}

type about struct {
	ID string `json:"id"`
}

// told returns the message that the model would read about an invocation, which a user's token cannot fetch.
func (b backend) told(ctx context.Context, request about) (any, error) {
	read, err := b.agent.Get(ctx, request.ID)
	if err != nil {
		return nil, err
	}
	return read.Message, nil
}

func (b backend) cart(ctx context.Context, _ struct{}) (any, error) {
	viewed, err := b.invoke(ctx, agent.Proposal{App: "grocer", Action: "view_cart"})
	if err != nil || viewed.Result == nil {
		return nil, err
	}
	return jsonval.Value(viewed.Result), nil
}

func (b backend) invoke(ctx context.Context, p agent.Proposal) (*agent.Invocation, error) {
	p.Key, p.User = rand.Text(), User
	return b.agent.Invoke(ctx, p)
}

func (b backend) skip(ctx context.Context, _ struct{}) (any, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, b.URL+"/_dev/clock", strings.NewReader(`{"advance_seconds": 600}`))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+b.AdminKey)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("moving the clock: %s", response.Status)
	}
	return struct{}{}, nil
}
