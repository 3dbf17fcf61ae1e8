package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
)

// The longest that wording may be, as written and once it is filled.
const (
	MaxNameRunes  = 128
	MaxTitleRunes = 300
	MaxBodyRunes  = 2000
	MaxLabelRunes = 60
)

// The slots of wording that are not arguments.
const (
	CountSlot     = "count"
	PreviewPrefix = "preview."
)

// Slots are the values that fill wording.
type Slots struct {
	Args, Preview jsonval.Value
	Files         *int // fills {{count}}; nil where that is an argument
}

// Words are what a person reads about one use of an action.
type Words struct {
	Name  string
	Title string // confirm.title, else the Line
	Body  string
	Label string // of the button; "" where the manifest has none
	Line  string // confirmTemplate, else the Name
	// Fault says why these words would mislead, and must not be shown.
	Fault string
}

// Summary is the Line, or just the Name where the words would mislead.
func (w Words) Summary() string {
	if w.Fault != "" {
		return w.Name
	}
	return w.Line
}

// Words fills the action's wording, in the language that best matches locale.
func (a *Action) Words(locale string, slots Slots) Words {
	var own, translated Confirm
	if a.Confirm != nil {
		own = *a.Confirm
	}
	translation := a.translation(locale)
	if translation.Confirm != nil {
		translated = *translation.Confirm
	}
	words, values := Words{Name: Plain(cmp.Or(translation.Name, a.Name, a.ID), MaxNameRunes)}, map[string]slotValue{}
	value := func(text string) slotValue {
		if _, known := values[text]; !known {
			filled, fault := a.slotValue(slot.Split(text), slots, locale)
			values[text], words.Fault = filled, cmp.Or(words.Fault, fault)
		}
		return values[text]
	}
	fill := func(template string, limit int) string {
		text, whole := fit(template, value, limit)
		if !whole {
			words.Fault = cmp.Or(words.Fault, "a number is too long to show whole in its wording")
		}
		return text
	}
	line, title := cmp.Or(translation.ConfirmTemplate, a.ConfirmTemplate), cmp.Or(translated.Title, own.Title)
	words.Line = cmp.Or(fill(line, MaxTitleRunes), words.Name)
	words.Title = cmp.Or(fill(title, MaxTitleRunes), words.Line)
	if a.Preview != "" { // a body may have a remark that is often blank, but "Pay $?" has lost its figure
		for _, name := range slices.Concat(slot.Names(line), slot.Names(title)) {
			if path, ok := strings.CutPrefix(slot.Split(name).Name, PreviewPrefix); ok && (value(name).text == "" || value(name).text == "{}") {
				words.Fault = cmp.Or(words.Fault, "its preview has a blank "+path)
			}
		}
	}
	words.Body = fill(cmp.Or(translated.Body, own.Body), MaxBodyRunes)
	words.Label = fill(cmp.Or(translated.Action, own.Action), MaxLabelRunes)
	return words
}

