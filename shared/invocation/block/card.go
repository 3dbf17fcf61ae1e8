package block

import (
	"cmp"
	"slices"
	"time"

	"github.com/tapgate-dev/tapgate/shared/files/file"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

// App is who a card says is asking. It comes from the registry, never from a
// request or a result.
type App struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Icon string `json:"icon"`
}

// Scene is a record, with all that its cards are drawn from.
type Scene struct {
	*invocation.Record
	App         App
	Declared    *manifest.Action // nil if the action is gone
	Args        jsonval.Value
	Files       []file.Ref
	Cards       []invocation.Card
	ResultCards invocation.ResultCards
	Links       map[string]file.File // every file of the above, by id
	Now         time.Time
	// ForUser shows a link card's address, which may carry a secret, and a form's values.
	ForUser bool
	// ForPanel draws for the app itself, which gets nothing that the user has not let it have.
	ForPanel bool
}

// Describe returns the summary: the manifest's own sentence for this use of the action.
func (s *Scene) Describe() string {
	if s.Summary != "" || s.Declared == nil {
		return cmp.Or(s.Summary, s.Name)
	}
	slots := manifest.Slots{Args: s.Args}
	if len(s.Files) > 0 || jsonval.Get(s.Args, manifest.CountSlot) == nil {
		slots.Files = new(len(s.Files))
	}
	return s.Declared.Words(s.Locale, slots).Summary()
}

// Names lists the cards, oldest first: those that have waited, then those that
// follow the outcome.
func (s *Scene) Names() []invocation.CardName {
	names := make([]invocation.CardName, 0, len(s.Cards)+1)
	for i, card := range s.Cards {
		names = append(names, invocation.NameCard(i+1, card.Kind))
	}
	needsTrace := s.NeedsTrace()
	if needsTrace && !s.Undoable() { // in the line's place
		names = append(names, invocation.TraceCard)
	}
	if s.ResultCards.Notice != nil {
		names = append(names, invocation.ResultCard)
	}
	if len(s.ResultCards.Files) > 0 {
		names = append(names, invocation.FilesCard)
	}
	if needsTrace && s.Undoable() {
		names = append(names, invocation.TraceCard)
	}
	return names
}

// Blocks draws every card. For a build that draws it, the line comes between
// the cards that waited and those that follow.
func (s *Scene) Blocks(drawsLine bool) (blocks []Block) {
	for _, name := range s.Names() {
		blocks = append(blocks, s.Card(name))
	}
	if drawsLine && s.Undoable() {
		blocks = slices.Insert(blocks, len(s.Cards), s.line())
	}
	return blocks
}

// Card draws one of Names.
func (s *Scene) Card(name invocation.CardName) Block {
	switch name {
	case invocation.TraceCard:
		return s.trace()
	case invocation.ResultCard:
		return s.notice()
	case invocation.FilesCard:
		return s.gallery()
	default:
		n, _ := name.Split()
		return s.waiting(name, s.Cards[n-1])
	}
}

// CardProps are those of every card.
type CardProps struct {
	InvocationID string `json:"invocation_id"`
	ActionName   string `json:"action_name"`
	App          App    `json:"app"`
	Title        string `json:"title"`
	Body         string `json:"body"`
	Conversation string `json:"conversation,omitempty"`
	Revision     int64  `json:"revision"`
}

func (s *Scene) props(title, body string) CardProps {
	return CardProps{string(s.ID), s.Action, s.App, title, body, s.Conversation, s.Revision}
}

func (s *Scene) block(name invocation.CardName, blockType string, text string, props any) Block {
	id := invocation.CardID{Invocation: s.ID, Name: name}
	return Block{id.String(), blockType, text, props}
}

func (s *Scene) linked(refs []file.Ref) []file.File {
	files := make([]file.File, len(refs))
	for i, ref := range refs {
		files[i] = s.Links[ref.ID]
	}
	return files
}
