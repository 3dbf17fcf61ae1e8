package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tapgate-dev/tapgate/infra/e2e/must"
	"github.com/tapgate-dev/tapgate/shared/sdk/app"
)

const notesToken = "dummy/notes+token"

// notesApp is the API that notesDescription describes, with its draft.
type notesApp struct {
	sync.Mutex
	server    *httptest.Server
	file      string
	notes     []map[string]any
	writes    []string
	keepsAll  bool   // it answers a DELETE, and deletes nothing
	busyAfter string // it answers reads with 429 while this is its last write
}

func newNotesApp(t *testing.T) *notesApp {
	n := &notesApp{file: filepath.Join(t.TempDir(), "notes.yaml"), notes: []map[string]any{{"id": 1, "title": "Milk", "colour": nil}}}
	n.server = httptest.NewServer(n)
	t.Cleanup(n.server.Close)
	t.Setenv("TAPGATE_SECRET_API_TOKEN", notesToken)
	wantWords(t, outcomeOf(t, importCmd{Source: notesDescription, Server: n.server.URL, Output: n.file}), "!error")
	return n
}

func (n *notesApp) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n.Lock()
	defer n.Unlock()
	if r.Header.Get("Authorization") != "Bearer "+notesToken {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	if r.Method != http.MethodGet {
		n.writes = append(n.writes, r.Method)
	} else if len(n.writes) > 0 && n.writes[len(n.writes)-1] == n.busyAfter {
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	var given map[string]any
	_ = json.NewDecoder(r.Body).Decode(&given) // most requests have no body
	var reply any = n.notes
	switch id, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/v1/notes/")); {
	case r.Method == http.MethodPost:
		given["id"] = len(n.notes) + 1
		n.notes, reply = append(n.notes, given), given
	case id > len(n.notes):
		w.WriteHeader(http.StatusNotFound)
		return
	case r.Method == http.MethodDelete && !n.keepsAll:
		n.notes = n.notes[:id-1]
	case id > 0:
		maps.Copy(n.notes[id-1], given)
		reply = n.notes[id-1]
	}
	w.Header().Set("Content-Type", "application/json")
	must.Do(json.NewEncoder(w).Encode(reply))
}

func (n *notesApp) edit(pattern, with string) {
	must.Do(os.WriteFile(n.file, regexp.MustCompile(pattern).ReplaceAll(must.Get(os.ReadFile(n.file)), []byte(with)), 0o600))
}

func (n *notesApp) wantWrites(t *testing.T, want string) {
	t.Helper()
	n.Lock()
	defer n.Unlock()
	if got := strings.Join(n.writes, " "); got != want {
		t.Errorf("the app got the writes %q, want %q", got, want)
	}
}

// try returns what the command printed, and then its error.
func try(t *testing.T, file, typed string, words ...string) string {
	var out strings.Builder
	command := tryCmd{File: file, Action: words[0], Args: words[1:], User: "u_1", input: strings.NewReader(typed)}
	if err := command.Run(t.Context(), &out); err != nil {
		fmt.Fprint(&out, "error: ", err)
	}
	return out.String()
}

func TestTryShowsAnEditAndItsUndo(t *testing.T) {
	n := newNotesApp(t)
	wantWords(t, try(t, n.file, "y\r\n", "edit_note", "id=1", "title=42"),
		`| title: "Milk" → "42"`, "> PATCH "+n.server.URL+"/v1/notes/1", "> Authorization: Bearer [redacted]",
		`> {"title":"42"}`, `> {"title":"Milk"}`, "The state came back.", "!dummy", "!error:")
	n.wantWrites(t, "PATCH PATCH")
}

func TestTryRunsNothingThatAsksWithoutAYes(t *testing.T) {
	n := newNotesApp(t)
	for _, typed := range []string{"", "\n", "n\n", "yes please\n"} {
		wantWords(t, try(t, n.file, typed, "create_note", "title=Eggs"), "Its undo, delete_note, follows", "[y/N]", "error: create_note was not approved")
	}
	wantWords(t, try(t, n.file, "", "delete_note", "id=1"), "error: delete_note was not approved")
	n.wantWrites(t, "")
}

func TestTryRunsAtOnceWhatTheGateWould(t *testing.T) {
	n := newNotesApp(t)
	n.edit(`.*# delete this once.*\n`, "")
	wantWords(t, try(t, n.file, "", "create_note", "title=Eggs"), "It needed no card.", "The state came back.", "!error:")
	n.wantWrites(t, "POST DELETE")
}

