package invocation

import (
	"slices"
	"time"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/files/file"
	"github.com/tapgate-dev/tapgate/shared/form"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

// CardKind is what a card waits for.
type CardKind string

// The kinds, in the order in which an invocation meets them.
const (
	Connect        CardKind = "c"
	Consent        CardKind = "s"
	Approval       CardKind = "a" // accepting runs the action in that request
	QueuedApproval CardKind = "q" // accepting makes it ready
	Form           CardKind = "f"
	Link           CardKind = "l"
)

// Approves reports whether accepting is the user's tap.
func (k CardKind) Approves() bool { return k == Approval || k == QueuedApproval }

// Question reports whether the app itself asks, in the middle of a call.
func (k CardKind) Question() bool { return k == Form || k == Link }

// Own reports whether the card is Tapgate's own, which no panel may see.
func (k CardKind) Own() bool { return k == Connect || k == Consent }

func (k CardKind) known() bool { return k.Approves() || k.Question() || k.Own() }

// CardState is where a card that waits stands.
type CardState string

// The states of a card.
const (
	CardOpen      CardState = "open"
	CardAccepted  CardState = "accepted"
	CardDeclined  CardState = "declined"
	CardCancelled CardState = "cancelled"
	CardExpired   CardState = "expired"
)

// Card is what a card showed, frozen when it opened. Its JSON is stored.
type Card struct {
	Kind        CardKind          `json:"k"`
	ExpiresAtMS int64             `json:"x"`
	Title       string            `json:"t,omitempty"`
	Body        string            `json:"b,omitempty"`
	Label       string            `json:"l,omitempty"`      // of the button, or of the account
	Labels      map[string]string `json:"labels,omitempty"` // of the arguments that have one
	Editable    []string          `json:"edit,omitempty"`
	Fields      form.Form         `json:"fields,omitempty"`
	URL         string            `json:"url,omitempty"`
	Account     string            `json:"account,omitempty"`
	From        file.Party        `json:"from,omitzero"`
	Moved       []file.Ref        `json:"moved,omitempty"`
	// Repeats marks a form that is asked again, because its answer could not reach the app.
	Repeats bool `json:"again,omitzero"`

	// The record holds these for its last card, where a move can set them unread.
	State        CardState     `json:"state,omitempty"`
	AnswerDigest string        `json:"sum,omitempty"`
	Content      jsonval.Value `json:"cont,omitzero"` // a form's values; on one that Repeats, at first those of the last
}

// ExpiresAt is the card's deadline.
func (c Card) ExpiresAt() time.Time { return time.UnixMilli(c.ExpiresAtMS) }

// Words fills in the action's wording, in the user's language.
func (r *Record) Words(action *manifest.Action, args, preview jsonval.Value) manifest.Words {
	return action.Words(r.Locale, manifest.Slots{Args: args, Preview: preview, Files: len(action.FileIDs(args))})
}

// ApprovalCard returns the card that asks for the tap, less its deadline.
func (r *Record) ApprovalCard(action *manifest.Action, words manifest.Words) Card {
	card := Card{Kind: QueuedApproval, Title: words.Title, Body: words.Body, Label: words.Label, Editable: action.Editable, Labels: map[string]string{}}
	if r.Run.Route.Via == ViaRequest {
		card.Kind = Approval
	}
	if card.Label == "" && words.Name != r.Name {
		card.Label = words.Name
	}
	for _, label := range action.Labels() {
		if label.Title != "" {
			card.Labels[label.Name] = label.Title
		}
	}
	return card
}

// CaveatOf returns why a call that asked these cards' questions may not have done its work.
func CaveatOf(cards ...Card) Caveat {
	for _, card := range slices.Backward(cards) {
		switch {
		case !card.Kind.Question() || card.State == CardAccepted:
		case card.State == CardDeclined || card.State == CardCancelled:
			return QuestionDeclined
		default:
			return QuestionExpired
		}
	}
	return ""
}

// Round is a round of the app's questions. They are shown one card at a time,
// and their answers go back together. Its JSON is stored.
type Round struct {
	Number    int             `json:"n"`
	Questions []call.Question `json:"questions"`
	// Resume holds the answers to the questions before the one on the last card.
	Resume call.Resume `json:"resume"`
}

// Showcase is what a result shows beside its outcome. Its JSON is stored.
type Showcase struct {
	Notice  *Note      `json:"notice,omitempty"`
	Gallery *Note      `json:"gallery,omitempty"` // the app's own words for Files
	Files   []file.Ref `json:"files,omitempty"`
}

// Note is an app's title and Markdown, made safe.
type Note struct {
	Title string        `json:"title,omitempty"`
	Body  string        `json:"body,omitempty"`
	Nodes jsonval.Value `json:"nodes,omitzero"`
}

// Reply is the answer as the app gets it.
func (s CardState) Reply(content jsonval.Value) call.Answer {
	switch s {
	case CardAccepted:
		return call.Answer{Action: "accept", Content: content}
	case CardDeclined:
		return call.Answer{Action: "decline"}
	default:
		return call.Answer{Action: "cancel"}
	}
}
