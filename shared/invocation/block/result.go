package block

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/tapgate-dev/tapgate/shared/files/file"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

// NoticeProps are those of a card that follows an outcome.
type NoticeProps struct {
	CardProps
	BodyNodes jsonval.Value `json:"body_nodes,omitzero"`
	// Trace is why Tapgate itself drew the notice: "no_undo", or the state of a run that is or was unknown.
	Trace  string            `json:"trace,omitempty"`
	Caveat invocation.Caveat `json:"caveat,omitempty"`
}

type galleryProps struct {
	NoticeProps
	Files []file.File `json:"files"`
}

// trace stands in for the line, so that no write runs unseen. Once the user has been told
// that it may have happened, it stays, and says how that turned out.
func (s *Scene) trace() Block {
	why, body := "unknown", "This may have happened, but the app did not confirm it."
	switch {
	case s.Run.State == invocation.Failed:
		why, body = "failed", "This did not happen after all."
	case s.Run.State == invocation.Done && s.Undoable():
		why, body = "done", "This has now been confirmed."
	case s.Run.State == invocation.Done:
		why, body = "no_undo", "This was done, and cannot be undone from here."
	}
	body = cmp.Or(caveatWords[s.Run.Caveat], body)
	paragraph := map[string]any{"type": "paragraph", "children": []string{body}}
	props := NoticeProps{s.props(s.Describe(), body), jsonval.Of([]any{paragraph}), why, s.Run.Caveat}
	return s.block(invocation.TraceCard, NoticeCard, fallback(props.Title, body), props)
}

func (s *Scene) notice() Block {
	note := s.ResultCards.Notice
	common := s.props(cmp.Or(plainTitle(note.Title), s.Name), note.Body)
	return s.block(invocation.ResultCard, NoticeCard, fallback(common.Title, words(note.Nodes)), NoticeProps{CardProps: common, BodyNodes: note.Nodes})
}

// plainTitle cleans a title that came from an app's reply, which may repeat the model's words.
func plainTitle(title string) string { return manifest.Plain(title, manifest.MaxTitleRunes) }

func (s *Scene) gallery() Block {
	note := cmp.Or(s.ResultCards.Gallery, &invocation.Note{})
	common := s.props(cmp.Or(plainTitle(note.Title), s.App.Name+": "+countFiles(len(s.ResultCards.Files))), note.Body)
	props := galleryProps{NoticeProps{CardProps: common, BodyNodes: note.Nodes}, s.linked(s.ResultCards.Files)}
	return s.block(invocation.FilesCard, GalleryCard, fallback(common.Title, words(note.Nodes)), props)
}

// words returns the text of parsed Markdown, without its marks.
func words(nodes jsonval.Value) string {
	var text strings.Builder
	var walk func(jsonval.Value)
	walk = func(nodes jsonval.Value) {
		for _, node := range jsonval.Members(nodes) {
			if text.Len() > utf8.UTFMax*maxFallback {
				return
			}
			text.WriteString(jsonval.String(node))
			walk(jsonval.Get(node, "children"))
			switch jsonval.String(jsonval.Get(node, "type")) {
			case "", "em", "strong", "code", "link":
			default:
				text.WriteByte(' ')
			}
		}
	}
	walk(nodes)
	return strings.Join(strings.Fields(text.String()), " ")
}