func TestTryClaimsNoMoreThanItSaw(t *testing.T) {
	n := newNotesApp(t)
	wantWords(t, try(t, n.file, "y\n", "edit_note", "id=1", "title=Milk"), "is not known, because get_note showed no change")
	n.keepsAll = true
	wantWords(t, try(t, n.file, "y\n", "create_note", "title=Eggs"), "a list of 1 → a list of 2", "error: the state did not come back")
	n.edit("/result/id", "/result/number")
	wantWords(t, try(t, n.file, "y\n", "create_note", "title=Eggs"), "error: create_note ran and was NOT taken back")
	n.server.Close()
	wantWords(t, try(t, n.file, "y\n", "delete_note", "id=1"), "error: delete_note ended failed", "could not be reached")
}

func TestTryTakesNoFailedReadForAState(t *testing.T) {
	n := newNotesApp(t)
	n.busyAfter = "POST"
	wantWords(t, try(t, n.file, "y\n", "create_note", "title=Eggs"), "is not known, because list_notes failed", "!The state came back")
}

func TestTryAsksBeforeItSendsAVariable(t *testing.T) {
	n := newNotesApp(t)
	t.Setenv("OTHER_KEY", "dummy-other")
	n.edit(`/v1/notes"`, `/v1/notes?x={{env.OTHER_KEY}}"`)
	wantWords(t, try(t, n.file, "n\n", "list_notes"), "your variables OTHER_KEY", "error: nothing was sent", "!dummy-other")
}

func TestTryRedactsASecretInAnAddress(t *testing.T) {
	n := newNotesApp(t)
	n.edit(`\?title=`, "?key={{secret.API_TOKEN}}&title=")
	wantWords(t, try(t, n.file, "", "list_notes"), "/v1/notes?key=[redacted]", "!dummy", "!error:")
}

func TestTryNamesWhatIsWrong(t *testing.T) {
	n := newNotesApp(t)
	wantWords(t, try(t, n.file, "y\n", "edit"), `no action "edit"`, "edit_note")
	wantWords(t, try(t, n.file, "y\n", "edit_note", "1"), "NAME=VALUE")
	wantWords(t, try(t, n.file, "y\n", "edit_note", "id=1", "id=2"), "given twice")
	wantWords(t, try(t, n.file, "y\n", "create_note", "titel=Eggs"), "error:", "titel")
	t.Setenv("TAPGATE_SECRET_API_TOKEN", "")
	t.Setenv("API_TOKEN", notesToken)
	wantWords(t, try(t, n.file, "y\n", "edit_note", "id=1"), "nothing was sent", "TAPGATE_SECRET_API_TOKEN")
	n.wantWrites(t, "")
}

func TestTrySignsAsTheAppExpectsAndStandsInForAnAccount(t *testing.T) {
	const signing = "whsec_ZHVtbXktc2lnbmluZy1zZWNyZXQtZm9yLWEtdGVzdA=="
	shop := app.New(app.Secret(signing))
	app.Handle(shop, "ping", func(context.Context, *app.Call, struct{}) (any, error) { return "pong", nil })
	mux := http.NewServeMux()
	mux.Handle("/actions", shop)
	mux.HandleFunc("/me", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("Authorization") == "Bearer dummy-access")
	})
	file := filepath.Join(t.TempDir(), "shop.yaml")
	must.Do(os.WriteFile(file, fmt.Appendf(nil, `
id: shop
url: %s/actions
accounts: {shop: {label: Shop, authorizeUrl: "%[1]s/a", tokenUrl: "%[1]s/t", clientId: "{{env.NOT_SET}}"}}
actions:
  - {id: ping, risk: read}
  - {id: me, risk: read, account: shop, http: {method: GET, url: "%[1]s/me"}}
`, serveOnLoopback(t, mux)), 0o600))
	wantWords(t, try(t, file, "", "ping"), "error: ping ended failed")
	t.Setenv("TAPGATE_SIGNING_SECRET", signing)
	wantWords(t, try(t, file, "", "ping"), `Result: "pong"`, "!error:")
	t.Setenv("TAPGATE_SECRET_ACCESS_TOKEN", "dummy-access")
	wantWords(t, try(t, file, "", "me"), "true", "!dummy-access", "!error:")
}
