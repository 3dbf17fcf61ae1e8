package source

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/internal/phrase"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
	"github.com/tapgate-dev/tapgate/shared/text"
)

const envPrefix = "env."

// fillEnv fills {{env.NAME}} in one value, after parsing, so that a variable
// cannot change the manifest's structure. Every text passes through here, so
// this is also where a secret is kept out of what people and models read.
func (l *loader) fillEnv(written string, at place) string {
	if !strings.Contains(written, "{{") {
		return written
	}
	var kept []string
	var fills bool
	for _, name := range slot.Names(written) {
		switch {
		case strings.HasPrefix(name, envPrefix):
			fills = true
		case strings.HasPrefix(name, manifest.SecretPrefix) && !takesSecrets(at):
			l.fault(at, "{{%s}} is allowed only in an action's http, in mcp.headers and in clientSecret", text.Clip(name, 64))
		default:
			kept = append(kept, name)
		}
	}
	if !fills {
		return written
	}
	complete := true
	filled, _ := slot.Fill(written, func(name string) (string, error) {
		variable, ok := strings.CutPrefix(name, envPrefix)
		if !ok {
			return "{{" + name + "}}", nil
		}
		value, ok := l.variable(variable, at)
		complete = complete && ok
		return value, nil
	})
	if !complete {
		return written
	}
	if !slices.Equal(slot.Names(filled), kept) {
		l.fault(at, "a variable's value would put a {{slot}} here: write the slot in the manifest itself")
	}
	return filled
}

func (l *loader) variable(name string, at place) (string, bool) {
	shown := text.Clip(name, 64)
	if l.Env == nil {
		l.fault(at, "{{env.%s}} is not filled here: tapgate apply fills it before it sends the manifest", shown)
		return "", false
	}
	value, ok := l.Env(name)
	l.filled += len(value)
	switch {
	case !ok:
		l.record(phrase.Pointer(at...), Fault{Detail: "the environment variable " + shown + " is not set", Unset: true})
	case !utf8.ValidString(value):
		l.fault(at, "the environment variable %s is not UTF-8 text", shown)
	case l.filled > manifest.MaxBytes:
		l.fault(nil, "with its variables filled in, it is larger than the limit of %d KB", manifest.MaxBytes>>10)
	default:
		return value, true
	}
	return "", false
}

func takesSecrets(at place) bool {
	return len(at) > 2 && (at[0] == "mcp" && at[1] == "headers" ||
		at[0] == "accounts" && at[2] == "clientSecret" ||
		at[0] == "actions" && at[2] == "http" && !slices.Contains(at[:min(len(at), 4)], "failIf"))
}
