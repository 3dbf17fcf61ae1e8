package gate

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/tapgate-dev/tapgate/shared/clip"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/markdown"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/registry"
)

const (
	maxNoteTitle = 200
	// collectInRequest fits between the longest call that runs in a request and
	// the gateway's cut at 29 seconds.
	collectInRequest = 6 * time.Second
)

// showcaseOf reads the card that a result asks for, if any.
func showcaseOf(result jsonval.Value) (invocation.Showcase, bool) {
	if !bytes.Contains(result, []byte(`"chataway/card"`)) {
		return invocation.Showcase{}, false
	}
	asked := jsonval.Get(result, "_meta", "chataway/card")
	text := func(name string) string { return strings.TrimSpace(jsonval.String(jsonval.Get(asked, name))) }
	note := invocation.Note{Title: clip.To(text("title"), maxNoteTitle)}
	note.Body, note.Nodes = markdown.Clean(text("body"))
	switch text("kind") {
	case "notice":
		return invocation.Showcase{Notice: &note}, true
	case "gallery":
		return invocation.Showcase{Gallery: &note}, true
	default:
		return invocation.Showcase{}, false
	}
}

// collectBriefly fetches a result's files if that is quick. The outcome is
// already stored, and the worker finishes what this does not.
func (e *entry) collectBriefly(ctx context.Context, awaited bool) {
	brief, cancel := context.WithTimeout(ctx, collectInRequest)
	defer cancel()
	if err := e.collect(brief, awaited); err != nil && !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, problem.NotFound) {
		logline.Fault(ctx, err)
	}
}

// collect swaps the files in a result for their ids. It is safe to repeat.
func (e *entry) collect(ctx context.Context, awaited bool) error {
	if e.CollectAt.IsZero() {
		return nil
	}
	app, err := e.app(ctx)
	if err != nil {
		return err
	}
	if app == nil { // with the app went its domains: the result stays as it came
		return e.move(ctx, e.Attach("", "", awaited, e.gate.Now()))
	}
	result, err := e.load(ctx, e.Result)
	if err != nil {
		return err
	}
	if err = e.attachFiles(ctx, app, result, awaited); err == nil {
		return nil
	}
	// The fetch may have used up the time, and for a deleted user nobody will come again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), extrasTimeout)
	defer cancel()
	if errors.Is(err, problem.NotFound) || e.deleted(ctx) {
		if err := e.gate.Files.Discard(ctx, e.User, e.Project, string(e.ID), app, result); err != nil {
			logline.Fault(ctx, err)
		}
		return errNotFound
	}
	return err
}

func (e *entry) attachFiles(ctx context.Context, app *registry.App, result jsonval.Value, awaited bool) error {
	shown, err := decoded[invocation.Showcase](ctx, e, e.Showcase)
	if err != nil {
		return err
	}
	fetching, cancel := sparing(ctx)
	defer cancel()
	if result, shown.Files, err = e.gate.Files.Collect(fetching, e.User, e.Project, string(e.ID), app, result); err != nil {
		return err
	}
	keptResult, err := e.keep(ctx, result)
	if err != nil {
		return err
	}
	keptShown, err := e.keep(ctx, jsonval.Of(shown))
	if err != nil {
		return err
	}
	return e.move(ctx, e.Attach(keptResult, keptShown, awaited, e.gate.Now()))
}
