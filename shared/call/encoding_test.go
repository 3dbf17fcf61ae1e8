package call_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/call/calltest"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

func TestListsAndObjectsInAURL(t *testing.T) {
	for _, c := range []struct{ url, args, want string }{
		{"/?created={{v}}", `{"v":{"gte":1.50,"a&b":"c=d","no":null}}`, "/?created%5Bgte%5D=1.50&created%5Ba%26b%5D=c%3Dd"},
		{"/?f={{v}}", `{"v":{"to":{"ids":[1,2]}}}`, "/?f%5Bto%5D%5Bids%5D%5B0%5D=1&f%5Bto%5D%5Bids%5D%5B1%5D=2"},
		{"/?items={{v}}", `{"v":[{"price":5}]}`, "/?items%5B0%5D%5Bprice%5D=5"},
		{"/?expand[]={{v}}", `{"v":["a","b"]}`, "/?expand[]=a&expand[]=b"},
		{"/?ids={{v|csv}}&none={{w | csv}}", `{"v":["a b",2,true]}`, "/?ids=a%20b,2,true"},
		{"/?q=in:({{v|csv}})", `{"v":["a&","b"]}`, "/?q=in:(a%26,b)"},
		{"/?ids={{v|csv}}", `{"v":"one"}`, "/?ids=one"},
		{"/?where={{v|json}}", `{"v":{"a[":[]}}`, "/?where=%7B%22a%5B%22%3A%5B%5D%7D"},
		{"/items/{{v}}/x", `{"v":[1,"a/b"]}`, "/items/1,a%2Fb/x"},
		{"/items/{{v|csv}}.json", `{"v":[1,2]}`, "/items/1,2.json"},
		{"/items/{{v}}", `{"v":"a,b"}`, "/items/a%2Cb"},
	} {
		a := newApp(t, replying(200, ""))
		send(t, a, manifest.HTTP{Method: "GET", URL: c.url}, c.args)
		if got := a.wantCalls(t, 1)[0].RequestURI; got != c.want {
			t.Errorf("%s: got %s, want %s", c.url, got, c.want)
		}
	}
}

func TestAnItemOrAKeyNeverBecomesStructure(t *testing.T) {
	for _, c := range []struct{ url, contentType, v, want string }{
		{"/?ids={{v|csv}}", "", `["1,2"]`, "can hold a comma"},
		{"/?ids={{v|csv}}", "", `"1,2"`, "can hold a comma"},
		{"/?ids={{v|csv}}", "", `[[1]]`, "cannot be lists or objects"},
		{"/?ids={{v|csv}}", "", `[1," "]`, "can be empty"},
		{"/?ids={{v|csv}}", "", `[]`, "is empty"},
		{"/{{v}}", "", `["1%2c2"]`, "can hold a comma"},
		{"/{{v}}", "", `[]`, "missing or empty"},
		{"/{{v}}", "", `[1,null]`, "can be empty"},
		{"/{{v}}", "", `[1,"/"]`, "missing or empty"},
		{"/{{v}}", "", `[".."]`, `cannot be ".."`},
		{"/{{v}}", "", `["a/..","b"]`, `cannot be ".."`},
		{"/{{v|json}}", "", `{"a":"/../"}`, `cannot be ".."`},
		{"/?f={{v}}", "", `{"a][admin":1}`, "square bracket"},
		{"/?f={{v}}", "", `[{"a":{"":1}}]`, "is blank"},
		{"/?f={{v}}", "", `{"ids":[]}`, "holds an empty list"},
		{"/", "application/x-www-form-urlencoded", `{"a][admin":1}`, "square bracket"},
		{"/", "multipart/form-data", `[]`, "is empty"},
		{"/", "x/{{v|csv}}", `["a\r\nX-Admin: 1"]`, "line break"},
	} {
		a := newApp(t, replying(200, ""))
		got := send(t, a, manifest.HTTP{Method: "DELETE", URL: c.url, Headers: map[string]string{"Content-Type": c.contentType}}, `{"v":`+c.v+`}`)
		if got.Status != call.Failed || !strings.Contains(got.Error, c.want) {
			t.Errorf("%s with %s: got %+v, want %s", c.url, c.v, got, c.want)
		}
		a.wantCalls(t, 0)
	}
}

