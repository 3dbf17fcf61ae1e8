package logline_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/logline"
)

type written struct {
	Level, Error string
	Errors       int
}

func lineWith(t *testing.T, faults ...string) (line written, size int) {
	var out bytes.Buffer
	ctx, end := logline.New(&out, "test").Begin(t.Context(), "worker")
	for _, fault := range faults {
		logline.Fault(ctx, errors.New(fault))
	}
	end()
	if err := json.Unmarshal(out.Bytes(), &line); err != nil {
		t.Fatal(err)
	}
	return line, out.Len()
}

func TestALineKeepsEachFaultOnceAndCountsThemAll(t *testing.T) {
	if got, _ := lineWith(t); got != (written{Level: "INFO"}) {
		t.Errorf("with no fault: %+v", got)
	}
	got, _ := lineWith(t, "the table is throttled", "the outcome was not stored", "the table is throttled")
	if want := (written{"ERROR", "the table is throttled\nthe outcome was not stored", 3}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAFloodOfFaultsLeavesTheFirstAndABoundedLine(t *testing.T) {
	var faults []string
	for i := range 1000 {
		faults = append(faults, fmt.Sprint("fault ", i, strings.Repeat("é", 10_000)))
	}
	got, size := lineWith(t, faults...)
	if size > 100<<10 || got.Errors != 1000 || !strings.HasPrefix(got.Error, "fault 0é") || !strings.HasSuffix(got.Error, "é…\nand 990 more") {
		t.Errorf("got %d bytes and %d errors: %.40s … %s", size, got.Errors, got.Error, got.Error[len(got.Error)-40:])
	}
}
