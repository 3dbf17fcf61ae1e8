package call

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/text"
)

func FuzzAValueInATemplateStaysOneValue(f *testing.F) {
	for _, seed := range []string{"a/b?c#d&e=f", "..", "%2e%2E", "{{secret.KEY}}", "\r\nHost: x", "é+ "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		request, err := templateRequest(t.Context(), NewSlots(&Request{
			Args:   jsonval.Of(map[string]string{"v": value}),
			Action: &manifest.Action{HTTP: &manifest.HTTP{URL: "https://app.example/a/{{v}}/z?q={{v}}&end=1"}},
		}))
		// As nginx reads it: decoded once, and then with its dots and empty segments resolved.
		escapes := !strings.HasPrefix(path.Clean("/a/"+value+"/z"), "/a/") || path.Clean("/a/"+value+"/z") == "/a/z"
		if refused := err != nil; escapes && !refused || refused && text.IsURLSafe(value) && value != "" {
			t.Fatalf("%q: %v", value, err)
		} else if refused || !utf8.ValidString(value) {
			return
		}
		sent, _ := url.Parse(request.URL.String())
		segments, query := strings.Split(sent.EscapedPath(), "/"), sent.Query()
		if segment, _ := url.PathUnescape(segments[2]); sent.Host != "app.example" || len(segments) != 4 || segment != value ||
			len(query) != 2 || !slices.Equal(query["q"], []string{value}) {
			t.Errorf("%q made the address %s", value, sent)
		}
	})
}

func FuzzAnEscapedSecretIsHiddenAndNothingElseIsLost(f *testing.F) {
	f.Add("sk/live \"9\"+é😀", "a%", "&b", uint64(0x1b1b1b1b1b))
	f.Fuzz(func(t *testing.T, secret, before, after string, choices uint64) {
		if !utf8.ValidString(secret) || len(secret) < minEncodedBytes || strings.TrimSpace(secret) != secret || strings.ContainsAny(secret, "%&\\") {
			return
		}
		var escaped strings.Builder
		for i, r := range []rune(secret) {
			inJSON := ""
			for _, unit := range utf16.Encode([]rune{r}) {
				inJSON += fmt.Sprintf(`\u%04X`, unit)
			}
			spellings := [4]string{string(r), url.QueryEscape(string(r)), escape(escape(string(r))), inJSON}
			escaped.WriteString(spellings[choices>>(i%32*2)&3])
		}
		hide := newRedactor([]string{secret})
		if got := hide.text("<" + escaped.String() + ">"); !strings.Contains(got, redacted) {
			t.Errorf("%q as %q: got %q", secret, escaped.String(), got)
		}
		if text := before + after; len(hide.find(text, maxEscapings)) == 0 && hide.text(text) != text {
			t.Errorf("%q was changed", text)
		}
		hide.text(before + escaped.String() + after)
	})
}
