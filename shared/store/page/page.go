// Package page is how a long list is read in parts: a limit, and a cursor that
// hides a place in an index.
package page

import (
	"encoding/base64"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// How many entries a page holds.
const (
	DefaultLimit = 50
	MaxLimit     = 100
)

// maxCursorLength keeps a forged cursor inside DynamoDB's limits on keys.
const maxCursorLength = 1024

// Request asks for the page that follows Cursor, or the first.
type Request struct {
	Limit  int
	Cursor string
}

// Cursor is where a page ended.
type Cursor struct {
	After *store.Position // nil for the start
	Mark  int             // for the list's own use
}

// Next returns the cursor that follows a position, or nil at the end of a list.
func Next(after *store.Position) *string {
	if after == nil {
		return nil
	}
	return Cursor{After: after}.Text()
}

// Text encodes the cursor.
func (c Cursor) Text() *string {
	parts := []string{strconv.Itoa(c.Mark)}
	if c.After != nil {
		parts = append(parts, c.After.Key.Partition, c.After.Key.Sort, c.After.IndexSort)
	}
	text := base64.RawURLEncoding.EncodeToString([]byte(strings.Join(parts, "\n")))
	return &text
}

// ErrCursor refuses a cursor that the list did not give out.
var ErrCursor = problem.New(problem.InvalidRequest, "cursor is not one that this list gave out")

// Parse decodes the request's cursor. The caller wrote it, so nothing in it may
// be trusted: Resume checks it against a query.
func (r Request) Parse() (Cursor, error) {
	if r.Cursor == "" {
		return Cursor{}, nil
	}
	raw, err := base64.RawURLEncoding.DecodeString(r.Cursor)
	if err != nil || len(raw) > maxCursorLength || !utf8.Valid(raw) {
		return Cursor{}, ErrCursor
	}
	parts := strings.Split(string(raw), "\n")
	mark, err := strconv.Atoi(parts[0])
	switch {
	case err != nil || mark < 0:
		return Cursor{}, ErrCursor
	case len(parts) == 1:
		return Cursor{Mark: mark}, nil
	case len(parts) == 4 && parts[1] != "" && parts[2] != "" && parts[3] != "":
		return Cursor{&store.Position{Key: store.Key{Partition: parts[1], Sort: parts[2]}, IndexSort: parts[3]}, mark}, nil
	default:
		return Cursor{}, ErrCursor
	}
}

// Resume returns the query for the page asked for, and the cursor's mark. It
// refuses a cursor from another partition, or from outside the query's bounds.
func (r Request) Resume(query store.Query) (store.Query, int, error) {
	cursor, err := r.Parse()
	if err != nil {
		return query, 0, err
	}
	query.Limit, query.After = r.Limit, cursor.After
	if after := cursor.After; after != nil {
		foreign := query.Index != store.Global1 && after.Key.Partition != query.Partition
		forged := query.Index == store.Table && after.IndexSort != after.Key.Sort
		outside := query.From != "" && (after.IndexSort < query.From || after.IndexSort > query.To)
		if foreign || forged || outside {
			return query, 0, ErrCursor
		}
	}
	return query, cursor.Mark, nil
}
