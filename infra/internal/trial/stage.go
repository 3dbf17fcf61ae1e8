package trial

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/tapgate-dev/tapgate/infra/internal/local"
	"github.com/tapgate-dev/tapgate/shared/auth"
	"github.com/tapgate-dev/tapgate/shared/invocation/block"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/sdk/agent"
	"github.com/tapgate-dev/tapgate/shared/store"
)

const (
	byTrial      = "tapgate try"
	pollInterval = 50 * time.Millisecond
)

// A stage is a server that lasts for one trial, with its agent and its user.
type stage struct {
	server    *local.Server
	relay     *relay
	dir       string
	agent     *agent.Client
	app, user string
	userToken string
}

func newStage(ctx context.Context, config Config, report *report, tried ...*manifest.Action) (_ *stage, err error) {
	app := excerpt(config.App, tried...)
	secrets, err := secretsOf(app, config.Env)
	if err != nil {
		return nil, err
	}
	signing, _ := config.Env(signingVariable)
	s := &stage{app: app.ID, user: config.User, relay: newRelay(report, secrets, signing)}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.close())
		}
	}()
	if err := s.relay.divert(ctx, app); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "tapgate-try-"); err != nil {
		return nil, err
	}
	// An interrupt must leave the server up for long enough to undo.
	if s.server, err = local.Start(context.WithoutCancel(ctx), local.Config{Listen: "127.0.0.1:0", Dir: s.dir, Log: io.Discard}); err != nil {
		return nil, err
	}
	registry := s.server.Service.Registry
	if _, err := registry.PutApp(ctx, app, byTrial); err != nil {
		return nil, err
	}
	for name, value := range secrets {
		if err := registry.SetSecret(ctx, app.ID, name, value, byTrial); err != nil {
			return nil, fmt.Errorf("the secret %s: %w", name, err)
		}
	}
	if s.userToken, err = auth.UserToken(s.server.UserTokenSecret, s.user, "", 24*time.Hour); err != nil {
		return nil, err
	}
	if s.agent, err = agent.New(agent.Config{URL: s.server.URL, Key: s.server.AgentKey}); err != nil {
		return nil, err
	}
	s.agent = s.agent.WithBlocks(block.ActionDone)
	return s, nil
}

func (s *stage) close() (err error) {
	if s.server != nil {
		err = s.server.Close()
	}
	return errors.Join(err, s.relay.close(), os.RemoveAll(s.dir))
}

// withFiles uploads each file, and adds its id to the arguments.
func (s *stage) withFiles(ctx context.Context, args jsonval.Value, paths map[string]string) (jsonval.Value, error) {
	for name, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		file := agent.File{User: s.user, Name: filepath.Base(path), MediaType: mime.TypeByExtension(filepath.Ext(path)), Size: int64(len(content))}
		id, err := s.agent.Upload(ctx, file, bytes.NewReader(content))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		args = jsonval.With(args, name, jsonval.Of(id))
	}
	return args, nil
}

// propose is not cut short by an interrupt, which would leave it unknown whether the action ran.
func (s *stage) propose(ctx context.Context, action *manifest.Action, args jsonval.Value) (*agent.Invocation, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	offered := []string{action.ID}
	if action.Undo != nil {
		offered = append(offered, action.Undo.Action)
	}
	return s.agent.Invoke(context.WithoutCancel(ctx), agent.Proposal{
		Key: rand.Text(), User: s.user, App: s.app, Action: action.ID, Args: json.RawMessage(args), Offered: offered, Conversation: "try",
	})
}

func (s *stage) refresh(ctx context.Context, id string) (*agent.Invocation, error) {
	ctx = context.WithoutCancel(ctx)
	if err := store.Sleep(ctx, pollInterval); err != nil {
		return nil, err
	}
	return s.agent.Get(ctx, id)
}

func (s *stage) accept(ctx context.Context, card string) error {
	return s.tap(context.WithoutCancel(ctx), "cards/"+card+"/respond", `{"action":"accept"}`)
}

// undo taps once, and waits for the outcome.
func (s *stage) undo(ctx context.Context, id string) error {
	if err := s.tap(ctx, "invocations/"+id+"/undo", "{}"); err != nil {
		return err
	}
	for {
		switch invocation, err := s.refresh(ctx, id); {
		case err != nil:
			return err
		case invocation.Undo.State == "undone":
			return nil
		case invocation.Undo.State != "running":
			return fmt.Errorf("the undo ended %s, so the change may still be there. %s", invocation.Undo.State, manifest.Plain(invocation.Undo.Error, maxShownRunes))
		}
	}
}

// tap calls one of the user's routes.
func (s *stage) tap(ctx context.Context, route, body string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.server.URL+"/v1/"+route, bytes.NewReader([]byte(body)))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.userToken)
	request.Header.Set("Content-Type", "application/json")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("the gate answered %s: %s", reply.Status, jsonval.String(jsonval.Get(text, "detail")))
	}
	return err
}