// WordingSlots lists the names that the action's wording reads, in every language.
func (a *Action) WordingSlots() (names []string) {
	add := func(template string, confirm *Confirm) {
		names = append(names, slot.Names(template)...)
		if confirm != nil {
			names = slices.Concat(names, slot.Names(confirm.Title), slot.Names(confirm.Body), slot.Names(confirm.Action))
		}
	}
	add(a.ConfirmTemplate, a.Confirm)
	for _, translation := range a.Translations {
		add(translation.ConfirmTemplate, translation.Confirm)
	}
	for i, text := range names {
		ref := slot.Split(text)
		if names[i] = ref.Name; ref.Option != "" && !IsCurrency(ref.Option) {
			names = append(names, ref.Option)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// translation returns the best match to locale in the same language, or none.
func (a *Action) translation(locale string) Translation {
	if exact, ok := a.Translations[locale]; ok || locale == "" || len(a.Translations) == 0 {
		return exact
	}
	wanted, err := language.Parse(locale)
	if err != nil || wanted.IsRoot() {
		return Translation{}
	}
	// The matcher would also offer a language that speakers of this one often
	// know. The user may not, and the default wording is the author's choice.
	var keys []string
	var tags []language.Tag
	for _, key := range slices.Sorted(maps.Keys(a.Translations)) {
		if tag := language.Make(key); spoken(tag) == spoken(wanted) {
			keys, tags = append(keys, key), append(tags, tag)
		}
	}
	switch len(keys) {
	case 0:
		return Translation{}
	case 1:
		return a.Translations[keys[0]]
	default:
		_, best, _ := language.NewMatcher(tags).Match(wanted)
		return a.Translations[keys[best]]
	}
}

func spoken(tag language.Tag) string {
	base, _ := tag.Base()
	if code := base.String(); code != "nb" {
		return code
	}
	return "no" // devices give Norwegian either name
}

// slotValue is a slot's text, in its format.
func (a *Action) slotValue(ref slot.Ref, slots Slots, locale string) (filled slotValue, fault string) {
	value, fault := a.slotJSON(ref.Name, slots)
	switch {
	case fault != "" || isBlankValue(value):
	case ref.Format == slot.Date:
		if text, ok := dateText(value); ok { // any other is shown as it was written
			return slotValue{text, true}, ""
		}
	case ref.Format == slot.Money:
		currency := jsonval.Of(ref.Option)
		if !IsCurrency(ref.Option) {
			currency, fault = a.slotJSON(ref.Option, slots)
		}
		if text, ok := a.moneyText(value, currency, locale); ok {
			return slotValue{text, true}, fault
		}
		return slotValue{text: "?"}, cmp.Or(fault, ref.Name+" must be a number of minor units, and its currency a code such as USD")
	}
	return slotValue{valueText(value), value.Kind() == '0'}, fault
}

// slotJSON is a slot's value. The model writes the arguments, so none of them can
// stand in for the app's preview or for the number of files.
func (a *Action) slotJSON(name string, slots Slots) (value jsonval.Value, fault string) {
	if strings.HasPrefix(name, PreviewPrefix) && a.Preview != "" {
		value, err := PreviewValue(slots.Preview, name)
		switch {
		case err != nil:
			return jsonval.Of("?"), err.Error()
		case CheckNumbers(value) != nil:
			return jsonval.Of("?"), "its preview has a number that is too long to show"
		}
		return value, ""
	}
	if name == CountSlot && slots.Files != nil {
		return jsonval.Of(*slots.Files), ""
	}
	return LookUp(slots.Args, name), ""
}

// PreviewValue finds the value of a slot such as preview.total. It is an error if there
// is none: a missing figure would read as no charge, and a missing revision as any.
func PreviewValue(preview jsonval.Value, slotName string) (jsonval.Value, error) {
	path := strings.TrimPrefix(slotName, PreviewPrefix)
	value := LookUp(preview, path)
	if value == nil { // an MCP tool's figures are one level down
		value = LookUp(Structured(preview), path)
	}
	if jsonval.Absent(value) {
		return nil, fmt.Errorf("its preview has no %s", path)
	}
	return value, nil
}

// LookUp finds the member of that name or, failing that, follows its dots.
func LookUp(in jsonval.Value, name string) jsonval.Value {
	if value := jsonval.Get(in, name); value != nil || !strings.Contains(name, ".") {
		return value
	}
	return jsonval.Get(in, strings.Split(name, ".")...)
}

// valueText gives a list as "a, b", and null as nothing.
func valueText(value jsonval.Value) string {
	switch value = PlainNumbers(value); value.Kind() {
	case 'n':
		return ""
	case '[':
		var items []string
		for _, item := range jsonval.Members(value) {
			if items = append(items, jsonval.Text(item)); len(items) > MaxBodyRunes {
				break
			}
		}
		return Plain(strings.Join(items, ", "), MaxBodyRunes)
	default:
		return Plain(jsonval.Text(value), MaxBodyRunes)
	}
}
