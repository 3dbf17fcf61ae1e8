// Package block draws pieces of UI, as data, from an invocation's record. Only
// the server makes blocks. It does no I/O.
package block

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/text"
)

// The types of block.
const (
	ActionDone  = "action_done"
	ConfirmCard = "confirm_card"
	FormCard    = "form_card"
	LinkCard    = "link_card"
	ConnectCard = "connect_card"
	ConsentCard = "consent_card"
	NoticeCard  = "notice_card"
	GalleryCard = "gallery_card"
)

const maxFallback = 300

// Block is a piece of UI. A build that cannot draw its type shows FallbackText.
type Block struct {
	ID           string `json:"id"`
	Type         string `json:"type"`
	FallbackText string `json:"fallback_text"`
	Props        any    `json:"props"`
}

// Declared reports whether a Tapgate-Blocks header names the type.
func Declared(header, blockType string) bool {
	for name := range strings.SplitSeq(header, ",") {
		if strings.TrimSpace(name) == blockType {
			return true
		}
	}
	return false
}

type lineProps struct {
	InvocationID string `json:"invocation_id"`
	ActionName   string `json:"action_name"`
	Text         string `json:"text"`
	UndoUntil    string `json:"undo_until"`
}

// line has the model's words as its text, so whoever draws it adds the app and the
// summary. Its fallback has them already, ahead of anything that could be cut.
func (s *Scene) line() Block {
	raw, whole := s.Line, s.App.Name+": "+s.Describe()
	switch words := caveatWords[s.Run.Caveat]; {
	case words != "":
		raw, whole = fallback(words, s.Describe()), fallback(words, whole)
	case raw != s.Describe():
		whole = fallback(whole, raw)
	}
	return Block{s.ID.LineID(), ActionDone, fallback(whole, ""), lineProps{string(s.ID), s.Action, raw, text.Timestamp(s.UndoUntil)}}
}

// caveatWords stand where a success would otherwise be claimed.
var caveatWords = map[invocation.Caveat]string{
	invocation.Accepted:         "The app accepted this, and has not said that it finished.",
	invocation.QuestionDeclined: "The app's question was declined, so this may not have happened.",
	invocation.QuestionExpired:  "The app's question expired, so this may not have happened.",
}

// fallback reads a title and a body as running text.
func fallback(title, body string) string {
	if last, _ := utf8.DecodeLastRuneInString(title); body != "" && !unicode.Is(unicode.Terminal_Punctuation, last) {
		title += "."
	}
	return text.Clip(strings.TrimSpace(title+" "+body), maxFallback)
}
