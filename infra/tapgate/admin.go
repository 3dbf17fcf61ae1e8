package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/infra/internal/adminclient"
	"github.com/tapgate-dev/tapgate/infra/internal/local"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

func init() {
	register("admin", "Manage apps, secrets, keys, webhooks, outcomes and users.", &adminCmd{})
}

// deploymentFlags say where admin requests go.
type deploymentFlags struct {
	dataFlag
	URL string `env:"TAPGATE_URL" help:"The deployment's API. Without it, tapgate dev's."`
	Key string `env:"TAPGATE_ADMIN_KEY" help:"An admin key. Prefer the variable: others can see a command line."`
}

// client never sends tapgate dev's key to another address.
func (f deploymentFlags) client() (*adminclient.Client, error) {
	if f.URL != "" {
		if f.Key == "" {
			return nil, errors.New("set TAPGATE_ADMIN_KEY to an admin key of " + f.URL)
		}
		return adminclient.New(f.URL, f.Key)
	}
	access, err := local.ReadAccess(f.Data)
	if err != nil {
		return nil, fmt.Errorf("no --url or TAPGATE_URL is given, and %w", err)
	}
	return adminclient.New(access.URL, cmp.Or(f.Key, access.AdminKey))
}

// inFull lists every fault of a refusal, where its detail has only the first.
func inFull(err error) error {
	refusal := problem.As(err)
	if refusal == nil || len(refusal.Fields) < 2 {
		return err
	}
	where, _, _ := strings.Cut(err.Error(), refusal.Detail) // such as a file's name
	lines := []string{where + string(refusal.Code)}
	for _, field := range refusal.Fields {
		lines = append(lines, strings.TrimSpace(field.Pointer+" "+field.Detail))
	}
	return errors.New(strings.Join(lines, "\n  "))
}

type adminCmd struct {
	deploymentFlags
	Apps        appsCmd        `cmd:"" help:"List apps, turn one off, rotate its signing secret."`
	Actions     actionsCmd     `cmd:"" help:"List an app's actions, set Safety, edit console actions."`
	Secrets     secretsCmd     `cmd:"" help:"Set what {{secret.NAME}} reads."`
	Webhooks    webhooksCmd    `cmd:"" help:"Say where events go."`
	Keys        keysCmd        `cmd:"" help:"Create and revoke agent and admin keys."`
	Invocations invocationsCmd `cmd:"" help:"Look one up, and settle unknown outcomes."`
	Users       usersCmd       `cmd:"" help:"Read a user's history, or delete a user."`
	Audit       auditCmd       `cmd:"" help:"Show who changed what, newest first."`
}

// AfterApply gives each subcommand's Run its session.
func (c *adminCmd) AfterApply(parsed *kong.Context) error {
	return parsed.BindToProvider(func(ctx context.Context, out io.Writer) (*session, error) {
		client, err := c.client()
		return &session{ctx, client, out}, err
	})
}

// session runs one admin command, and prints the reply as JSON.
type session struct {
	ctx    context.Context
	client *adminclient.Client
	out    io.Writer
}

type revisionFlag struct {
	Revision string `help:"Its revision when you read it. If it has changed or gone since, nothing is done."`
}

// guard returns a session whose writes carry the revision.
func (f revisionFlag) guard(s *session) *session {
	return &session{s.ctx, s.client.IfMatch(f.Revision), s.out}
}

// send calls a route, written as "PUT admin/apps/%s", with each %s filled by an id.
func (s *session) send(route string, body any, ids ...string) error {
	var text jsonval.Value
	if body != nil {
		text = jsonval.Of(body)
	}
	method, path, _ := strings.Cut(route, " ")
	return s.print(s.client.Do(s.ctx, method, adminclient.Path(path, ids...), text))
}

func (s *session) print(reply jsonval.Value, err error) error {
	if err != nil || len(reply) == 0 {
		return inFull(err)
	}
	if err := reply.Indent(jsontext.WithIndent("  ")); err != nil {
		return err
	}
	_, err = fmt.Fprintf(s.out, "%s\n", reply)
	return err
}

type fields = map[string]any
