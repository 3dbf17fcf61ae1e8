package block

import (
	"time"

	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

// Sample draws an action's confirm_card and action_done as a user would get
// them, for an invocation that does not exist.
func Sample(app *manifest.App, action *manifest.Action, args jsonval.Value, words manifest.Words, labels map[string]string, now time.Time) (card, done Block) {
	record := &invocation.Record{
		ID:        invocation.NewID("", "", ""),
		Proposal:  invocation.Proposal{App: app.ID, Action: action.ID, Name: action.Name, Risk: action.Risk},
		UndoUntil: now.Add(invocation.UndoWindow),
	}
	record.Line, record.Summary = words.Line, words.Line
	shown := record.ApprovalCard(action, words, labels)
	shown.State, shown.ExpiresAtMS = invocation.CardOpen, now.Add(action.CardTimeout()).UnixMilli()
	scene := Scene{Record: record, App: App{app.ID, app.Name, app.Icon}, Args: args, Cards: []invocation.Card{shown}, Now: now}
	return scene.Card(scene.Names()[0]), scene.line()
}
