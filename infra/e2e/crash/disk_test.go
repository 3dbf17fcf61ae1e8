package crash

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tapgate-dev/tapgate/infra/e2e/must"
)

// Only root can make a small disk. Anyone can limit the size of a file, which
// stops the store from growing in much the same way.
func TestADevServerWhoseDiskFillsLosesNothing(t *testing.T) {
	t.Run("file size limit", func(t *testing.T) {
		d := newDev(t, t.TempDir())
		d.send(200, 0, nil)
		size := must.Get(os.Stat(filepath.Join(d.data, "tapgate.db"))).Size()
		d.restart(fmt.Sprint(size / 512))
		d.sendUntilRefused()
		d.kill()
		d.wantInLog("file too large")
		d.restart("unlimited")
		d.sendWithNoRefusal()
		d.settle()
	})

	const diskBytes = 8 << 20
	disk := t.TempDir()
	if output, err := exec.Command("mount", "-t", "tmpfs", "-o", fmt.Sprint("size=", diskBytes), "tmpfs", disk).CombinedOutput(); err != nil {
		t.Logf("no tmpfs can be mounted here, so the file size limit stands in for it: %v: %s", err, output)
		return
	}
	defer func() { must.Get(exec.Command("umount", disk).Output()) }()
	t.Run("tmpfs", func(t *testing.T) {
		d, ballast := newDev(t, disk), filepath.Join(disk, "ballast")
		d.send(200, 0, nil)
		if err := os.WriteFile(ballast, make([]byte, diskBytes), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk: %v", err)
		}
		d.sendUntilRefused()
		must.Do(os.Remove(ballast))
		d.sendWithNoRefusal() // with no restart
		d.kill()
		d.wantInLog("no space left on device")
		d.restart("unlimited")
		d.settle()
	})
}

func (d *dev) sendUntilRefused() {
	d.t.Helper()
	const mostRounds, refusals = 200, 20
	for range mostRounds {
		if d.send(2*callers, 0, nil); d.count(unavailable, 0) >= refusals {
			return
		}
		if d.count("requests cut off", 0) > 0 {
			d.t.Fatal("the server died")
		}
	}
	d.t.Fatal("the store never filled")
}

func (d *dev) sendWithNoRefusal() {
	d.t.Helper()
	before := d.count(unavailable, 0)
	if d.send(200, 0, nil); d.count(unavailable, 0) > before {
		d.t.Error("requests are still refused, with room on the disk")
	}
}

func (d *dev) wantInLog(cause string) {
	d.t.Helper()
	if !strings.Contains(d.log.String(), cause) {
		d.t.Errorf("the log does not say %q", cause)
	}
}
