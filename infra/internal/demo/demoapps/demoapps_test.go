package demoapps_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/infra/internal/demo/demoapps"
	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/call/calltest"
	"github.com/tapgate-dev/tapgate/shared/call/mcp"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

type served struct {
	t        *testing.T
	dir, url string
	stop     func()
}

func serve(t *testing.T, dir string) served {
	apps, err := demoapps.New(demoapps.Config{Dir: dir, Secret: func(string) string { return calltest.SigningSecret }})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(apps)
	stop := func() { server.Close(); _ = apps.Close() }
	t.Cleanup(stop)
	return served{t, dir, server.URL + demoapps.Prefix, stop}
}

func (s served) grocer(key, action, args string, preview jsonval.Value, words string) jsonval.Value {
	s.t.Helper()
	request := calltest.Request(s.url+"grocer", action, args)
	request.Key, request.Preview = key, preview
	outcome := call.NewHTTP(true).Call(s.t.Context(), request)
	if got := string(outcome.Status) + " " + string(outcome.Result) + outcome.Error; !strings.Contains(got, words) {
		s.t.Errorf("%s: got %s, want %s", action, got, words)
	}
	return outcome.Result
}

func TestAKeyChangesTheCartOnceEvenAcrossARestart(t *testing.T) {
	s := serve(t, t.TempDir())
	s.grocer("k1", "add_to_cart", `{"product":"oat milk","quantity":2}`, nil, `"total":4.20`)
	s.stop()
	s = serve(t, s.dir)
	s.grocer("k1", "add_to_cart", `{"product":"oat milk","quantity":2}`, nil, `"line_id":"line_1"`)
	s.grocer("k2", "view_cart", `{}`, nil, `"items":2`)
	s.grocer("k3", "remove_from_cart", `{"line_id":"line_1"}`, nil, `"total":0.00`)
	s.grocer("k3", "remove_from_cart", `{"line_id":"line_1"}`, nil, "done")
	s.grocer("k4", "remove_from_cart", `{"line_id":"line_1"}`, nil, "failed That item is no longer in your cart")
}

func TestCheckoutRefusesAStaleQuote(t *testing.T) {
	s := serve(t, t.TempDir())
	s.grocer("k1", "add_to_cart", `{"product":"bananas","quantity":1}`, nil, "done")
	quote := s.grocer("k2", "view_cart", `{}`, nil, `"total":1.60`)
	s.grocer("k3", "add_to_cart", `{"product":"coffee","quantity":1}`, nil, "done")
	s.grocer("k4", "checkout", `{}`, quote, "failed Your cart has changed")
	s.grocer("k5", "checkout", `{}`, s.grocer("k6", "view_cart", `{}`, nil, "done"), `"order":"A-1042","total":13.10`)
}

func TestContactsAreReadFromTheFile(t *testing.T) {
	file := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("\ufeffname,email\r\n\"Doe, A\",a@example.com\r\nB\r\n"))
	}))
	defer file.Close()
	request := calltest.Request(serve(t, t.TempDir()).url+"contacts", "import_contacts",
		`{"csv":{"id":"f","name":"a.csv","media_type":"text/csv","size":40,"url":"`+file.URL+`"}}`)
	asked := mcp.New(true).Call(t.Context(), request)
	if asked.Status != call.Asking {
		t.Fatalf("got %+v", asked)
	}
	answer := invocation.QuestionAnswer{Action: "accept", Content: jsonval.Value(`{"workspace":"ops"}`)}
	request.Resume = &invocation.Resume{State: asked.State, Answers: map[string]invocation.QuestionAnswer{asked.Questions[0].Key: answer}}
	if got := mcp.New(true).Call(t.Context(), request); !strings.Contains(string(got.Result), `"names":["Doe, A","B"]`) {
		t.Errorf("got %+v", got)
	}
}

func TestVerifySenderLinksToAPageThatIsServed(t *testing.T) {
	s := serve(t, t.TempDir())
	asked := mcp.New(true).Call(t.Context(), calltest.Request(s.url+"contacts", "verify_sender", "{}"))
	if asked.Status != call.Asking {
		t.Fatalf("got %+v", asked)
	}
	page, err := http.Get(s.url + strings.TrimPrefix(asked.Questions[0].URL, demoapps.Prefix))
	if err != nil || page.Body.Close() != nil || page.StatusCode != http.StatusOK {
		t.Errorf("got %+v, %v", page, err)
	}
}
