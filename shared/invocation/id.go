package invocation

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/text"
)

const (
	idPrefix     = "inv_"
	cardIDPrefix = "card_"
	sortPrefix   = "i#"
	bodyLength   = 2 * store.DigestLength
)

// ID names an invocation, and holds the key of its item.
type ID string

// NewID derives the id from what makes a proposal the same one, so that a
// repeat meets its own item.
func NewID(user, conversation, idempotencyKey string) ID {
	return ID(idPrefix + string(store.OwnerOf(user)) + store.Digest(user, conversation, idempotencyKey))
}

// ParseID reports whether the text has the shape of an id.
func ParseID(raw string) (ID, bool) {
	body, ok := strings.CutPrefix(raw, idPrefix)
	return ID(raw), ok && len(body) == bodyLength && text.IsURLSafe(body)
}

// Owner is the user whose invocation this is.
func (id ID) Owner() store.Owner { return store.Owner(id.body()[:store.DigestLength]) }

// Key is the key of the invocation's item.
func (id ID) Key() store.Key { return id.Owner().Key(sortPrefix + id.body()[store.DigestLength:]) }

// LineID is the id of the invocation's action_done block.
func (id ID) LineID() string { return "blk_" + id.body() }

func (id ID) body() string { return string(id[len(idPrefix):]) }

// idOf is the inverse of Key.
func idOf(key store.Key) (ID, bool) {
	rest, ok := strings.CutPrefix(key.Sort, sortPrefix)
	id, valid := ParseID(idPrefix + strings.TrimPrefix(key.Partition, store.Owner("").Partition()) + rest)
	return id, ok && valid
}

// CardName tells an invocation's cards apart. For a card that waits it is a
// number and a kind, as in "1a": the number keeps a late answer off a later
// card, and the kind says what an answer does before anything has been read.
type CardName string

// The cards that follow an outcome, and never wait.
const (
	TraceCard  CardName = "trace"
	ResultCard CardName = "result"
	FilesCard  CardName = "files"
)

// NameCard names an invocation's nth card, counting from 1.
func NameCard(n int, kind CardKind) CardName { return CardName(strconv.Itoa(n) + string(kind)) }

// Split returns the number and kind of a card that waits, or 0 for any other name.
func (c CardName) Split() (int, CardKind) {
	if len(c) < 2 {
		return 0, ""
	}
	n, err := strconv.Atoi(string(c[:len(c)-1]))
	kind := CardKind(c[len(c)-1:])
	if err != nil || n < 1 || !kind.known() || NameCard(n, kind) != c {
		return 0, ""
	}
	return n, kind
}

// Kind returns the kind of a card that waits.
func (c CardName) Kind() CardKind { _, kind := c.Split(); return kind }

// CardID names a card.
type CardID struct {
	Invocation ID
	Name       CardName
}

func (c CardID) String() string { return cardIDPrefix + c.Invocation.body() + "_" + string(c.Name) }

// ParseCardID reports whether the text has the shape of a card's id.
func ParseCardID(raw string) (CardID, bool) {
	const longestName = 8
	rest, ok := strings.CutPrefix(raw, cardIDPrefix)
	if !ok || len(rest) < bodyLength+2 || len(rest) > bodyLength+1+longestName || rest[bodyLength] != '_' || !text.IsURLSafe(rest) {
		return CardID{}, false
	}
	return CardID{ID(idPrefix + rest[:bodyLength]), CardName(rest[bodyLength+1:])}, true
}

const maxHostIDBytes = 256

// CheckHostID holds one of the host's own ids, such as a user's or a conversation's, to its limit.
func CheckHostID(name, value string) error {
	if len(value) > maxHostIDBytes || !utf8.ValidString(value) {
		return problem.New(problem.InvalidRequest, "%s must be UTF-8 text of at most %d bytes", name, maxHostIDBytes)
	}
	return nil
}
