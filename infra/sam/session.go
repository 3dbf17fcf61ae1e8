package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/infra/internal/local"
	"github.com/tapgate-dev/tapgate/infra/standin/samples"
	"github.com/tapgate-dev/tapgate/shared/function"
)

// session is one use of `sam local`, on a table that starts empty.
type session struct {
	root string // the repository
	host host
	sam  func(ctx context.Context, args, environment []string, out io.Writer) error
	out  io.Writer
}

func (s session) invoke(ctx context.Context, sample string) error {
	dir, err := os.MkdirTemp("", "tapgate-sam-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return withBackend(ctx, dir, s.host, func(b backend) error {
		sender := samples.Sender{
			Events:   os.DirFS(filepath.Join(s.root, "events")),
			AgentKey: b.AgentKey, AdminKey: b.AdminKey, UserTokenSecret: b.UserTokenSecret,
			Invoke: func(ctx context.Context, f function.Function, event []byte) ([]byte, error) {
				path := filepath.Join(dir, "event.json")
				if err := os.WriteFile(path, event, 0o600); err != nil {
					return nil, err
				}
				var reply bytes.Buffer
				err := s.local(ctx, b, &reply, "invoke", f.LogicalID(), "--event", path)
				return reply.Bytes(), err
			},
		}
		reply, err := sender.Send(ctx, sample)
		if err == nil {
			_, err = fmt.Fprintf(s.out, "%s\n", bytes.TrimSpace(reply))
		}
		return err
	})
}

func (s session) startAPI(ctx context.Context, flags []string) error {
	dir := filepath.Join(s.root, ".tapgate", "sam")
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return withBackend(ctx, dir, s.host, func(b backend) error {
		if _, err := fmt.Fprintln(s.out, "The keys are in", filepath.Join(dir, local.AccessFile)); err != nil {
			return err
		}
		return s.local(ctx, b, s.out, append([]string{"start-api", "--warm-containers", "LAZY"}, flags...)...)
	})
}

// local runs a `sam local` command on binaries built for this machine's processor.
func (s session) local(ctx context.Context, b backend, out io.Writer, args ...string) error {
	path := filepath.Join(b.dir, "variables.json")
	text, err := json.Marshal(map[string]any{"Parameters": b.variables})
	if err := errors.Join(err, os.WriteFile(path, text, 0o600)); err != nil {
		return err
	}
	args = slices.Concat([]string{"local"}, args, []string{
		"--template", filepath.Join(s.root, "template.yaml"), "--env-vars", path,
		"--parameter-overrides", "Architecture=" + strings.Replace(runtime.GOARCH, "amd64", "x86_64", 1),
	})
	return s.sam(ctx, args, environment(b.variables), out)
}

// environment is the shell's, less what sam would hand on to the functions:
// real credentials, and the settings of some other Tapgate.
func environment(variables map[string]string) []string {
	kept := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "AWS_") || strings.HasPrefix(entry, "TAPGATE_")
	})
	for name, value := range variables {
		if strings.HasPrefix(name, "AWS_") {
			kept = append(kept, name+"="+value)
		}
	}
	return append(kept, "AWS_DEFAULT_REGION="+variables["AWS_REGION"], "SAM_CLI_TELEMETRY=0")
}
