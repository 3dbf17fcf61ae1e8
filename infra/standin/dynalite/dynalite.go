// Package dynalite gives tests a DynamoDB endpoint.
package dynalite

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// EndpointVariable names an endpoint to use instead of starting dynalite.
const EndpointVariable = "TAPGATE_TEST_DYNAMODB"

// script ends when its input does, so that a test which is killed leaves no
// server behind. Dynalite's own command cannot pick a free port.
const script = `
const server = require('dynalite')({createTableMs: 0, deleteTableMs: 0, updateTableMs: 0})
server.keepAliveTimeout = 0
server.listen(0, '127.0.0.1', () => console.log('http://127.0.0.1:' + server.address().port))
process.stdin.on('end', () => process.exit()).resume()
`

// Start returns the URL of an empty, in-memory dynalite that ends with the
// test. Where EndpointVariable is set it returns that instead, and the tables
// there are shared.
func Start(tb testing.TB) (url string) {
	tb.Helper()
	if url := os.Getenv(EndpointVariable); url != "" {
		return url
	}
	url, stop, err := Run(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := stop(); err != nil {
			tb.Errorf("stopping dynalite: %v", err)
		}
	})
	return url
}

// Run starts an empty, in-memory dynalite, which serves until stop is called.
func Run(ctx context.Context) (url string, stop func() error, err error) {
	dir, err := install(ctx)
	if err != nil {
		return "", nil, fmt.Errorf("installing dynalite, which needs Node.js and npm: %w", err)
	}

	// A test's context ends before its clean-ups run, and they may need the server.
	node := exec.CommandContext(context.WithoutCancel(ctx), "node", "--eval", script)
	node.Dir, node.Stderr = dir, os.Stderr
	input, inputErr := node.StdinPipe()
	output, outputErr := node.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, node.Start()); err != nil {
		return "", nil, fmt.Errorf("starting dynalite: %w", err)
	}
	stop = func() error { return errors.Join(input.Close(), node.Wait()) }
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		return "", nil, errors.Join(fmt.Errorf("dynalite did not say where it listens: %w", err), stop())
	}
	return strings.TrimSpace(line), stop, nil
}

// install returns the folder from which Node can require dynalite.
func install(ctx context.Context) (dir string, err error) {
	goMod, err := exec.CommandContext(ctx, "go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("finding the module: %w", err)
	}
	dir = filepath.Join(filepath.Dir(strings.TrimSpace(string(goMod))), "infra")

	// Packages are tested side by side, and only one of them may install.
	lock, err := os.Open(filepath.Join(dir, "package.json"))
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	if _, err := os.Stat(filepath.Join(dir, "node_modules", "dynalite", "package.json")); err == nil {
		return dir, nil
	}
	npm := exec.CommandContext(ctx, "npm", "ci", "--no-audit", "--no-fund")
	npm.Dir = dir
	if output, err := npm.CombinedOutput(); err != nil {
		return "", fmt.Errorf("npm ci: %w\n%s", err, output)
	}
	return dir, nil
}
