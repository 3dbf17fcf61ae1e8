package main

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func ignoring(rules ...string) ignoreFlag { return ignoreFlag{rules} }

func TestCheckReportsByLineAndFailsTheBuild(t *testing.T) {
	t.Chdir(t.TempDir())
	manifest := "id: shop\nurl: https://shop.example/\nactions:\n  - id: pay\n    risk: read\n"
	if err := os.WriteFile("shop.yaml", []byte(manifest), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		command checkCmd
		want    string
		status  int
	}{
		{checkCmd{}, "shop.yaml:5: error: /actions/0/risk: pay is a read", 1},
		{checkCmd{JSON: true}, `{"file":"shop.yaml","line":5,"pointer":"/actions/0/risk","action":"pay","severity":"error","rule":"unguarded",`, 1},
		{checkCmd{ignoreFlag: ignoring("unguarded:other")}, "[unguarded]", 1},
		{checkCmd{ignoreFlag: ignoring("unguarded:pay")}, "shop.yaml:4: warning: ", 0},
		{checkCmd{ignoreFlag: ignoring("unguarded"), Strict: true}, "[description]", 1},
		{checkCmd{ignoreFlag: ignoring("unguarded", "description"), JSON: true}, `{"findings":[],"errors":0,"warnings":0}`, 0},
		{checkCmd{ignoreFlag: ignoring("invalid")}, "", 2},
		{checkCmd{Files: []string{"missing.yaml"}}, "", 2},
	} {
		c.command.Files = append(c.command.Files, "shop.yaml")
		var out strings.Builder
		status := 0
		if err := c.command.Run(&out); err != nil {
			status = 1
			if cannot, ok := errors.AsType[cannotCheck](err); ok {
				status = cannot.ExitCode()
			}
		}
		if !strings.Contains(out.String(), c.want) || status != c.status {
			t.Errorf("%+v: status %d\n%s", c.command, status, &out)
		}
	}
}