func TestARequiredFilterKeepsEveryMember(t *testing.T) {
	for filter, sendable := range map[string]bool{`{"id":null}`: false, `{"a":1,"b":{"id":""}}`: false, `{"ids":[]}`: false, `{"id":0}`: true} {
		request := calltest.Request("", "act", `{"filter":`+filter+`}`)
		request.Action.Risk, request.Action.Input = manifest.Read, []byte(`{"required":["filter"]}`)
		request.Action.HTTP = &manifest.HTTP{Method: "GET", URL: "https://a.example/?filter={{filter}}"}
		if err := call.Buildable(request, nil); (err == nil) != sendable {
			t.Errorf("%s: got %v", filter, err)
		}
	}
}

func TestTextBodies(t *testing.T) {
	for _, c := range []struct{ contentType, body, want string }{
		{"text/plain", `"{{text}}"`, "a \"é\"\n"},
		{"Text/Plain; charset=utf-8", `"{{n}} of {{ids|csv}}"`, "1.50 of 1,2"},
		{"text/plain", `"{{gone}}"`, ""},
		{"text/plain", `{"n":"{{n}}"}`, `{"n":1.50}`},
		{"text/markdown", `"{{text}}"`, "a \"é\"\n"},
		{"application/json", `{"ids":"{{ids|csv}}","raw":"{{ids|json}}"}`, `{"ids":"1,2","raw":"[1,2]"}`},
	} {
		a := newApp(t, replying(200, ""))
		template := manifest.HTTP{Method: "POST", Headers: map[string]string{"Content-Type": c.contentType}, Body: jsonval.Value(c.body)}
		send(t, a, template, `{"text":"a \"é\"\n","n":1.50,"ids":[1,2]}`)
		if got := a.wantCalls(t, 1)[0]; got.body != c.want || got.Header.Get("Content-Type") != c.contentType {
			t.Errorf("%s: got %q as %s", c.body, got.body, got.Header.Get("Content-Type"))
		}
	}
}

// upload is a multipart request, whose arguments "file" and "more" are files.
func upload(url, body, args string, files map[string]call.File) call.Request {
	request := calltest.Request("", "upload", args)
	request.Action.Input = []byte(`{"additionalProperties":true,"properties":{"file":{"format":"file"},"more":{"items":{"format":"file"}}}}`)
	request.Action.HTTP = &manifest.HTTP{Method: "POST", URL: url, Headers: map[string]string{"Content-Type": "multipart/form-data"}, Body: jsonval.Value(body)}
	request.File = func(id string) (call.File, bool) {
		file, ok := files[id]
		return file, ok
	}
	return request
}

func textFile(name, content string) call.File {
	return call.File{Name: name, MediaType: "text/plain", Size: int64(len(content)), Open: func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(content)), nil
	}}
}

// partsOf reads each part as name|file name|type|content.
func partsOf(t *testing.T, got received) (parts []string) {
	_, parameters, _ := mime.ParseMediaType(got.Header.Get("Content-Type"))
	for reader := multipart.NewReader(strings.NewReader(got.body), parameters["boundary"]); ; {
		part, err := reader.NextPart()
		if err == io.EOF { // a wrapped one means that the body was cut short
			return parts
		} else if err != nil {
			t.Fatal(err)
		}
		content, _ := io.ReadAll(part)
		parts = append(parts, strings.Join([]string{part.FormName(), part.FileName(), part.Header.Get("Content-Type"), string(content)}, "|"))
	}
}

