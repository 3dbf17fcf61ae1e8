package manifest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

func TestAnActionWithNoSchemaTakesAnyObject(t *testing.T) {
	for args, ok := range map[string]bool{`{}`: true, `{"a":[1e40]}`: true, `[]`: false, `null`: false, ``: false, `{} {}`: false, `{"a":1,"a":2}`: false} {
		if fields := (&manifest.Action{}).CheckArgs([]byte(args)); (fields == nil) != ok {
			t.Errorf("%q: %v", args, fields)
		}
	}
}

func TestABrokenSchemaLetsNothingThrough(t *testing.T) {
	broken := &manifest.Action{Input: []byte(`{"type":5}`), ConfirmIf: []byte(`{"type":5}`)}
	if broken.CheckArgs([]byte(`{}`)) == nil || !broken.Asks([]byte(`{}`)) {
		t.Error("arguments passed, or ran with no card")
	}
}

func TestConfirmIfAsksForArgumentsThatMatchOrCannotBeJudged(t *testing.T) {
	action := &manifest.Action{Risk: manifest.Write, ConfirmIf: []byte(`{"properties":{"quantity":{"minimum":10}},"required":["quantity"]}`)}
	for args, want := range map[string]bool{
		`{"quantity":9.99,"other":1}`: false, `{}`: false,
		`{"quantity":10,"other":1}`: true, `{"quantity":1e1}`: true, `{"quantity":"50"}`: true,
		`{"quantity":1e999999999}`: true, `{"quantity":50,"quantity":1}`: true,
	} {
		if got := action.Asks([]byte(args)); got != want {
			t.Errorf("%s: got %v", args, got)
		}
	}
	for _, always := range []*manifest.Action{{Risk: manifest.Destructive, ConfirmIf: action.ConfirmIf}, {Risk: manifest.Read, Confirm: &manifest.Confirm{}}} {
		if !always.Asks([]byte(`{}`)) {
			t.Errorf("%+v does not ask", always)
		}
	}
}

func TestModelsAreToldThatUnlistedArgumentsAreRefused(t *testing.T) {
	for input, want := range map[string]string{
		``: `{"type":"object"}`,
		`{"properties":{"z":{"maximum":1.50},"a":{}}}`:                  `{"type":"object","properties":{"z":{"maximum":1.50},"a":{}},"additionalProperties":false}`,
		`{"type":"object","properties":{},"additionalProperties":true}`: `{"type":"object","properties":{},"additionalProperties":true}`,
		`{"properties":{},"allOf":[{"properties":{"a":{}}}]}`:           `{"type":"object","properties":{},"allOf":[{"properties":{"a":{}}}]}`,
	} {
		if got := string((&manifest.Action{Input: []byte(input)}).InputSchema()); got != want {
			t.Errorf("%s: got %s", input, got)
		}
	}
}

