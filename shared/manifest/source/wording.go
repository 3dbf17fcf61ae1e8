package source

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"

	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/internal/phrase"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
)

func (l *loader) checkWording(e entry) {
	allowed := slots{args: e.args, count: true, preview: e.Preview != "", formats: []slot.Format{slot.Money, slot.Date}}
	check := func(at place, name, template *string, confirm *manifest.Confirm) {
		if *name != "" && *name != e.ID {
			l.checkName(at.in("name"), name)
		}
		l.checkLine(at.in("confirmTemplate"), template, manifest.MaxTitleRunes, allowed)
		if confirm != nil {
			l.checkLine(at.in("confirm", "title"), &confirm.Title, manifest.MaxTitleRunes, allowed)
			l.checkLine(at.in("confirm", "action"), &confirm.Action, manifest.MaxLabelRunes, allowed)
			confirm.Body = strings.TrimSpace(confirm.Body)
			l.checkText(at.in("confirm", "body"), confirm.Body, manifest.MaxBodyRunes, allowed)
		}
	}
	check(e.at, &e.Name, &e.ConfirmTemplate, e.Confirm)

	seen := map[string]string{}
	for _, key := range sortedKeys(e.Translations) {
		at, translation := e.at.in("translations", key), e.Translations[key]
		tag, err := language.Parse(key)
		if other, repeated := seen[tag.String()]; err != nil || tag.IsRoot() {
			l.fault(at, "%s is not a language tag, such as de or pt-BR", phrase.Quote(key))
		} else if repeated {
			l.fault(at, "is the same language as %s", phrase.Quote(other))
		}
		seen[tag.String()] = key
		check(at, &translation.Name, &translation.ConfirmTemplate, translation.Confirm)
		e.Translations[key] = translation
	}
}

func (l *loader) checkName(at place, name *string) {
	l.checkLine(at, name, manifest.MaxNameRunes, slots{})
	if manifest.Plain(*name, 1) == "" {
		l.fault(at, "cannot be blank")
	}
}

// checkLine joins text that was folded over lines in the file.
func (l *loader) checkLine(at place, line *string, limit int, allowed slots) {
	*line = strings.Join(strings.FieldsFunc(*line, func(r rune) bool { return r == ' ' || r == '\n' || r == '\t' }), " ")
	l.checkText(at, *line, limit, allowed)
}

func (l *loader) checkText(at place, text string, limit int, allowed slots) {
	if length := utf8.RuneCountInString(text); length > limit {
		l.fault(at, "has %d characters, and the limit is %d", length, limit)
	}
	for _, r := range text {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || r == '\u202d' || r == '\u202e' {
			l.fault(at, "holds %U, a control character or an override of the direction of text", r)
			break
		}
	}
	l.checkSlots(at, text, allowed)
}
