package arguments_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
)

func TestAnActionWithNoSchemaTakesAnyObject(t *testing.T) {
	for args, ok := range map[string]bool{`{}`: true, `{"a":[1e40]}`: true, `[]`: false, `null`: false, ``: false, `{} {}`: false, `{"a":1,"a":2}`: false} {
		if fields := arguments.Check(&manifest.Action{}, []byte(args)); (fields == nil) != ok {
			t.Errorf("%q: %v", args, fields)
		}
	}
}

func TestABrokenSchemaLetsNothingThrough(t *testing.T) {
	broken := &manifest.Action{Input: []byte(`{"type":5}`), ConfirmIf: []byte(`{"type":5}`)}
	if _, decided := arguments.Matches(broken.ConfirmIf, []byte(`{}`)); decided || arguments.Check(broken, []byte(`{}`)) == nil {
		t.Error("arguments passed, or ran with no card")
	}
}

func TestLabelsAreTheTitlesOfEveryPartOfTheSchema(t *testing.T) {
	action := &manifest.Action{Input: []byte(`{"properties":{"z":{"title":"Zone"},"a":true},"allOf":[{"properties":{"m":{},"a":{"title":"Area"}}}]}`)}
	if got := arguments.Labels(action); got["z"] != "Zone" || got["a"] != "Area" || got["m"] != "" {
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
		edited, fields := arguments.Edit(action, []byte(args), []byte(content))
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
	if got := arguments.FileIDs(action, args); !slices.Equal(got, []string{"b", "a"}) {
		t.Errorf("ids %v", got)
	}
	got := arguments.ReplaceFiles(action, args, func(id string) jsonval.Value { return jsonval.Of(map[string]string{"id": id}) })
	if want := `{"pages":[{"id":"b"},{"id":"a"}],"note":"c","cover":{"id":"a"},"none":[],"n":1.50}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestAnInverseThatCannotWorkIsForeseen(t *testing.T) {
	inverse := &manifest.Action{Input: []byte(`{"properties":{"id":{"type":"string"},"n":{"maximum":5}},"required":["id"]}`)}
	for _, c := range []struct {
		pointers map[string]jsonval.Value
		args     string
		works    bool
	}{
		{map[string]jsonval.Value{"id": []byte(`"/result/id"`)}, `{}`, true},
		{map[string]jsonval.Value{"id": []byte(`"/result/id"`), "n": []byte(`"/args/n"`)}, `{"n":5}`, true},
		{map[string]jsonval.Value{"id": []byte(`"/result/id"`), "n": []byte(`"/args/n"`)}, `{"n":6}`, false},
		{map[string]jsonval.Value{"id": []byte(`"/result/id"`), "n": []byte(`"/args/n"`)}, `{}`, false},
		{map[string]jsonval.Value{"id": []byte(`"/args/id"`)}, `{"id":7}`, false},
	} {
		if _, works := arguments.ForeseeInverse(&manifest.Undo{Args: c.pointers}, inverse, manifest.Sources{Args: []byte(c.args)}); works != c.works {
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
		`{"payment":{"amount":5,"Amount":5000}}`:    "/payment/Amount",
		`{"payment":{"AMOUNT":5000}}`:               "/payment/AMOUNT",
		`{"Payment":{"amount":5000}}`:               "/Payment",
		`{"lines":[{"amount":1},{"amounT":5000}]}`:  "/lines/1/amounT",
		`{"payment":{"ta\u017f\u212a":1}}`:          "/payment/ta\u017f\u212a",
		`{"tags":{"x":[{"id":1,"ID":2}]}}`:          "/tags/x/0/id",
		`{"Tip":5000}`:                              "/Tip",
		`{"to":{"Name":"Mallory"}}`:                 "/to/Name",
		`{"to.name":"Ann","to":{"name":"Mallory"}}`: "/to.name",
		`{"to.name":"Ann"}`:                         "",
		`{"tags":{"Amount":"free text","Name":1}}`:  "",
		`{"both":{"a":1,"A":2},"camelCase":1}`:      "",
	} {
		got := ""
		if fields := arguments.Check(action, []byte(args)); fields != nil {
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
		{`{"properties":{"amount":{"default":500},"by":{"default":"card"},"iban":{}},"not":{"required":["by","iban"]}}`, `{"iban":"X"}`, `{"iban":"X","amount":500}`},
		{`{"properties":{"tags":{"default":[]}}}`, `{}`, `{}`},
	} {
		if got, fields := arguments.Prepare(&manifest.Action{Input: []byte(c[0])}, []byte(c[1])); string(got) != c[2] || fields != nil {
			t.Errorf("%s with %s: got %s, %v", c[0], c[1], got, fields)
		}
	}

	padded := &manifest.Action{Input: []byte(`{"properties":{"tip":{"default":5000},"pad":{}}}`)}
	if got, fields := arguments.Prepare(padded, []byte(`{"pad":"`+strings.Repeat("x", 128<<10-12)+`"}`)); fields == nil {
		t.Errorf("padding kept a default out of %d bytes", len(got))
	}
}

func TestANumberTooLongToReadIsRefusedWhereSomeoneMayBeShownIt(t *testing.T) {
	for _, number := range []string{"1e100", "1e-100", strings.Repeat("1", 101)} {
		args := []byte(`{"a":[` + number + `]}`)
		if fields := arguments.Check(&manifest.Action{Risk: manifest.Write}, args); len(fields) != 1 || fields[0].Pointer != "/a/0" {
			t.Errorf("%s: got %v", number, fields)
		}
		if fields := arguments.Check(&manifest.Action{Risk: manifest.Read}, args); fields != nil {
			t.Errorf("%s in a read: got %v", number, fields)
		}
	}
}

func TestCountIsTheFilesUnlessAnArgumentHasThatName(t *testing.T) {
	const files = `"f":{"items":{"format":"file"}}`
	for _, c := range [][3]string{
		{`{"properties":{` + files + `}}`, `{"f":["a","b","c"]}`, "3"},
		{`{"properties":{"count":{},` + files + `}}`, `{"count":7,"f":["a"]}`, "7"},
		{`{}`, `{"count":7}`, "7"},
		{`{"properties":{` + files + `},"additionalProperties":true}`, `{"count":1,"f":["a","b","c"]}`, "3"},
	} {
		action := &manifest.Action{ConfirmTemplate: "{{count}}", Input: []byte(c[0])}
		if got := arguments.Words(action, "", []byte(c[1]), nil).Title; got != c[2] {
			t.Errorf("%v: got %q", c, got)
		}
	}
}
