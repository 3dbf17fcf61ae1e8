package openapi

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/draft"
	"github.com/tapgate-dev/tapgate/shared/manifest/review"
)

const (
	maxNameRunes        = 90
	maxDescriptionRunes = 500
	maxTitleSlots       = 4
)

// buttonVerbs make a good button when an action's name starts with one.
var buttonVerbs = strings.Fields(`Add Archive Assign Attach Block Cancel Capture Close Copy Create Delete Disable Edit Enable Follow Import
	Invite Lock Mark Merge Move Pay Pin Place Publish Refund Reject Remove Rename Replace Reset Restore Revoke Send Set Star Start Stop
	Transfer Unblock Unfollow Unlock Unpin Update Upload`)

// markup matches the HTML that descriptions are often written in, and leaves <placeholder> alone.
var markup = regexp.MustCompile(`</?(p|a|b|i|br|em|ul|ol|li|code|strong)( [^<>]*)?/?>`)

// prose makes one line of a description's text.
func prose(text string, limit int) string {
	return manifest.Plain(markup.ReplaceAllString(strings.NewReplacer("</p>", " ", "</li>", " ", "<br>", " ").Replace(text), ""), limit)
}

// name is the first to say what will happen of the summary, a short opening sentence, the id and the path.
func (a *action) name() string {
	summary, _, _ := strings.Cut(prose(a.Summary, 1000), ". ")
	opening, _, _ := strings.Cut(prose(a.Description, 1000), ". ")
	if verb, rest, _ := strings.Cut(opening, " "); len(opening) <= maxNameRunes && buttonVerb(verb) != "" {
		opening = buttonVerb(verb) + " " + rest
	} else {
		opening = ""
	}
	for _, words := range []string{summary, opening, strings.ReplaceAll(snakeCase(a.OperationID), "_", " ")} {
		name := capitalized(draft.Inert(strings.TrimRight(manifest.Plain(words, maxNameRunes), ".:?!{ ")))
		if name != "" && !breaks(review.Title, &manifest.Action{ID: a.id, Name: name, Risk: manifest.Write}) {
			return name
		}
	}
	return a.verb() + " " + manifest.Plain(cmp.Or(strings.ReplaceAll(snakeCase(a.noun()), "_", " "), "data"), maxNameRunes)
}

func (a *action) verb() string {
	return map[string]string{
		http.MethodGet: "Read", http.MethodHead: "Check", http.MethodPost: "Send",
		http.MethodPut: "Save", http.MethodPatch: "Save", http.MethodDelete: "Delete",
	}[a.method]
}

func (a *action) description() string {
	summary, more := prose(a.Summary, maxDescriptionRunes), prose(a.Description, maxDescriptionRunes)
	if summary = strings.TrimSuffix(summary, "."); summary != "" && more != "" && !strings.HasPrefix(more, summary) {
		return summary + ". " + more
	}
	return cmp.Or(more, summary, a.name())
}

// title names what the action is aimed at. It holds no amount, whose unit the description does not give.
func (a *action) title() string {
	var named []string
	for _, arg := range a.args {
		if arg.in == inPath || arg.required && arg.schema.is("string") && (arg.key == "title" || arg.key == "name") {
			named = append(named, manifest.Plain(strings.ReplaceAll(arg.name, "_", " "), 16)+" {{"+arg.name+"}}")
		}
	}
	for len(named) > maxTitleSlots || len(strings.Join(named, ", ")) > manifest.MaxTitleRunes-2*maxNameRunes {
		named = named[1:]
	}
	title := a.name() + ": " + strings.Join(named, ", ")
	if len(named) == 0 || breaks(review.Title, &manifest.Action{ID: a.id, ConfirmTemplate: title, Risk: manifest.Write}) {
		return ""
	}
	return title
}

// body promises no Undo, since a call may turn out to have none.
func (a *action) body(app string) string {
	switch {
	case a.reads():
		return "This may change something in " + app + "."
	case a.method == http.MethodDelete:
		return "This removes it from " + app + ". It cannot be undone here."
	case a.undo == nil:
		return "This is sent to " + app + " at once. It cannot be undone here."
	case a.undo.before != nil:
		return "This changes it in " + app + ", for everyone who can see it."
	default:
		return "This adds it to " + app + ", for everyone who can see it."
	}
}

func (a *action) button() string {
	first, _, _ := strings.Cut(a.name(), " ")
	return cmp.Or(buttonVerb(first), a.verb())
}

// buttonVerb returns Create for Create or Creates, and "" for a word that is none of buttonVerbs.
func buttonVerb(word string) string {
	if i := slices.IndexFunc(buttonVerbs, func(verb string) bool { return word == verb || word == verb+"s" }); i >= 0 {
		return buttonVerbs[i]
	}
	return ""
}

// namedLikeAChange reports whether `tapgate check` would doubt that a GET only reads.
func namedLikeAChange(read *action) bool {
	return breaks(review.Unguarded, &manifest.Action{ID: read.id, Name: read.name(), Risk: manifest.Read})
}

func breaks(rule review.Rule, action *manifest.Action) bool {
	return slices.ContainsFunc(review.App(&manifest.App{Actions: []*manifest.Action{action}}), func(f review.Finding) bool { return f.Rule == rule })
}

func capitalized(text string) string {
	runes := []rune(text)
	if len(runes) > 0 {
		runes[0] = unicode.ToUpper(runes[0])
	}
	return string(runes)
}
