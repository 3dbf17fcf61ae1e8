package block

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/files/file"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/text"
)

// WaitingProps are those of every card that waits.
type WaitingProps struct {
	CardProps
	State     invocation.CardState   `json:"state"`
	ExpiresAt string                 `json:"expires_at"`
	Outcome   invocation.State       `json:"outcome,omitempty"`
	Caveat    invocation.Caveat      `json:"caveat,omitempty"`
	Error     string                 `json:"error,omitempty"`
	ErrorCode invocation.ErrorCode   `json:"error_code,omitempty"`
	Undo      *invocation.UndoStatus `json:"undo,omitempty"`
}

type confirmProps struct {
	WaitingProps
	ActionLabel string        `json:"action_label"`
	Risk        manifest.Risk `json:"risk"`
	Args        []argument    `json:"args"`
	Files       []file.File   `json:"files"`
}

type argument struct {
	Name     string        `json:"name"`
	Label    string        `json:"label"`
	Value    jsonval.Value `json:"value"`
	Old      jsonval.Value `json:"old,omitzero"`
	Editable bool          `json:"editable"`
}

type formProps struct {
	WaitingProps
	Fields     jsonval.Value `json:"fields"`
	Content    jsonval.Value `json:"content,omitzero"`
	ReplacedBy string        `json:"replaced_by,omitempty"`
}

type linkProps struct {
	WaitingProps
	URL string `json:"url,omitempty"`
}

type connectProps struct {
	WaitingProps
	Label string `json:"label"`
}

type consentProps struct {
	WaitingProps
	From  file.Party  `json:"from"`
	To    file.Party  `json:"to"`
	Files []file.File `json:"files"`
}

func (s *Scene) waiting(name invocation.CardName, card invocation.Card) Block {
	common := WaitingProps{CardProps: s.props(s.words(card)), State: card.State, ExpiresAt: text.Timestamp(card.ExpiresAt())}
	if card.State == invocation.CardOpen && !s.Now.Before(card.ExpiresAt()) {
		common.State = invocation.CardExpired
	}
	if card.State == invocation.CardAccepted {
		common.Outcome, common.Caveat = s.Run.State, s.Run.Caveat
		if common.Error, common.ErrorCode = s.Run.Failure(); s.Undoable() {
			common.Undo = new(s.UndoStatus(s.Now))
		}
	}
	plain := fallback(common.Title, common.Body)
	//exhaustive:enforce
	switch card.Kind {
	case invocation.Form:
		return s.block(name, FormCard, plain, s.form(name, card, common))
	case invocation.Link:
		if !s.ForUser {
			card.URL = ""
		}
		return s.block(name, LinkCard, plain, linkProps{common, card.URL})
	case invocation.Connect:
		return s.block(name, ConnectCard, plain, connectProps{common, card.Label})
	case invocation.Consent:
		to := file.Party{Kind: file.App, ID: s.App.ID, Name: s.App.Name}
		return s.block(name, ConsentCard, plain, consentProps{common, card.From, to, s.linked(card.Moved)})
	case invocation.Approval, invocation.QueuedApproval:
	}
	props := s.confirm(card, common)
	return s.block(name, ConfirmCard, fallback(props.Title, props.Body), props)
}

func (s *Scene) form(name invocation.CardName, card invocation.Card, common WaitingProps) formProps {
	props := formProps{WaitingProps: common, Fields: card.Fields}
	if props.Fields == nil {
		props.Fields = jsonval.Value("[]")
	}
	if s.ForUser && (card.State == invocation.CardAccepted || common.State == invocation.CardOpen) {
		props.Content = card.Content
	}
	if card.Repeats && common.State == invocation.CardOpen {
		props.Error, props.ErrorCode = s.App.Name+" could not be reached, so the answer was not sent", invocation.Unreachable
	}
	if n, _ := name.Split(); n < len(s.Cards) && s.Cards[n].Repeats {
		props.ReplacedBy = invocation.CardID{Invocation: s.ID, Name: invocation.NameCard(n+1, invocation.Form)}.String()
	}
	return props
}

// confirm gives a panel a file's bytes only once its app has been sent them, and
// thumbnails while the card is open. Of a proposal that came to nothing it gets nothing.
func (s *Scene) confirm(card invocation.Card, common WaitingProps) confirmProps {
	props := confirmProps{common, cmp.Or(card.Label, s.Name), s.Risk, s.arguments(card), s.linked(s.Files)}
	if !s.ForPanel || s.ReachedApp() {
		return props
	}
	open := common.State == invocation.CardOpen
	if !open && (common.State != invocation.CardAccepted || !s.Run.State.Pending()) {
		props.Title, props.Body, props.ActionLabel, props.Error, props.Args, props.Files = s.Name, "", s.Name, "", nil, nil
	}
	for i := range props.Files {
		if props.Files[i].URL = ""; !open {
			props.Files[i].ThumbnailURL = ""
		}
	}
	return props
}

// words gives Tapgate's own wording where the app has none.
func (s *Scene) words(card invocation.Card) (title, body string) {
	//exhaustive:enforce
	switch card.Kind {
	case invocation.Connect:
		return "Connect " + card.Label, fmt.Sprintf("%s needs your %s account for “%s”.", s.App.Name, card.Label, s.Name)
	case invocation.Consent:
		whose := "Files that you upload"
		if card.From.Kind == file.App {
			whose = "Files from " + card.From.Name
		}
		return fmt.Sprintf("Share %s with %s?", countFiles(len(card.Moved)), s.App.Name),
			fmt.Sprintf("%s can then go to %s in this project, until you revoke it.", whose, s.App.Name)
	case invocation.Form, invocation.Link:
		lines := strings.Split(card.Body, "\n")
		for i, line := range lines {
			lines[i] = manifest.Plain(line, len(line))
		}
		return cmp.Or(plainTitle(card.Title), s.Name), strings.Join(lines, "\n")
	case invocation.Approval, invocation.QueuedApproval:
	}
	return cmp.Or(card.Title, s.Name), card.Body
}

// arguments are all of them, whole: what is shown is what will run.
func (s *Scene) arguments(card invocation.Card) []argument {
	var shown []argument
	old := maps.Collect(jsonval.Members(manifest.PlainNumbers(card.Old)))
	for name, value := range jsonval.Members(s.Args) {
		shown = append(shown, argument{name, cmp.Or(card.Labels[name], name), manifest.PlainNumbers(value), old[name], slices.Contains(card.Editable, name)})
	}
	return shown
}

func countFiles(n int) string {
	if n == 1 {
		return "1 file"
	}
	return fmt.Sprintf("%d files", n)
}
