package crash

import (
	"bufio"
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tapgate-dev/tapgate/infra/e2e/deployed"
	"github.com/tapgate-dev/tapgate/infra/e2e/must"
	"github.com/tapgate-dev/tapgate/infra/internal/local"
)

// dev is `tapgate dev` under load.
type dev struct {
	*load
	binary, data, manifest string

	mu      sync.Mutex
	process *exec.Cmd
	log     bytes.Buffer // to be read only once the process has ended
	serving *url.URL
}

func newDev(t *testing.T, data string) *dev {
	t.Helper()
	dir, h := t.TempDir(), newHistory()
	d := &dev{binary: deployed.BuildCommand(t, dir), data: data, manifest: filepath.Join(dir, "shop.yaml")}
	d.load = &load{history: h, t: t, serve: d.serve}
	app := httptest.NewServer(h)
	t.Cleanup(app.Close)
	must.Do(os.WriteFile(d.manifest, fmt.Appendf(nil, shopManifest, app.URL), 0o600))
	t.Cleanup(d.kill)

	if !d.restart("unlimited") {
		t.FailNow()
	}
	access := must.Get(local.ReadAccess(data))
	d.agentKey, d.userToken = access.AgentKey, userToken(access.UserTokenSecret)
	return d
}

// restart kills the server, and starts another whose files may grow to the given blocks of 512 bytes.
func (d *dev) restart(blocks string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.kill()
	d.process = exec.Command("sh", "-c", `ulimit -f "$0" && exec "$@"`, blocks,
		d.binary, "dev", "--listen", "127.0.0.1:0", "--data", d.data, "--app", d.manifest)
	d.log.Reset()
	d.process.Stderr = &d.log
	output := must.Get(d.process.StdoutPipe())
	must.Do(d.process.Start())
	if line, _ := bufio.NewReader(output).ReadString('\n'); !strings.Contains(line, "is serving") {
		d.kill()
		d.t.Errorf("tapgate dev did not start:\n%s", &d.log)
		return false
	}
	d.serving = must.Get(url.Parse(must.Get(local.ReadAccess(d.data)).URL))
	return true
}

func (d *dev) kill() {
	if d.process != nil {
		d.serving = nil
		_ = d.process.Process.Kill() // it may have ended by itself
		_ = d.process.Wait()
		d.process = nil
	}
}

func (d *dev) serve(_ string, request *http.Request) (*http.Response, error) {
	d.mu.Lock() // which waits out a restart
	server := d.serving
	d.mu.Unlock()
	if server == nil {
		return nil, os.ErrProcessDone
	}
	request.URL = server.ResolveReference(request.URL)
	return http.DefaultClient.Do(request)
}

func TestADevServerThatIsKilledStaysLinearizable(t *testing.T) {
	d := newDev(t, t.TempDir())
	// Each kill cuts off every request in flight, so it takes fewer.
	d.send(*operations, *kills/4, func() {
		d.restart("unlimited")
		d.count("kills", 1)
	})
	d.settle()
}
