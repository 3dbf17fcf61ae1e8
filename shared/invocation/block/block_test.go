package block_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/shared/invocation/block"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

func TestFallbackTextReadsAsOneShortText(t *testing.T) {
	for _, test := range []struct{ title, body, want string }{
		{"Publish", "", "Publish"},
		{"Publish?", "It is public.", "Publish? It is public."},
		{"هل تنشر؟", "إنه علني.", "هل تنشر؟ إنه علني."},
		{"Publish", "It is public.", "Publish. It is public."},
		{"Publish?", strings.Repeat("é", 400), "Publish? " + strings.Repeat("é", 290) + "…"},
	} {
		action := &manifest.Action{ID: "publish", Confirm: &manifest.Confirm{Title: test.title, Body: test.body}}
		card, _ := block.Sample(&manifest.App{ID: "blog"}, action, jsonval.Value("{}"), action.Words("en", manifest.Slots{}), nil, time.Now())
		if card.FallbackText != test.want {
			t.Errorf("%q and %q: got %q, want %q", test.title, test.body, card.FallbackText, test.want)
		}
	}
}
