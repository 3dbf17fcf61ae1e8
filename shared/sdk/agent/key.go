package agent

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// keyOf derives a tool call's idempotency key. The call's id alone will not do:
// some providers send none, a very long one, or call_0 in every turn. The
// TypeScript SDK derives the same, and testdata/keys.json holds both to it.
func keyOf(id string, proposal Proposal, args []byte) string {
	return digest(args, proposal.Turn, id, proposal.App, proposal.Action)
}

// signatureOf is the same for two spellings of one proposal.
func signatureOf(proposal Proposal, args []byte) string {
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
