package manifest_test

import (
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/manifest"
)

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

func TestAnInverseIsNotGivenOnlyNulls(t *testing.T) {
	result := []byte(`{"ids":null}`)
	if got, err := (&manifest.Undo{Args: map[string]string{"ids": "/result/ids"}}).Fill(nil, result); err == nil {
		t.Errorf("got %s", got)
	}
	restores := &manifest.Undo{Args: map[string]string{"task": "/args/task", "assignees": "/result/ids"}}
	if _, err := restores.Fill([]byte(`{"task":7}`), result); err != nil {
		t.Error(err)
	}
}