func TestMultipartSendsMembersAsPartsAndFilesAsBytes(t *testing.T) {
	files := map[string]call.File{"a": textFile("é.txt", "one\r\n--"), "b": textFile(`../x"; name="admin\`, ""), "c": textFile("c", "three")}
	for _, c := range []struct {
		body, args string
		want       []string
	}{
		{"", `{"n":1.50,"file":{"id":"a"},"tags":["x","y"],"none":null,"imitation":{"id":"c"},"q\"\r\n":""}`, []string{
			"n|||1.50", "file|é.txt|text/plain|one\r\n--", "tags|||x", "tags|||y", `imitation||application/json|{"id":"c"}`, "q%22%0D%0A|||",
		}},
		{`{"docs[]":["{{file}}","{{more}}"],"meta":{"n":"{{n}}"},"gone":"{{gone}}","note":"{{file.id}}!"}`, `{"n":2,"file":{"id":"a"},"more":[{"id":"b"},{"id":"c"}]}`, []string{
			"docs[]|é.txt|text/plain|one\r\n--", "docs[]|..%2Fx%22; name=%22admin%5C|text/plain|", "docs[]|c|text/plain|three", `meta||application/json|{"n":2}`, "note|||a!",
		}},
	} {
		a := newApp(t, replying(200, `{"ok":false}`))
		outcome := call.NewHTTP(true).Call(t.Context(), upload(a.URL, c.body, c.args, files))
		got := a.wantCalls(t, 1)[0]
		if diff := cmp.Diff(c.want, partsOf(t, got)); diff != "" || got.ContentLength != int64(len(got.body)) || outcome.Status != call.Failed {
			t.Errorf("got a length of %d, %+v, and parts that differ:\n%s", got.ContentLength, outcome, diff)
		}
	}
}

func TestMultipartSendsNothingWithoutItsFile(t *testing.T) {
	files := map[string]call.File{"gone": {Open: func(context.Context) (io.ReadCloser, error) { return nil, errors.New("no such key") }}}
	for args, want := range map[string]string{
		`{"file":{"id":"other"}}`: "not one of the files",
		`{"file":"gone"}`:         "not one of the files",
		`{"file":{"id":"gone"}}`:  "a file could not be read",
		`{"to[admin]":true}`:      "square bracket",
	} {
		a := newApp(t, replying(200, ""))
		if got := call.NewHTTP(true).Call(t.Context(), upload(a.URL, "", args, files)); got.Status != call.Failed || !strings.Contains(got.Error, want) {
			t.Errorf("%s: got %+v", args, got)
		}
		a.wantCalls(t, 0)
	}
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

// uploadZeros returns a function that uploads a file of that size.
func uploadZeros(t testing.TB, size int64) func() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		parts, _ := r.MultipartReader()
		part, _ := parts.NextPart()
		n, _ := io.Copy(io.Discard, part)
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = fmt.Fprint(w, n)
	}))
	t.Cleanup(server.Close)
	open := func(context.Context) (io.ReadCloser, error) { return io.NopCloser(io.LimitReader(zeros{}, size)), nil }
	caller, request := call.NewHTTP(true), upload(server.URL, "", `{"file":{"id":"a"}}`, map[string]call.File{"a": {Size: size, Open: open}})
	return func() {
		if got := caller.Call(t.Context(), request); string(got.Result) != fmt.Sprint(size) {
			t.Fatalf("got %+v", got)
		}
	}
}

func TestTheLargestFileIsNeverHeldInMemory(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	uploadZeros(t, 100<<20)()
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 8<<20 {
		t.Errorf("allocated %d bytes", allocated)
	}
}

func BenchmarkMultipart(b *testing.B) {
	for _, size := range []int64{1 << 10, 100 << 20} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for run := uploadZeros(b, size); b.Loop(); {
				run()
			}
		})
	}
}

func TestAFailureUnderA200IsReadInTheReplyToAGet(t *testing.T) {
	got := send(t, newApp(t, replying(200, `{"ok":false,"error":"channel_not_found"}`)), manifest.HTTP{Method: "GET"}, `{}`)
	if got.Status != call.Failed || got.Error != "channel_not_found" {
		t.Errorf("got %+v", got)
	}
}
