package trial

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/invocation/block"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/sdk/agent"
)

const maxShownRunes = 600

// routineHeaders are on every request, and say nothing about the manifest.
var routineHeaders = []string{"Accept", "Accept-Encoding", "Content-Length", "Idempotency-Key", "User-Agent", "Webhook-Id", "Webhook-Signature", "Webhook-Timestamp"}

// A report is what the person reads. No secret reaches it, and nothing that could steer a terminal.
type report struct {
	mu      sync.Mutex // the relay writes too
	out     io.Writer
	secrets []string
	// lastStatus is that of the app's latest reply.
	lastStatus atomic.Int32
}

func (r *report) heading(text string) { r.write("\n", text, maxShownRunes) }

func (r *report) line(format string, args ...any) {
	r.write("  ", fmt.Sprintf(format, args...), maxShownRunes)
}

// write redacts before it shortens, so that no half of a secret is left.
func (r *report) write(lead, text string, limit int) {
	redacted := call.NewSlots(&call.Request{Hidden: r.secrets}).Redact(call.Outcome{Result: jsonval.Of(text)}).Result
	if redacted == nil {
		redacted = jsonval.Of("(too large to show)")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	_, _ = fmt.Fprintln(r.out, lead+manifest.Plain(jsonval.String(redacted), limit))
}

func (r *report) request(request *http.Request, body []byte) {
	r.line("> %s %s", request.Method, request.URL)
	for _, name := range slices.Sorted(maps.Keys(request.Header)) {
		if !slices.Contains(routineHeaders, name) {
			r.line("> %s: %s", name, strings.Join(request.Header[name], ", "))
		}
	}
	if !utf8.Valid(body) {
		r.line("> (%d bytes that are not text)", len(body))
	} else if len(body) > 0 {
		r.line("> %s", body)
	}
}

// A card is an open approval, or a consent to share files, after which the action may run.
type card struct {
	id    string
	props jsonval.Value
}

func openCard(waiting *agent.Invocation) (card, error) {
	for _, b := range waiting.Blocks {
		props := jsonval.Value(b.Props)
		if jsonval.String(jsonval.Get(props, "state")) != string(invocation.CardOpen) {
			continue
		}
		if b.Type != block.ConfirmCard && b.Type != block.ConsentCard {
			return card{}, fmt.Errorf("it opened a %s, which only tapgate dev can show: %s", b.Type, manifest.Plain(b.FallbackText, maxShownRunes))
		}
		return card{b.ID, props}, nil
	}
	return card{}, errors.New("it is waiting, and has no open card")
}

// card shortens nothing, because the person approves by it.
func (r *report) card(c card) {
	whole := func(text string) { r.write("  | ", text, len(text)+100) }
	text := func(path ...string) string { return jsonval.String(jsonval.Get(c.props, path...)) }
	whole(text("app", "name") + ": " + text("title"))
	if body := text("body"); body != "" {
		whole(body)
	}
	for _, arg := range jsonval.Elements(jsonval.Get(c.props, "args")) {
		value := string(jsonval.Get(arg, "value"))
		if old := jsonval.Get(arg, "old"); old != nil {
			value = string(old) + " → " + value
		}
		whole(jsonval.String(jsonval.Get(arg, "label")) + ": " + value)
	}
	for _, file := range jsonval.Elements(jsonval.Get(c.props, "files")) {
		whole("File: " + jsonval.String(jsonval.Get(file, "name")))
	}
	if label := text("action_label"); label != "" {
		whole("[" + label + "]")
	}
}
