package env_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tapgate-dev/tapgate/shared/function/env"
)

func read(variables map[string]string) (env.Settings, error) {
	return env.Read(func(name string) string { return variables[name] })
}

func TestVariablesReadBackAsTheSameSettings(t *testing.T) {
	want := env.Settings{
		Stage: "a", Table: "b", Files: "c", RootSecret: "d", UserTokenSecret: "e", AdminKey: "f", Issuer: "g", Audience: "h", UserClaim: "i",
		Origins: []string{"j", "k"}, Retention: 48 * time.Hour, APIURL: "l", SocketURL: "m", WorkQueue: "n", WebhookQueue: "o", Local: true,
	}
	got, err := read(want.Variables())
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestDefaultsAndLooseLists(t *testing.T) {
	got, err := read(map[string]string{env.Table: "t", env.Origins: " https://a.example, https://b.example,"})
	want := env.Settings{
		Table: "t", Audience: "tapgate", UserClaim: "sub", Retention: 30 * 24 * time.Hour,
		Origins: []string{"https://a.example", "https://b.example"},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestABadVariableIsNamed(t *testing.T) {
	for _, bad := range [][2]string{
		{env.Table, ""}, {env.RetentionDays, "0"}, {env.RetentionDays, "30d"}, {env.RetentionDays, "999999"}, {env.Local, "yes"},
	} {
		variables := map[string]string{env.Table: "t"}
		variables[bad[0]] = bad[1]
		if _, err := read(variables); err == nil || !strings.Contains(err.Error(), bad[0]) {
			t.Errorf("%s=%s: got %v", bad[0], bad[1], err)
		}
	}
}
