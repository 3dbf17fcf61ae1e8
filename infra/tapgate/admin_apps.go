package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

type appArg struct {
	App string `arg:"" help:"The app's id."`
}

type appsCmd struct {
	List   listAppsCmd  `cmd:"" default:"1" help:"List the apps."`
	Show   showAppCmd   `cmd:"" help:"Show an app and its manifest."`
	Off    appOffCmd    `cmd:"" help:"Stop offering an app, and send it nothing more."`
	On     appOnCmd     `cmd:"" help:"Turn an app on again."`
	Rotate rotateAppCmd `cmd:"" help:"Give an app a new signing secret."`
	Delete deleteAppCmd `cmd:"" help:"Delete an app with its settings and secrets."`
}

type (
	listAppsCmd  struct{}
	showAppCmd   struct{ appArg }
	appOffCmd    struct{ appArg }
	appOnCmd     struct{ appArg }
	deleteAppCmd struct {
		appArg
		revisionFlag
	}
	rotateAppCmd struct {
		appArg
		overlapFlag
	}
)

func (*listAppsCmd) Run(s *session) error { return s.send("GET admin/apps", nil) }

func (c *showAppCmd) Run(s *session) error { return s.send("GET admin/apps/%s", nil, c.App) }

func (c *appOffCmd) Run(s *session) error {
	return s.send("PUT admin/apps/%s/off", fields{"off": true}, c.App)
}

func (c *appOnCmd) Run(s *session) error {
	return s.send("PUT admin/apps/%s/off", fields{"off": false}, c.App)
}

func (c *rotateAppCmd) Run(s *session) error {
	return s.send("POST admin/apps/%s/rotate", c.body(), c.App)
}

func (c *deleteAppCmd) Run(s *session) error {
	return c.guard(s).send("DELETE admin/apps/%s", nil, c.App)
}

type actionArgs struct {
	appArg
	Action string `arg:"" help:"The action's id."`
}

type actionsCmd struct {
	List   listActionsCmd  `cmd:"" help:"List an app's actions, and when each asks."`
	Safety safetyCmd       `cmd:"" help:"Make an action always ask, or leave that to its definition."`
	Put    putActionCmd    `cmd:"" help:"Create or replace a console action."`
	Delete deleteActionCmd `cmd:"" help:"Delete a console action."`
}

type (
	listActionsCmd  struct{ appArg }
	deleteActionCmd struct {
		actionArgs
		revisionFlag
	}
	safetyCmd struct {
		actionArgs
		Confirm string `arg:"" enum:"always,default" help:"always or default."`
	}
	putActionCmd struct {
		appArg
		revisionFlag
		File *os.File `arg:"" help:"The action as JSON, with its id; - for standard input."`
	}
)

func (c *listActionsCmd) Run(s *session) error {
	return s.send("GET admin/apps/%s/actions", nil, c.App)
}

func (c *safetyCmd) Run(s *session) error {
	body := fields{"confirm": nil}
	if c.Confirm == "always" {
		body["confirm"] = c.Confirm
	}
	return s.send("PUT admin/apps/%s/actions/%s/safety", body, c.App, c.Action)
}

func (c *putActionCmd) Run(s *session) error {
	text, err := readText(c.File)
	if err != nil {
		return err
	}
	action := jsonval.Value(text)
	if err := jsonval.Check(action, len(action)); err != nil {
		return fmt.Errorf("%s: %w", c.File.Name(), err)
	}
	id := jsonval.String(jsonval.Get(action, "id"))
	if id == "" {
		return fmt.Errorf("%s: the action has no id", c.File.Name())
	}
	return c.guard(s).send("PUT admin/apps/%s/actions/%s", action, c.App, id)
}

func (c *deleteActionCmd) Run(s *session) error {
	return c.guard(s).send("DELETE admin/apps/%s/actions/%s", nil, c.App, c.Action)
}

type secretArgs struct {
	appArg
	Name string `arg:"" help:"The NAME of {{secret.NAME}}."`
}

type secretsCmd struct {
	List   listSecretsCmd  `cmd:"" help:"Name an app's secrets, and those that it lacks."`
	Set    setSecretCmd    `cmd:"" help:"Set a secret to what standard input holds. It is never shown again."`
	Delete deleteSecretCmd `cmd:"" help:"Delete a secret."`
}

type (
	listSecretsCmd  struct{ appArg }
	setSecretCmd    struct{ secretArgs }
	deleteSecretCmd struct{ secretArgs }
)

func (c *listSecretsCmd) Run(s *session) error {
	return s.send("GET admin/apps/%s/secrets", nil, c.App)
}

func (c *setSecretCmd) Run(s *session) error {
	fmt.Fprintf(os.Stderr, "Reading the value of %s from standard input.\n", c.Name)
	value, err := readText(os.Stdin)
	if err != nil {
		return err
	}
	return s.send("PUT admin/apps/%s/secrets/%s", fields{"value": strings.TrimRight(value, "\r\n")}, c.App, c.Name)
}

func (c *deleteSecretCmd) Run(s *session) error {
	return s.send("DELETE admin/apps/%s/secrets/%s", nil, c.App, c.Name)
}

// readText reads a file as editors and shells save it, byte order mark and all.
func readText(file io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), manifest.MaxBytes+1))
	if len(text) > manifest.MaxBytes {
		return "", fmt.Errorf("the input is over the limit of %d KB", manifest.MaxBytes>>10)
	}
	return string(text), err
}
