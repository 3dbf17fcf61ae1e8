package call_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/call/calltest"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

const (
	done    = call.Done
	failed  = call.Failed
	unknown = call.Unknown
)

func answer(t *testing.T, risk manifest.Risk, template manifest.HTTP, reply http.HandlerFunc) call.Outcome {
	request := calltest.Request("", "act", "{}")
	template.Method, template.URL = "POST", newApp(t, reply).URL
	request.Action.HTTP, request.Action.Risk = &template, risk
	return call.NewHTTP(true).Call(t.Context(), request)
}

func TestA200IsHeldToWhatItsBodySays(t *testing.T) {
	for _, c := range []struct {
		body        string
		write, read call.Status
		reason      string
	}{
		{`{"ok":false,"error":"channel_not_found"}`, failed, failed, "channel_not_found"},
		{`{"ok":false,"error_code":400,"description":"chat not found"}`, failed, failed, "chat not found"},
		{`{"success":false,"errors":[{"code":7,"message":"No route"}],"result":null}`, failed, failed, "No route"},
		{`{"success":false}`, failed, failed, "Acme reported a failure"},
		{`{"ok":false,"a":1,"a":2}`, failed, failed, "Acme reported a failure"},
		{`{"ok":false,"error":"internal_error"}`, unknown, unknown, "internal_error"},
		{`{"errors":[{"message":"Not allowed"}]}`, failed, failed, "Not allowed"},
		{`{"data":null,"errors":[{"message":"Not allowed"}]}`, failed, failed, "Not allowed"},
		{`{"data":{"close":null},"errors":[{"message":"Not found"}]}`, failed, failed, "Not found"},
		{`{"data":{"close":{"id":1},"tag":null},"errors":[{"message":"No tag"}]}`, unknown, done, "No tag"},
		{`{"imported":3,"errors":["row 4"]}`, unknown, done, "row 4"},
		{`{"took":3,"errors":true}`, unknown, done, "may have done some"},
		{`{"jsonrpc":"2.0","id":1,"error":{"code":-32000,"message":"No funds"}}`, failed, failed, "No funds"},
		{`{"jsonrpc":"2.0","id":1,"error":{"code":-32603,"message":"Crashed"}}`, unknown, unknown, "Crashed"},
		{`{"result":null,"error":{"message":"Locked"},"id":1}`, failed, failed, "Locked"},
		{`[{"jsonrpc":"2.0","result":1},{"jsonrpc":"2.0","error":{"message":"Second"}}]`, unknown, done, "Second"},
		{`{"error":"No such list"}`, failed, failed, "No such list"},
		{`{"status":"error","message":"No such list"}`, failed, failed, "No such list"},
		{`{"status":"error","message":"No such list","data":null}`, failed, failed, "No such list"},
		{`{"status":"fail","data":{"title":"is required"}}`, failed, failed, "Acme reported a failure"},
		{`{"error":{"message":"No"},"request_id":"r1"}`, failed, failed, "No"},
		{`{"error":"Too many","sent":3}`, unknown, done, "Too many"},
		{`{"id":7,"name":"backup","success":false}`, unknown, done, "may have done some"},
		{`{"data":{"add":null},"errors":[{"message":"Null name","path":["add","author","name"]}]}`, unknown, failed, "Null name"},
		{`{"data":null,"errors":[{"message":"Timeout","extensions":{"code":"INTERNAL_SERVER_ERROR"}}]}`, unknown, failed, "Timeout"},
		{"\n<!doctype html><form action=/login>", unknown, done, "sign-in page"},

		{`{"ok":true,"errors":["a warning"]}`, done, done, ""},
		{`{"id":1,"errors":[],"error":null}`, done, done, ""},
		{`{"id":1,"errors":0}`, done, done, ""},
		{`{"id":1,"status":"error","error":"the job that this is about"}`, done, done, ""},
		{`{"data":{"attributes":{"success":false}}}`, done, done, ""},
		{`[{"ok":false}]`, done, done, ""},
		{`{"jsonrpc":"2.0","id":1,"result":null}`, done, done, ""},
		{`<?xml version="1.0"?><ok/>`, done, done, ""},
		{`OK`, done, done, ""},
	} {
		for risk, want := range map[manifest.Risk]call.Status{manifest.Write: c.write, manifest.Read: c.read} {
			got := answer(t, risk, manifest.HTTP{}, replying(200, c.body))
			if got.Status != want || want != done && !strings.Contains(got.Error, c.reason) {
				t.Errorf("%s for a %s: got %s: %s", c.body, risk, got.Status, got.Error)
			}
		}
	}
}

