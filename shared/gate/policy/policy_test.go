package policy_test

import (
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/gate/policy"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/registry"
)

func TestConfirmIfAsksForArgumentsThatMatchOrCannotBeJudged(t *testing.T) {
	action := &manifest.Action{Risk: manifest.Read, ConfirmIf: []byte(`{"properties":{"quantity":{"minimum":10}},"required":["quantity"]}`)}
	for args, want := range map[string]bool{
		`{"quantity":9.99,"other":1}`: false, `{}`: false,
		`{"quantity":10,"other":1}`: true, `{"quantity":1e1}`: true, `{"quantity":"50"}`: true,
		`{"quantity":1e999999999}`: true, `{"quantity":50,"quantity":1}`: true,
	} {
		if got := asks(t, action, args); got != want {
			t.Errorf("%s: got %v", args, got)
		}
	}
	for _, always := range []*manifest.Action{{Risk: manifest.Destructive, ConfirmIf: action.ConfirmIf}, {Risk: manifest.Read, Confirm: &manifest.Confirm{}}} {
		if !asks(t, always, `{}`) {
			t.Errorf("%+v does not ask", always)
		}
	}
}

func asks(t *testing.T, action *manifest.Action, args string) bool {
	t.Helper()
	app := &registry.App{App: &manifest.App{}}
	asks, err := policy.Asks(policy.Reasons(app, app.App, action), policy.Proposal{Args: []byte(args)})
	if err != nil {
		t.Fatal(err)
	}
	return asks
}

func TestAWriteAsksIfItsInverseCannotTakeWhatItIsGiven(t *testing.T) {
	inverse := &manifest.Action{ID: "remove", Input: []byte(`{"properties":{"id":{},"n":{}},"required":["id"]}`)}
	for want, pointers := range map[string]map[string]jsonval.Value{
		"":                                 {"id": []byte(`"/result/id"`)},
		"needs the argument id":            {"n": []byte(`"/result/n"`)},
		"does not take the argument other": {"id": []byte(`"/result/id"`), "other": []byte(`"/result/x"`)},
	} {
		action := &manifest.Action{ID: "add", Risk: manifest.Write, Undo: &manifest.Undo{Action: "remove", Args: pointers}}
		app := &registry.App{App: &manifest.App{Actions: []*manifest.Action{action, inverse}}}
		reasons := policy.UndoReasons(app, app.App, action)
		if found := len(reasons) == 1 && reasons[0].Always() && strings.Contains(reasons[0].Text, want); found != (want != "") {
			t.Errorf("%v: got %+v", pointers, reasons)
		}
	}
}
