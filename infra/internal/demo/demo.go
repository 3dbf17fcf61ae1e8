// Package demo adds five apps and a scripted agent to a local server.
package demo

import (
	"context"

	"github.com/tapgate-dev/tapgate/infra/internal/demo/demoapps"
	"github.com/tapgate-dev/tapgate/infra/internal/demo/demosite"
	"github.com/tapgate-dev/tapgate/infra/internal/local"
)

// Mount is a local.Config's Mount.
func Mount(ctx context.Context, s *local.Server) error {
	lasting := context.WithoutCancel(ctx)
	apps, err := demoapps.New(demoapps.Config{Dir: s.Path("demo"), URL: s.URL, Secret: func(app string) string {
		secret, _ := s.SigningSecret(lasting, app) // with none, the app refuses the call
		return secret
	}})
	if err != nil {
		return err
	}
	s.OnClose(apps.Close)
	s.Mux.Handle(demoapps.Prefix, apps)
	site, err := demosite.New(demosite.Config{URL: s.URL, AgentKey: s.AgentKey, AdminKey: s.AdminKey, UserTokenSecret: s.UserTokenSecret})
	if err != nil {
		return err
	}
	s.Mux.Handle("/{$}", site)
	s.Mux.Handle("/_demo/", site)
	for _, manifest := range apps.Manifests() {
		if err := s.RegisterApp(ctx, manifest); err != nil {
			return err
		}
	}
	return nil
}
