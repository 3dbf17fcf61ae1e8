package review

import (
	"maps"
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
	"github.com/tapgate-dev/tapgate/shared/manifest/internal/phrase"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
)

const (
	// Words that could head any card.
	emptyWords vocabulary = " run execute call invoke use allow confirm approve proceed continue please are you sure" +
		" do want to the this a tool action function command "
	notVerbs   vocabulary = " ok okay k yes yeah yep y no sure fine alright right good done next please ja oui sí si sim vale evet tamam نعم حسنا "
	vagueVerbs vocabulary = " confirm continue proceed submit go accept approve allow run execute do it "
)

// wording looks for a card that does not say what will happen.
func (r reviewer) wording() {
	if r.Description == "" {
		r.report(Warning, Description, "", "%s has no description, which is how a model knows when to use it", r.ID)
	}
	if r.Risk == manifest.Read && r.Confirm == nil && r.ConfirmIf == nil && !arguments.Outline(r.Action).TakesFiles {
		return // it never has a card
	}
	r.card("", manifest.Translation{Name: r.Name, ConfirmTemplate: r.ConfirmTemplate, Confirm: r.Confirm})
	for _, tag := range slices.Sorted(maps.Keys(r.Translations)) {
		r.card(phrase.Pointer("translations", tag), r.Translations[tag])
	}
	r.body()
}

func (r reviewer) card(at string, text manifest.Translation) {
	var confirm manifest.Confirm
	if text.Confirm != nil {
		confirm = *text.Confirm
	}
	switch {
	case confirm.Title != "":
		r.title(at+"/confirm/title", confirm.Title)
	case text.ConfirmTemplate != "":
		r.title(at+"/confirmTemplate", text.ConfirmTemplate)
	case text.Name == r.ID:
		r.report(Error, Title, at+"/name", "the card's title would be the tool's id, %s: say what will happen, in name, confirmTemplate or confirm.title", r.ID)
	case text.Name != "":
		r.title(at+"/name", text.Name)
	}
	if confirm.Action != "" {
		r.button(at+"/confirm/action", confirm.Action)
	}
	for _, part := range slot.Parse(strings.Join([]string{text.ConfirmTemplate, confirm.Title, confirm.Body, confirm.Action}, " ")) {
		if args := arguments.Outline(r.Action); part.Slot && part.Text == manifest.CountSlot && !args.TakesFiles && !args.Allows(part.Text) {
			r.report(Warning, NoEffect, at, "{{count}} is always 0, because %s has no file argument", r.ID)
			break
		}
	}
}

func (r reviewer) title(at, title string) {
	literal, _ := slot.Fill(title, func(string) (string, error) { return "something", nil })
	all, id := words(literal), words(r.ID)
	telling := slices.DeleteFunc(slices.Clone(all), emptyWords.has)
	runsIt := len(all) > len(id) && slices.Equal(telling, slices.DeleteFunc(slices.Clone(id), emptyWords.has)) &&
		slices.ContainsFunc(all, func(word string) bool {
			return vocabulary(" run execute call invoke tool function ").has(word) && !slices.Contains(id, word)
		})
	switch {
	case len(id) > 1 && strings.Contains(literal, r.ID), runsIt:
		r.report(Error, Title, at, `%s names the tool: say what will happen, as in "Upload 3 images to Acme?"`, phrase.Quote(title))
	case len(telling) == 0:
		r.report(Error, Title, at, `%s does not say what will happen, as "Upload 3 images to Acme?" does`, phrase.Quote(title))
	}
}

func (r reviewer) button(at, label string) {
	all := words(label)
	only := func(v vocabulary) bool {
		return !slices.ContainsFunc(all, func(word string) bool { return !v.has(word) })
	}
	switch {
	case only(notVerbs):
		r.report(Error, Button, at, "%s is not a verb: name the deed, as in Publish, Pay or Send", phrase.Quote(label))
	case only(notVerbs+vagueVerbs) && !slices.Contains(words(r.ID), all[0]):
		r.report(Warning, Button, at, "%s could be on any card: name the deed, as in Publish, Pay or Send", phrase.Quote(label))
	}
}

func (r reviewer) body() {
	if r.Risk == manifest.Read || r.Confirm != nil && r.Confirm.Body != "" {
		return
	}
	const advice = "add confirm.body, saying who will see it, what it costs, or what is lost"
	isInverse := slices.ContainsFunc(r.app.Actions, func(a *manifest.Action) bool { return a.Undo != nil && a.Undo.Action == r.ID })
	switch {
	case r.Risk == manifest.Destructive:
		r.report(Error, Body, "/confirm", "%s is destructive, and its card has no body: %s", r.ID, advice)
	case r.Confirm == nil && (r.Undo != nil || isInverse):
	case r.effect >= sending || r.effect == deleting && r.Undo == nil:
		r.report(Error, Body, "/confirm", "%s %s, and its card has no body: %s", r.ID, r.effect, advice)
	case r.Undo == nil && r.Confirm != nil:
		r.report(Error, Body, "/confirm", "%s cannot be undone, and its card has no body: %s", r.ID, advice)
	case r.Undo == nil:
		r.report(Warning, Body, "/confirm", "%s cannot be undone, and its card has no body: %s", r.ID, advice)
	}
}