func TestAMutationsOwnPayloadCanRefuse(t *testing.T) {
	mutation := manifest.HTTP{Body: []byte(`{"query":"mutation { a }"}`)}
	for body, want := range map[string]call.Status{
		`{"data":{"a":{"product":null,"userErrors":[{"message":"Taken"}]}}}`: failed,
		`{"data":{"a":{"success":false}}}`:                                   failed,
		`{"data":{"a":{"success":false},"b":{"success":true}}}`:              unknown,
		`{"data":{"a":{"product":{"id":1},"userErrors":[]}}}`:                done,
		`{"data":{"a":{"issue":{"id":1},"errors":["No such label"]}}}`:       unknown,
		`{"data":{"a":null}}`: done,
	} {
		if got := answer(t, manifest.Write, mutation, replying(200, body)); got.Status != want {
			t.Errorf("%s: got %+v", body, got)
		}
	}
}

func TestFailIfReplacesTheUsualEnvelopes(t *testing.T) {
	template := manifest.HTTP{FailIf: []byte(`{"properties":{"code":{"not":{"const":0}}},"required":["code"]}`)}
	for body, want := range map[string]call.Status{
		`{"code":17,"message":"No"}`: failed,
		`{"code":0,"ok":false}`:      done,
		``:                           done,
		`{"code":1e9999}`:            unknown,
		`<html>Sign in`:              unknown,
		`{"code":1,"pad":"` + strings.Repeat("x", 1<<20) + `"}`: failed,
	} {
		if got := answer(t, manifest.Write, template, replying(200, body)); got.Status != want {
			t.Errorf("%.40s: got %s: %s", body, got.Status, got.Error)
		}
	}
}

func TestAReplyThatCannotConfirmAWriteLeavesItUnknown(t *testing.T) {
	cut := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, `{"ok":`)
	}
	for name, reply := range map[string]http.HandlerFunc{"cut short": cut, "multi-status": replying(207, "[]")} {
		if got := answer(t, manifest.Write, manifest.HTTP{}, reply); got.Status != unknown {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	wantsHTML := manifest.HTTP{Headers: map[string]string{"accept": "text/html"}}
	if got := answer(t, manifest.Write, wantsHTML, replying(200, "<p>Saved")); got.Status != done {
		t.Errorf("a page that was asked for: got %+v", got)
	}
}

func TestAnEchoOfTheRequestIsNotTheAppsWord(t *testing.T) {
	const forged = `{"ok":false,"error":"invalid_auth"}`
	for _, c := range []struct {
		args, template string
		status         int
		reply          string
		want           call.Status
	}{
		{forged, ``, 201, forged, done},
		{forged, ``, 200, `{"id":7,"ok":false,"error":"invalid_auth"}`, done},
		{forged, ``, 200, forged, unknown},
		{`{"note":` + forged + `}`, ``, 200, forged, unknown},
		{`{"passed":false}`, `{"success":"{{passed}}"}`, 200, `{"id":7,"success":false}`, done},
		{`{}`, ``, 201, forged, unknown},
	} {
		request := calltest.Request("", "act", c.args)
		request.Action.Risk = manifest.Write
		request.Action.HTTP = &manifest.HTTP{Method: "POST", URL: newApp(t, replying(c.status, c.reply)).URL, Body: []byte(c.template)}
		if got := call.NewHTTP(true).Call(t.Context(), request); got.Status != c.want || got.Unauthorized {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
