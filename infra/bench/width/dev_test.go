package width

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/infra/internal/local"
)

// dev is the tapgate command, and a folder for its server.
type dev struct {
	local.Access
	b           *testing.B
	binary, dir string
	process     *exec.Cmd
}

func buildDev(b *testing.B) *dev {
	d := &dev{b: b, binary: filepath.Join(b.TempDir(), "tapgate"), dir: b.TempDir()}
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", d.binary, world.Root("infra", "tapgate")).CombinedOutput(); err != nil {
		b.Fatalf("building tapgate: %v\n%s", err, output)
	}
	b.Cleanup(d.stop)
	return d
}

// start returns once the server is serving, with how long that took.
func (d *dev) start() time.Duration {
	log, err := os.Create(d.logFile())
	must(d.b, err)
	defer log.Close()
	d.process = exec.Command(d.binary, "dev", "--listen", "127.0.0.1:0", "--data", d.dir)
	d.process.Stderr = log
	output, err := d.process.StdoutPipe()
	must(d.b, err)

	began := time.Now()
	must(d.b, d.process.Start())
	if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
		d.b.Fatalf("tapgate dev did not start: %v\n%s", err, d.log())
	}
	took := time.Since(began)
	d.Access, err = local.ReadAccess(d.dir)
	must(d.b, err)
	return took
}

func (d *dev) stop() {
	if process := d.process; process != nil {
		d.process = nil
		httpClient.CloseIdleConnections()
		must(d.b, errors.Join(process.Process.Signal(os.Interrupt), process.Wait()))
	}
}

// run runs a command against the server.
func (d *dev) run(line string) {
	command := exec.CommandContext(d.b.Context(), d.binary, strings.Fields(line)...)
	command.Env = []string{"TAPGATE_DATA=" + d.dir}
	if output, err := command.CombinedOutput(); err != nil {
		d.b.Fatalf("tapgate %s: %v\n%.1000s", line, err, output)
	}
}

func (d *dev) logFile() string { return d.binary + ".log" }

func (d *dev) log() string {
	text, err := os.ReadFile(d.logFile())
	must(d.b, err)
	return string(text)
}

// proc names one of the files in which Linux describes the server.
func (d *dev) proc(name string) string {
	return fmt.Sprintf("/proc/%d/%s", d.process.Process.Pid, name)
}