func TestLabelsFollowTheSchemasOrder(t *testing.T) {
	action := &manifest.Action{Input: []byte(`{"properties":{"z":{"title":"Zone"},"a":true},"allOf":[{"properties":{"m":{},"a":{"title":"Area"}}}]}`)}
	if got, want := action.Labels(), []manifest.Label{{Name: "z", Title: "Zone"}, {Name: "a", Title: "Area"}, {Name: "m"}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestOnlyEditableArgumentsChangeAndTheyAreCheckedAgain(t *testing.T) {
	action := &manifest.Action{Editable: []string{"title", "tag"}, Input: []byte(`{"properties":{"title":{"maxLength":3},"tag":{},"price":{}}}`)}
	const args = `{"title": "a", "price": 1.50}`
	for content, want := range map[string]string{
		``:                          args,
		`{"title":"\u0061"}`:        args,
		`{"tag":[ 1 ],"title":"b"}`: `{"title":"b","price":1.50,"tag":[1]}`,
		`{"title":"long"}`:          `[{/title must have at most 3 characters}]`,
		`{"title":"b","price":0}`:   `[{/price "price" cannot be edited}]`,
		`{"action":"delete"}`:       `[{/action "action" cannot be edited}]`,
		`{"title":"b","title":"c"}`: `[{ the key at /title is repeated}]`,
		`["title"]`:                 `[{ must be an object of the arguments to change}]`,
	} {
		edited, fields := action.Edit([]byte(args), []byte(content))
		got := string(edited)
		if fields != nil {
			got += fmt.Sprint(fields)
		}
		if got != want {
			t.Errorf("%s: got %s", content, got)
		}
	}
}

func TestOnlyFileArgumentsAreReplaced(t *testing.T) {
	action := &manifest.Action{Input: []byte(`{"properties":{"cover":{"format":"file"},"pages":{"items":{"format":"file"}},"none":{"items":{"format":"file"}},"note":{},"n":{}}}`)}
	args := []byte(`{"pages":["b","a"],"note":"c","cover":"a","none":[],"n":1.50}`)
	if got := action.FileIDs(args); !slices.Equal(got, []string{"b", "a"}) {
		t.Errorf("ids %v", got)
	}
	got := action.ReplaceFiles(args, func(id string) jsonval.Value { return jsonval.Of(map[string]string{"id": id}) })
	if want := `{"pages":[{"id":"b"},{"id":"a"}],"note":"c","cover":{"id":"a"},"none":[],"n":1.50}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestAnInverseTakesItsArgumentsByPointer(t *testing.T) {
	undo := &manifest.Undo{Args: map[string]string{"id": "/result/lines/1/a~1b", "price": "/args/price", "all": "/args"}}
	args := []byte(`{"price":1.50}`)
	got, err := undo.Fill(args, []byte(`{"lines":[0,{"a/b":9007199254740993}]}`))
	if want := `{"all":{"price":1.50},"id":9007199254740993,"price":1.50}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
	for _, result := range []string{``, `null`, `"text"`, `{"lines":[0]}`} {
		if _, err := undo.Fill(args, []byte(result)); err == nil || !strings.Contains(err.Error(), "/result/lines/1/a~1b") {
			t.Errorf("%s: got %v", result, err)
		}
	}
}

func TestAnInverseThatCannotWorkIsForeseen(t *testing.T) {
	inverse := &manifest.Action{Input: []byte(`{"properties":{"id":{"type":"string"},"n":{"maximum":5}},"required":["id"]}`)}
	for _, c := range []struct {
		pointers map[string]string
		args     string
		works    bool
	}{
		{map[string]string{"id": "/result/id"}, `{}`, true},
		{map[string]string{"id": "/result/id", "n": "/args/n"}, `{"n":5}`, true},
		{map[string]string{"id": "/result/id", "n": "/args/n"}, `{"n":6}`, false},
		{map[string]string{"id": "/result/id", "n": "/args/n"}, `{}`, false},
		{map[string]string{"id": "/args/id"}, `{"id":7}`, false},
		{map[string]string{"n": "/result/n"}, `{}`, false},
		{map[string]string{"id": "/result/id", "other": "/result/x"}, `{}`, false},
	} {
		if _, works := (&manifest.Undo{Args: c.pointers}).Foresee(inverse, []byte(c.args)); works != c.works {
			t.Errorf("%+v: got %t", c, works)
		}
	}
}

func TestAKeyThatADecoderMayTakeForAnotherIsRefused(t *testing.T) {
	action := &manifest.Action{
		Input: []byte(`{"$defs":{"money":{"properties":{"amount":{"maximum":100},"task":{}}}},"additionalProperties":true,"properties":{
			"payment":{"$ref":"#/$defs/money"},"lines":{"items":{"anyOf":[{"$ref":"#/$defs/money"}]}},"tags":{},"both":{"properties":{"a":{},"A":{}}}}}`),
		ConfirmIf:       []byte(`{"properties":{"tip":{"minimum":10}},"required":["tip"]}`),
		ConfirmTemplate: "Pay {{to.name}}",
	}
	for args, want := range map[string]string{
		`{"payment":{"amount":5,"Amount":5000}}`:   "/payment/Amount",
		`{"payment":{"AMOUNT":5000}}`:              "/payment/AMOUNT",
		`{"Payment":{"amount":5000}}`:              "/Payment",
		`{"lines":[{"amount":1},{"amounT":5000}]}`: "/lines/1/amounT",
		`{"payment":{"ta\u017f\u212a":1}}`:         "/payment/ta\u017f\u212a",
		`{"tags":{"x":[{"id":1,"ID":2}]}}`:         "/tags/x/0/id",
		`{"Tip":5000}`:                             "/Tip",
		`{"to":{"Name":"Mallory"}}`:                "/to/Name",
		`{"tags":{"Amount":"free text","Name":1}}`: "",
		`{"both":{"a":1,"A":2},"camelCase":1}`:     "",
	} {
		got := ""
		if fields := action.CheckArgs([]byte(args)); fields != nil {
			got = fields[0].Pointer
		}
		if got != want {
			t.Errorf("%s: refused at %q, want %q", args, got, want)
		}
	}
}

func TestDefaultsAreFilledInWhereTheySurelyApply(t *testing.T) {
	for _, c := range [][3]string{
		{`{"properties":{"tip":{"default":1.50},"to":{}}}`, `{"to":"a"}`, `{"to":"a","tip":1.50}`},
		{`{"properties":{"tip":{"default":1.50}}}`, `{"tip":0}`, `{"tip":0}`},
		{`{"properties":{"tip":{"default":5}},"required":["tip"]}`, `{}`, `{"tip":5}`},
		{`{"$defs":{"n":{"default":2}},"properties":{"lines":{"items":{"properties":{"n":{"$ref":"#/$defs/n"}}}}}}`, `{"lines":[{},{"n":1}]}`, `{"lines":[{"n":2},{"n":1}]}`},
		{`{"properties":{"to":{"properties":{"city":{"default":"Rome"}}}}}`, `{}`, `{}`},
		{`{"properties":{"note":{"default":null},"bad":{"minLength":1,"default":""},"good":{"default":true}}}`, `{}`, `{"good":true}`},
		{`{"anyOf":[{"properties":{"a":{"default":1}}},{"properties":{"b":{}}}]}`, `{}`, `{}`},
		{`{"properties":{"a":{"default":1},"b":{}},"maxProperties":1}`, `{"b":2}`, `{"b":2}`},
	} {
		if got, fields := (&manifest.Action{Input: []byte(c[0])}).Prepare([]byte(c[1])); string(got) != c[2] || fields != nil {
			t.Errorf("%s with %s: got %s, %v", c[0], c[1], got, fields)
		}
	}

	padded := &manifest.Action{Input: []byte(`{"properties":{"tip":{"default":5000},"pad":{}}}`)}
	if got, fields := padded.Prepare([]byte(`{"pad":"` + strings.Repeat("x", 128<<10-12) + `"}`)); fields == nil {
		t.Errorf("padding kept a default out of %d bytes", len(got))
	}
}

func TestANumberTooLongToReadIsRefusedWhereSomeoneMayBeShownIt(t *testing.T) {
	for _, number := range []string{"1e100", "1e-100", strings.Repeat("1", 101)} {
		args := []byte(`{"a":[` + number + `]}`)
		if fields := (&manifest.Action{Risk: manifest.Write}).CheckArgs(args); len(fields) != 1 || fields[0].Pointer != "/a/0" {
			t.Errorf("%s: got %v", number, fields)
		}
		if fields := (&manifest.Action{Risk: manifest.Read}).CheckArgs(args); fields != nil {
			t.Errorf("%s in a read: got %v", number, fields)
		}
	}
}
