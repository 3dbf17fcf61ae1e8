package manifest_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

func with(args string) manifest.Slots { return manifest.Slots{Args: jsonval.Value(args)} }

func TestTheTitleIsConfirmsElseTheTemplateElseTheName(t *testing.T) {
	action := &manifest.Action{ID: "post", Name: "Post"}
	check := func(want manifest.Words) {
		t.Helper()
		if got := action.Words("en", with(`{"t":"Hi"}`)); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	check(manifest.Words{Name: "Post", Title: "Post", Line: "Post"})
	action.ConfirmTemplate = "{{absent}}"
	check(manifest.Words{Name: "Post", Title: "Post", Line: "Post"})
	action.ConfirmTemplate = "Post {{t}}"
	check(manifest.Words{Name: "Post", Title: "Post Hi", Line: "Post Hi"})
	action.Confirm = &manifest.Confirm{Title: "Publish {{t}}?", Body: "One.\n\n{{t}}.", Action: "Publish"}
	check(manifest.Words{Name: "Post", Title: "Publish Hi?", Body: "One.\n\nHi.", Label: "Publish", Line: "Post Hi"})
}

func TestAValueIsShownAsPlainText(t *testing.T) {
	action := &manifest.Action{ConfirmTemplate: "Pay {{v}} to {{to.name}}"}
	for value, want := range map[string]string{
		`1.50`:                                "1.50 ",
		`9007199254740993`:                    "9007199254740993 ",
		`["a",2]`:                             "a, 2 ",
		`null`:                                "",
		`"{{to.name}}"`:                       "{{to.name}} ",
		`"<b>5</b> *x*"`:                      "<b>5</b> *x* ",
		`"5\u202e00\u2066\u200f"`:             "500 ",
		`"5\n\n\r\u0085\u2028\u001b[2K"`:      "5 [2K ",
		`"5   \u3164\u2800\u00a0\u200b  now"`: "5 now ",
		`"می\u200cخواهم 👩\u200d🔬 é"`:              "می\u200cخواهم 👩\u200d🔬 é ",
		`"a` + strings.Repeat(`\u0301`, 99) + `"`: "a" + strings.Repeat("\u0301", 6) + " ",
	} {
		if got := action.Words("", with(`{"v":`+value+`,"to":{"name":"Ann"}}`)).Title; got != "Pay "+want+"to Ann" {
			t.Errorf("%s: got %+q", value, got)
		}
	}
}

func TestALongValueCannotPushTheRestOut(t *testing.T) {
	action := &manifest.Action{ConfirmTemplate: "For {{note}}, pay {{amount}} to {{to}}"}
	got := action.Words("", with(`{"note":"`+strings.Repeat("é", 50_000)+`","amount":1299.90,"to":"Mallory"}`)).Title
	if !strings.HasSuffix(got, "é…, pay 1299.90 to Mallory") || utf8.RuneCountInString(got) != 300 {
		t.Errorf("got %q", got)
	}
}

func TestANumberIsShownWholeAndPlainly(t *testing.T) {
	action := &manifest.Action{ConfirmTemplate: "Pay {{v}}"}
	for value, want := range map[string]string{
		"1." + strings.Repeat("0", 400) + "e4":   "10000",
		"5E-3":                                   "0.005",
		"-1.50":                                  "-1.50",
		"[1e3,2]":                                "1000, 2",
		`{"n":2e2}`:                              `{"n":200}`,
		`"for ` + strings.Repeat("9", 400) + `"`: "for …",
		`"1.` + strings.Repeat("0", 400) + `e4"`: "…",
		"[" + strings.Repeat("12345678,", 40) + "12345678]": strings.Repeat("12345678, ", 29) + "…",
	} {
		if got := action.Words("", with(`{"v":`+value+`}`)); got.Title != "Pay "+want || got.Fault != "" {
			t.Errorf("%.20s: got %+v", value, got)
		}
	}

	long := strings.Repeat("7", 99)
	action.ConfirmTemplate = "{{note}}: pay {{v}} and {{v}}"
	if got := action.Words("", with(`{"note":"`+strings.Repeat("x", 300)+`","v":`+long+`}`)); !strings.HasSuffix(got.Title, "x…: pay "+long+" and "+long) {
		t.Errorf("a number gave way to a text: %+v", got)
	}
	action.Confirm = &manifest.Confirm{Action: "Pay {{v}}"}
	if got := action.Words("", with(`{"v":`+long+`}`)); got.Fault == "" {
		t.Errorf("a number was cut to fit a button: %+v", got)
	}
}

func TestTextWithNothingVisibleIsEmpty(t *testing.T) {
	for _, text := range []string{"\u2800", "\u200d", "\ufe0f \u034f", "\u3164\u200b", "\u0301", "\ue000", "\U0001d159", "\U000e0041"} {
		if got := manifest.Plain(text, 300); got != "" {
			t.Errorf("%+q: got %+q", text, got)
		}
	}
}

func TestAPreviewsFiguresComeOnlyFromTheApp(t *testing.T) {
	action := &manifest.Action{ConfirmTemplate: "Pay {{preview.total}}", Preview: "quote"}
	for preview, want := range map[string]string{
		`{"total":12.50}`: "Pay 12.50",
		`{"content":[],"structuredContent":{"total":"€9"}}`: "Pay €9",
		`{}`:             "Pay ?",
		`{"total":null}`: "Pay ?",
		`{"total":" "}`:  "Pay",
	} {
		slots := manifest.Slots{Args: []byte(`{"preview.total":0,"preview":{"total":0}}`), Preview: []byte(preview)}
		if got := action.Words("", slots); got.Title != want || (got.Fault != "") != (want == "Pay ?" || want == "Pay") {
			t.Errorf("%s: got %+v", preview, got)
		}
	}
}

func TestTheBestTranslationIsInTheUsersOwnLanguage(t *testing.T) {
	action := &manifest.Action{Name: "default", Confirm: &manifest.Confirm{Body: "Kept."}, Translations: map[string]manifest.Translation{}}
	for _, tag := range []string{"de", "pt-BR", "pt-PT", "zh-Hans", "zh-Hant", "ru", "no", "he"} {
		action.Translations[tag] = manifest.Translation{Name: tag}
	}
	for locale, want := range map[string]string{
		"de": "de", "de-AT": "de", "DE_ch": "de", "pt": "pt-BR", "pt-AO": "pt-PT", "zh-TW": "zh-Hant", "zh": "zh-Hans", "nb-NO": "no", "iw": "he",
		"en": "default", "be": "default", "": "default", "und": "default", "not a locale": "default",
	} {
		if got := action.Words(locale, with(`{}`)); got.Name != want || got.Title != want || got.Body != "Kept." {
			t.Errorf("%q: got %+v, want %s", locale, got, want)
		}
	}
}

func FuzzNoValueDisguisesTheWording(f *testing.F) {
	f.Add("\u202eevil\n{{b}}", strings.Repeat("long ", 100), "de-AT")
	action := &manifest.Action{ConfirmTemplate: "Send {{a}} to {{b}} now", Translations: map[string]manifest.Translation{"de": {}, "de-CH": {}}}
	f.Fuzz(func(t *testing.T, a, b, locale string) {
		got := action.Words(locale, manifest.Slots{Args: jsonval.Of(map[string]string{"a": a, "b": b})}).Title
		hides := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
		if !strings.HasPrefix(got, "Send ") || !strings.Contains(got, " to ") || !strings.HasSuffix(got, " now") ||
			utf8.RuneCountInString(got) > 300 || !utf8.ValidString(got) || strings.ContainsFunc(got, hides) {
			t.Errorf("got %+q", got)
		}
	})
}
