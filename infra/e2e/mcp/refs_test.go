package mcp_test

import "testing"

func TestAFormWhoseChoicesAreAReferenceIsAskedAndAnswered(t *testing.T) {
	// In a 2025 session, a server on the Go SDK refuses its own form if a field has no type.
	const sized = `{"type":"object","required":["size"],"properties":{"size":{"type":"string","$ref":"#/$defs/Size"}},
		"$defs":{"Size":{"title":"Size","type":"string","enum":["s","m"]}}}`
	onEachRevision(t, func(_ *testing.T, a *asker) {
		id := a.start(sized, 1)
		card := a.settled(id).Want("blocks/0/props/fields/0/kind", "select").Card()
		a.send(card, `{"size":"xl"}`).Refused(422, "invalid_content")
		a.send(card, `{"size":"m"}`).OK()
		a.wantTold(id, `accept{"size":"m"}`, 1)
	})
}
