package background

import (
	"cmp"

	"github.com/tapgate-dev/tapgate/shared/files"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/notify"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// mark is how far an item's events have been dispatched. Its JSON is stored.
type mark struct {
	SinceMS         int64 `json:"since"` // when the invocation was proposed, or the file last saved
	Revision        int64 `json:"rev,omitzero"`
	DeleteAtSeconds int64 `json:"ttl,omitzero"`

	Card   invocation.CardName `json:"card,omitempty"`
	Open   bool                `json:"open,omitzero"`
	Ending string              `json:"ending,omitempty"`
	Undone bool                `json:"undone,omitzero"`
}

func markOf(w notify.Write) mark {
	r := w.Record
	if r == nil {
		saved, _ := files.Saved(w.Item)
		// Saving to a second place takes away no attribute, and adds one.
		return mark{SinceMS: saved.At.UnixMilli(), Revision: int64(len(w.Item))}
	}
	return mark{
		SinceMS: r.CreatedAt().UnixMilli(), Revision: r.Revision, DeleteAtSeconds: store.DeleteAtSeconds.Of(w.Item),
		Card: r.Card, Open: r.Run.State == invocation.Waiting, Ending: notify.Ending(r), Undone: r.Undo.State == invocation.Done,
	}
}

func (m mark) compare(other mark) int {
	return cmp.Or(cmp.Compare(m.SinceMS, other.SinceMS), cmp.Compare(m.Revision, other.Revision))
}

// eventsUntil adds, to the events of the latest write, those that can be inferred for the
// writes since m. An item holds only its last write's events, and a sweep may have missed several.
func (m mark) eventsUntil(latest mark, events invocation.Events) invocation.Events {
	if m.SinceMS != latest.SinceMS {
		m = mark{}
	}
	if latest.Revision == m.Revision+1 {
		return events
	}
	newCard := latest.Card != m.Card
	for event, happened := range map[invocation.Events]bool{
		invocation.CardOpened: newCard,
		invocation.CardClosed: m.Open && newCard || (m.Open || newCard) && !latest.Open,
		invocation.Finished:   latest.Ending != "" && latest.Ending != m.Ending,
		invocation.Undone:     latest.Undone && !m.Undone,
	} {
		if happened {
			events += event
		}
	}
	return events
}
