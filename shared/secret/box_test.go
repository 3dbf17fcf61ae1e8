package secret_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/secret"
)

type rotated []string

func (r rotated) Values(context.Context) ([]string, error) { return r, nil }

func TestATextOpensOnlyUnalteredForItsPurposeAndRoot(t *testing.T) {
	ctx, box := t.Context(), secret.NewBox(secret.Fixed("root"))
	sealed, err := box.Seal(ctx, "token", "hunter2")
	if err != nil || strings.Contains(sealed, "hunter2") {
		t.Fatalf("sealed as %q, %v", sealed, err)
	}
	if again, _ := box.Seal(ctx, "token", "hunter2"); again == sealed {
		t.Error("equal texts can be told to be equal")
	}
	if opened, err := secret.NewBox(rotated{"newer", "root"}).Open(ctx, "token", sealed); opened != "hunter2" {
		t.Errorf("after a rotation it opens as %q, %v", opened, err)
	}
	wantBroken := func(box *secret.Box, purpose, text string) {
		t.Helper()
		if _, err := box.Open(ctx, purpose, text); !errors.Is(err, secret.ErrBroken) {
			t.Errorf("Open(%q, %q) = %v", purpose, text, err)
		}
	}
	wantBroken(box, "other", sealed)
	wantBroken(secret.NewBox(secret.Fixed("other")), "token", sealed)
	for i := range sealed {
		other := "A"
		if sealed[i] == 'A' {
			other = "B"
		}
		wantBroken(box, "token", sealed[:i])
		wantBroken(box, "token", sealed[:i]+other+sealed[i+1:])
	}
}

func TestAMissingRootIsAnOutageNotABrokenText(t *testing.T) {
	sealed, _ := secret.NewBox(secret.Fixed("root")).Seal(t.Context(), "token", "x")
	if _, err := secret.NewBox(secret.Fixed("")).Open(t.Context(), "token", sealed); !errors.Is(err, secret.ErrUnset) {
		t.Errorf("got %v", err)
	}
}

func TestFormatOneStillOpens(t *testing.T) {
	const stored = "1BzZtbD7xf2IgEbswwpQgy6WMg87kYyf7HG2o9B1Fu4WRVzV97fBP1SaB6hYbqn8"
	if opened, err := secret.NewBox(secret.Fixed("root")).Open(t.Context(), "token", stored); opened != "hunter2" {
		t.Errorf("got %q, %v", opened, err)
	}
}
