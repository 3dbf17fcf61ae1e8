package local

import (
	"context"
	"fmt"
	"os"

	"github.com/tapgate-dev/tapgate/shared/manifest/source"
	"github.com/tapgate-dev/tapgate/shared/registry"
)

// byLocalServer is who the audit trail says made the server's own changes.
const byLocalServer = "tapgate dev"

// register puts the agent's key and the apps in the table.
func (s *Server) register(ctx context.Context) error {
	if err := s.registerAgent(ctx); err != nil {
		return err
	}
	s.AgentKey, s.AdminKey, s.UserTokenSecret = s.keys.AgentKey, s.keys.AdminKey, s.keys.UserTokenSecret

	for _, path := range s.config.Apps {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if err := s.RegisterApp(ctx, text); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if s.config.Mount != nil {
		if err := s.config.Mount(ctx, s); err != nil {
			return err
		}
	}

	apps, err := s.Service.Registry.Apps(ctx)
	if err != nil {
		return err
	}
	s.AppSecrets = map[string]string{}
	for _, app := range apps {
		if s.AppSecrets[app.ID], err = s.SigningSecret(ctx, app.ID); err != nil {
			return err
		}
	}
	return nil
}

// registerAgent keeps the last key, unless it was revoked or the table is new.
func (s *Server) registerAgent(ctx context.Context) (err error) {
	if id, err := s.Service.Registry.FindKey(ctx, s.keys.AgentKey); err != nil || id != "" {
		return err
	}
	if _, s.keys.AgentKey, err = s.Service.Registry.CreateKey(ctx, registry.AgentKey, "", byLocalServer); err != nil {
		return err
	}
	return s.keys.save()
}

// RegisterApp loads a manifest.
func (s *Server) RegisterApp(ctx context.Context, manifest []byte) error {
	app, err := source.Parse(manifest, source.Options{Env: os.LookupEnv, AllowHTTP: true})
	if err == nil {
		_, err = s.Service.Registry.PutApp(ctx, app, byLocalServer)
	}
	return err
}

// SigningSecret returns an app's current signing secret.
func (s *Server) SigningSecret(ctx context.Context, id string) (string, error) {
	app, err := s.Service.Registry.App(ctx, id)
	if err != nil {
		return "", err
	}
	secrets, err := s.Service.Registry.Secrets(ctx, app)
	if err != nil {
		return "", err
	}
	signing, err := secrets.SigningSecrets()
	if err != nil {
		return "", err
	}
	return signing[0], nil
}
