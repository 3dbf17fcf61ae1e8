package agent

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// keyOf derives a tool call's idempotency key. The call's id alone is not enough:
// some providers send none, a very long one, or call_0 in every turn. The TypeScript
// SDK derives the same keys, and both are tested against testdata/keys.json.
func keyOf(id string, proposal Proposal, args []byte) string {
	return digest(args, proposal.Turn, id, proposal.App, proposal.Action)
}

// fingerprintOf identifies an action and its arguments, whatever the tool call's id
// and however the JSON is spaced or ordered.
func fingerprintOf(proposal Proposal, args []byte) string {
	return digest(args, proposal.App, proposal.Action)
}

// digest hashes the names and the arguments as compact JSON, with members in
// order of their names and numbers as they were written.
func digest(args []byte, names ...string) string {
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(args))
	decoder.UseNumber()
	_ = decoder.Decode(&tree) // malformed arguments are never sent
	text, _ := encode([]any{names, tree})
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}
