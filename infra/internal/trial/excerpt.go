package trial

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
)

const (
	// secretVariable starts the name of each variable that holds a secret. With no prefix, a
	// stranger's manifest could name any variable of the person's as its secret.
	secretVariable  = "TAPGATE_SECRET_"
	signingVariable = "TAPGATE_SIGNING_SECRET"
	// accessToken is the secret that stands in for a connected account.
	accessToken = "ACCESS_TOKEN"
)

// excerpt copies the app with only the tried actions and those that they name. What decides
// whether an action asks is as it was. The tried ones are not hidden, and a token stands in for an account.
func excerpt(whole *manifest.App, tried ...*manifest.Action) *manifest.App {
	app := *whole
	app.Actions, app.Accounts, app.Account = nil, nil, ""
	if whole.MCP != nil {
		app.MCP = new(*whole.MCP)
	}
	var add func(original *manifest.Action)
	add = func(original *manifest.Action) {
		if original == nil || slices.ContainsFunc(app.Actions, func(a *manifest.Action) bool { return a.ID == original.ID }) {
			return
		}
		action := *original
		action.Hidden = action.Hidden && !slices.Contains(tried, original)
		if action.HTTP != nil {
			action.HTTP = new(*action.HTTP)
		}
		switch {
		case action.Account == "":
		case action.HTTP != nil:
			action.HTTP.Headers = withToken(action.HTTP.Headers)
		case app.MCP != nil:
			app.MCP.Headers = withToken(app.MCP.Headers)
		}
		action.Account = ""
		app.Actions = append(app.Actions, &action)
		add(whole.Action(action.Before))
		add(whole.Action(action.Preview))
		if action.Undo != nil {
			add(whole.Action(action.Undo.Action))
		}
	}
	for _, action := range tried {
		add(action)
	}
	return &app
}

func withToken(headers map[string]string) map[string]string {
	with := map[string]string{"Authorization": "Bearer {{" + manifest.SecretPrefix + accessToken + "}}"}
	maps.Copy(with, headers)
	return with
}

// secretsOf reads those that the app's requests use, and names every one that is not set.
func secretsOf(app *manifest.App, env func(string) (string, bool)) (map[string]string, error) {
	templates := []any{app.MCP}
	for _, action := range app.Actions {
		templates = append(templates, action.HTTP)
	}
	secrets := map[string]string{}
	var unset []string
	for _, name := range slot.Names(string(jsonval.Of(templates))) {
		name, isSecret := strings.CutPrefix(name, manifest.SecretPrefix)
		if _, seen := secrets[name]; !isSecret || seen {
			continue
		}
		variable := secretVariable + strings.ReplaceAll(name, "-", "_")
		if secrets[name], _ = env(variable); secrets[name] == "" {
			unset = append(unset, variable)
		}
	}
	if len(unset) > 0 {
		return nil, fmt.Errorf("nothing was sent: put the app's secrets in the environment, as %s", strings.Join(unset, " and "))
	}
	return secrets, nil
}
