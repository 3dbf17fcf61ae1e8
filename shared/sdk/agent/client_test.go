package agent_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/sdk/agent"
)

func TestNewRefusesWhatWouldLeakOrOverreach(t *testing.T) {
	for _, config := range []agent.Config{
		{URL: "http://tapgate.example", Key: "tg_agent_x"},
		{URL: "tapgate.example", Key: "tg_agent_x"},
		{URL: "https://tapgate.example", Key: "tg_admin_x"},
		{URL: "https://tapgate.example"},
	} {
		if _, err := agent.New(config); err == nil || strings.Contains(err.Error(), "_x") {
			t.Errorf("%+v: got %v", config, err)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func want[T comparable](t testing.TB, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Fatalf("got %v, want %v", got, wanted)
	}
}

func wantCode(t testing.TB, err error, code string) agent.Error {
	t.Helper()
	var failure *agent.Error
	if !errors.As(err, &failure) || failure.Code != code {
		t.Fatalf("got the error %v, want %s", err, code)
	}
	return *failure
}
