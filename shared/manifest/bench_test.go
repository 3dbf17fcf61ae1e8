package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
)

const benchAction = `{"id":"add_%d","name":"Add to cart","description":"Add a product to the user's cart, and say what the cart now holds.",
"input":{"$comment":"unique","type":"object","properties":{"product":{"type":"string","title":"Product"},"quantity":{"type":"integer","minimum":1},
"lines":{"type":"array","items":{"type":"object","properties":{"sku":{"type":"string"},"count":{"type":"integer"}}}}},"required":["product"]},
"confirmTemplate":"Add {{quantity}} × {{product}} to your cart","undo":{"action":"remove","args":{"line_id":"/result/line_id"}}}`

const smallArgs = `{"product":"Oat Milk 1L","quantity":1}`

func benchApp(actions int) string {
	each := make([]string, actions)
	for i := range each {
		each[i] = fmt.Sprintf(benchAction, i)
	}
	return `{"id":"grocer","url":"https://grocer.example/","actions":[` + strings.Join(each, ",") + "]}"
}

func request(b *testing.B, app *manifest.App, action *manifest.Action, args []byte) {
	if fields := arguments.Check(action, args); fields != nil {
		b.Fatal(fields)
	}
	arguments.Matches(action.ConfirmIf, args)
	arguments.FileIDs(action, args)
	arguments.Words(action, "en", args, nil)
	app.Target(action)
}

// BenchmarkFirstRequest decodes a stored manifest and compiles one schema.
func BenchmarkFirstRequest(b *testing.B) {
	compiles := 0
	for _, actions := range []int{1, 500} {
		b.Run(fmt.Sprintf("%d actions", actions), func(b *testing.B) {
			text, id := []byte(benchApp(actions)), fmt.Sprint("add_", actions-1)
			for b.Loop() {
				app, err := manifest.Decode(text)
				if err != nil {
					b.Fatal(err)
				}
				action := app.Action(id)
				compiles++ // a schema not seen before misses the cache
				action.Input = []byte(strings.Replace(string(action.Input), "unique", fmt.Sprint(compiles), 1))
				request(b, app, action, []byte(smallArgs))
			}
		})
	}
}

func BenchmarkLaterRequest(b *testing.B) {
	const line = `{"sku":"OAT-1L-0042","count":12}`
	for _, c := range [][2]string{
		{"small", smallArgs},
		{"128 KB of text", `{"product":"` + strings.Repeat("milk ", 26_000) + `","quantity":1}`},
		{"128 KB of objects", `{"lines":[` + strings.Repeat(line+",", 3950) + line + `],` + smallArgs[1:]},
	} {
		b.Run(c[0], func(b *testing.B) {
			app, args := decode(b, benchApp(500)), []byte(c[1])
			for b.Loop() {
				request(b, app, app.Action("add_499"), args)
			}
		})
	}
}
