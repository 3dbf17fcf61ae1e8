package demosite

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/sdk/agent"
)

func succeeded(made *agent.Invocation) bool { return made.State == agent.Done && made.Caveat == "" }

// replyTo words where an invocation stands. A scene has its own words only for a
// plain success and for an open card, and may leave either empty.
func replyTo(made *agent.Invocation, ifDone, ifWaiting string) string {
	switch {
	case succeeded(made):
		return cmp.Or(ifDone, "Done.")
	case made.State == agent.Waiting:
		return cmp.Or(ifWaiting, "That waits for your answer.")
	case made.Pending(), made.Caveat == agent.Accepted:
		return made.AppName + " is working on it."
	case made.State == agent.Unknown, made.State == agent.Done:
		return made.AppName + " didn’t confirm that, so I can’t tell whether it happened. Please check before you ask again."
	case made.ErrorCode == "refused":
		return "That didn’t work: " + made.Error
	case made.ErrorCode == "unreachable":
		return "I couldn’t reach " + made.AppName + ", so nothing was done."
	default:
		return "That didn’t work, and nothing was done."
	}
}

func replyToError(err error) string {
	failure, ok := errors.AsType[*agent.Error](err)
	switch {
	case !ok:
		return "I couldn’t do that: " + err.Error()
	case failure.InDoubt:
		return "Tapgate didn’t answer, so I can’t tell whether that happened."
	default:
		return "I couldn’t do that: " + failure.Detail
	}
}

// stoppedAt words a shopping list that was broken off.
func stoppedAt(product string, added []string, why string) string {
	if len(added) == 0 {
		return fmt.Sprintf("I stopped at the %s. %s", product, why)
	}
	return fmt.Sprintf("I added the %s, and stopped at the %s. %s", strings.Join(added, " and the "), product, why)
}
