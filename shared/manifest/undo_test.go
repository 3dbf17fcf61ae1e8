package manifest_test

import (
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

func TestAnInverseTakesItsArgumentsByPointer(t *testing.T) {
	undo := &manifest.Undo{Args: map[string]jsonval.Value{"id": []byte(`"/result/lines/1/a~1b"`), "price": []byte(`"/args/price"`), "all": []byte(`"/args"`)}}
	args := []byte(`{"price":1.50}`)
	got, err := undo.Fill(manifest.Sources{Args: args, Result: []byte(`{"lines":[0,{"a/b":9007199254740993}]}`)})
	if want := `{"all":{"price":1.50},"id":9007199254740993,"price":1.50}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
	for _, result := range []string{``, `null`, `"text"`, `{"lines":[0]}`} {
		if _, err := undo.Fill(manifest.Sources{Args: args, Result: []byte(result)}); err == nil || !strings.Contains(err.Error(), "/result/lines/1/a~1b") {
			t.Errorf("%s: got %v", result, err)
		}
	}
}

func TestAnInverseIsNotGivenOnlyNulls(t *testing.T) {
	result := []byte(`{"ids":null}`)
	if got, err := (&manifest.Undo{Args: map[string]jsonval.Value{"ids": []byte(`"/result/ids"`)}}).Fill(manifest.Sources{Args: nil, Result: result}); err == nil {
		t.Errorf("got %s", got)
	}
	restores := &manifest.Undo{Args: map[string]jsonval.Value{"task": []byte(`"/args/task"`), "assignees": []byte(`"/result/ids"`)}}
	if _, err := restores.Fill(manifest.Sources{Args: []byte(`{"task":7}`), Result: result}); err != nil {
		t.Error(err)
	}
}

func TestPointersReachListsConstantsAndJSONInText(t *testing.T) {
	const asText = `{"content":[{"type":"text","text":"Created:"},{"type":"text","text":" {\"id\": 9007199254740993}"}]}`
	for _, c := range []struct{ pointer, result, want string }{
		{`{"value":false}`, `{}`, `false`},
		{`{"value":"/args/x"}`, `{}`, `"/args/x"`},
		{`"/result/labels/*/id"`, `{"labels":[{"id":1},{"id":2}]}`, `[1,2]`},
		{`"/result/labels/*/id"`, `{"labels":null}`, `[]`},
		{`"/result/labels/*/id"`, `{"labels":[{"id":1},{}]}`, ``},
		{`"/result/labels/*/id"`, `{}`, ``},
		{`"/result/*"`, `{"*":1}`, `1`},
		{`"/result/structuredContent/id"`, asText, `9007199254740993`},
		{`"/result/structuredContent/id"`, `{"content":[{"text":"{\"id\":1}"}],"structuredContent":{"id":2}}`, `2`},
		{`"/result/structuredContent/id"`, `{"content":[{"text":"{\"id\":1}"},{"text":"{\"id\":2}"}]}`, ``},
		{`"/result/structuredContent/id"`, `{"content":[{"text":"{\"id\":1,\"id\":2}"}]}`, ``},
	} {
		undo := &manifest.Undo{Args: map[string]jsonval.Value{"v": []byte(c.pointer)}}
		if got, _ := undo.Fill(manifest.Sources{Result: []byte(c.result)}); string(jsonval.Get(got, "v")) != c.want {
			t.Errorf("%s in %s: got %s", c.pointer, c.result, got)
		}
	}
}
