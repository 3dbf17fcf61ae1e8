//go:build gitea && unix

package gitea

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/must"
	"github.com/tapgate-dev/tapgate/infra/e2e/poll"
)

const settings = `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %d
ROOT_URL = http://127.0.0.1:%[1]d/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[webhook]
ALLOWED_HOST_LIST = loopback
[actions]
ENABLED = false
[log]
LEVEL = Warn
`

// A gitea is a running one, with the user ada.
type gitea struct{ url, token string }

func startGitea(t *testing.T) *gitea {
	if os.Getenv("GITEA") == "" {
		t.Fatal("GITEA must be the path of Gitea's program: run make test-gitea")
	}
	dir := must.Get(os.MkdirTemp("", "gitea-")) // t.TempDir's parent is closed to another user
	t.Cleanup(func() { must.Do(os.RemoveAll(dir)) })
	listener := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	port := listener.Addr().(*net.TCPAddr).Port
	must.Do(listener.Close())
	program, config := filepath.Join(dir, "gitea"), filepath.Join(dir, "app.ini")
	must.Do(os.WriteFile(program, must.Get(os.ReadFile(os.Getenv("GITEA"))), 0o755))
	must.Do(os.WriteFile(config, fmt.Appendf(nil, settings, port), 0o600))

	// Gitea does not run as root, which a CI container often is.
	account, attributes := must.Get(user.Current()), &syscall.SysProcAttr{}
	if account.Uid == "0" {
		account = must.Get(user.Lookup("nobody"))
		uid, gid := must.Get(strconv.Atoi(account.Uid)), must.Get(strconv.Atoi(account.Gid))
		attributes.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		must.Do(os.Chown(dir, uid, gid))
		must.Do(os.Chown(config, uid, gid))
	}
	command := func(args string) *exec.Cmd {
		c := exec.Command(program, append([]string{"--work-path", dir, "--config", config}, strings.Fields(args)...)...)
		c.Dir, c.SysProcAttr, c.Env = dir, attributes, []string{"HOME=" + dir, "USER=" + account.Username, "PATH=/usr/local/bin:/usr/bin:/bin"}
		return c
	}
	run := func(args string) []string {
		out, err := command(args).CombinedOutput()
		if err != nil {
			t.Fatalf("gitea %s: %v\n%s", args, err, out)
		}
		return strings.Fields(string(out))
	}
	run("migrate")
	run("admin user create --username ada --password not-a-real-password --email ada@example.com --must-change-password=false")
	printed := run("admin user generate-access-token --username ada --scopes all --raw")
	g := &gitea{url: fmt.Sprintf("http://127.0.0.1:%d", port), token: printed[len(printed)-1]}

	server := command("web")
	server.Stdout, server.Stderr = t.Output(), t.Output()
	server.WaitDelay = time.Second
	must.Do(server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	poll.Until(t, "Gitea serves", 100*time.Millisecond, 2*time.Minute, func() bool {
		reply, err := http.Get(g.url + "/api/healthz")
		return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	})
	return g
}

// call goes to Gitea directly, not through Tapgate.
func (g *gitea) call(t *testing.T, method, path, body string) (reply any) {
	t.Helper()
	request := must.Get(http.NewRequestWithContext(t.Context(), method, g.url+"/api/v1"+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "token "+g.token)
	request.Header.Set("Content-Type", "application/json")
	response := must.Get(http.DefaultClient.Do(request))
	defer response.Body.Close()
	text := must.Get(io.ReadAll(response.Body))
	if response.StatusCode/100 != 2 {
		t.Fatalf("%s %s: %s: %s", method, path, response.Status, text)
	}
	if len(text) > 0 {
		must.Do(json.Unmarshal(text, &reply))
	}
	return reply
}

// state is all that Gitea says at the path, but for the time of the last change.
func (g *gitea) state(t *testing.T, path string) any {
	t.Helper()
	return steady(g.call(t, http.MethodGet, path, ""))
}

func steady(value any) any {
	switch value := value.(type) {
	case map[string]any:
		delete(value, "updated_at")
		if units, ok := value["units"].([]any); ok { // a team's come in a new order at each read
			slices.SortFunc(units, func(a, b any) int { return strings.Compare(a.(string), b.(string)) })
		}
		for _, member := range value {
			steady(member)
		}
	case []any:
		for _, element := range value {
			steady(element)
		}
	}
	return value
}
