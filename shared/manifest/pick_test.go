package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

func TestPickKeepsEachPartWhereItStood(t *testing.T) {
	const page = `{"items":[{"id":1.50,"user":{"name":"a","bio":"x"}},{"user":null},{"body":"y"}],"a/b":2,"next":"c"}`
	for _, c := range []struct{ result, pointers, want string }{
		{page, "/next /items/*/id /items/*/user/name", `{"items":[{"id":1.50,"user":{"name":"a"}},{"user":null},{}],"next":"c"}`},
		{page, "/items/0/user /items/0/user/name /a~1b", `{"items":[{"user":{"name":"a","bio":"x"}}],"a/b":2}`},
		{page, "/missing /next/deeper", `{}`},
		{`[{"id":1,"x":2}]`, "/*/id", `[{"id":1}]`},
		{`{"u1":{"id":1,"x":2}}`, "/*/id", `{"u1":{"id":1}}`},
		{`"a text"`, "/id", `"a text"`},
		{result: `{"items":[1,2]}`, pointers: "/items/*/id", want: `{"items":[1,2]}`},
	} {
		if got := manifest.Pick(jsonval.Value(c.result), strings.Fields(c.pointers)); string(got) != c.want {
			t.Errorf("%s: got %s, want %s", c.pointers, got, c.want)
		}
	}
}

func BenchmarkPick(b *testing.B) {
	item := `{"id":1,"title":"A title","user":{"name":"a"},"body":"` + strings.Repeat("x", 140) + `"}`
	for _, items := range []int{5, 10_000} {
		page := jsonval.Value(`{"items":[` + strings.Repeat(item+",", items-1) + item + `]}`)
		b.Run(fmt.Sprint(len(page)), func(b *testing.B) {
			for b.Loop() {
				manifest.Pick(page, []string{"/items/*/id", "/items/*/user/name"})
			}
		})
	}
}
