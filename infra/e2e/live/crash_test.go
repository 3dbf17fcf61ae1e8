package live_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/must"
	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/infra/internal/local"
)

const configVariable = "TAPGATE_TEST_SERVE"

// TestMain is also the server that a test kills.
func TestMain(m *testing.M) {
	text := os.Getenv(configVariable)
	if text == "" {
		m.Run()
		return
	}
	var config local.Config
	if err := json.Unmarshal([]byte(text), &config); err != nil {
		log.Fatal(err)
	}
	config.Log = io.Discard
	if _, err := local.Start(context.Background(), config); err != nil {
		log.Fatal(err)
	}
	fmt.Println("serving")
	_, _ = io.Copy(io.Discard, os.Stdin) // so that it ends with the test
}

// untilKilled serves the shop from another process while the function runs, kills
// that, and starts afresh on what it left.
func (s shop) untilKilled(t *testing.T, during func()) {
	t.Helper()
	config := s.Config
	config.Listen, config.Log = strings.TrimPrefix(s.URL, "http://"), nil
	text := must.Get(json.Marshal(config)) // with none, the child would run the tests, and start another
	server := exec.CommandContext(t.Context(), os.Args[0])
	server.Env, server.Stderr = append(os.Environ(), configVariable+"="+string(text)), os.Stderr
	_, _ = server.StdinPipe()
	out, _ := server.StdoutPipe()
	if err := errors.Join(s.Close(), server.Start()); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	during()
	if err := server.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = server.Wait()
	s.Restart()
}

func TestNothingIsLostToAKill(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		host := newHost(s.World, "host")
		host.answers(http.StatusServiceUnavailable)
		var running, waiting string
		var undone []world.Reply
		s.untilKilled(t, func() {
			arrived, _ := s.app.Stalls("build")
			running, waiting = s.propose("build").Text("id"), s.propose("pay").Text("id")
			<-arrived
			undone = world.AtOnce(20, func(int) world.Reply {
				added := s.Agent.Invoke(proposal("add"))
				s.ada.Undo(added.Text("id"))
				return added
			})
		})
		host.mend()
		s.Advance(time.Hour)

		for _, added := range undone {
			host.want("invocation.finished", added.Text("id"), "state", "done")
			host.want("invocation.undone", added.Text("id"))
		}
		host.want("invocation.finished", running, "state", "unknown")
		host.want("card.opened", waiting)
		host.want("invocation.finished", waiting, "state", "expired")
		s.app.WantCalls("build", 1)
	})
}

// mend forgets the deliveries that were refused, and accepts the next.
func (h *host) mend() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.got, h.answer = nil, func(http.ResponseWriter, *http.Request) {}
}
