package registry

import (
	"context"
	"errors"

	"github.com/tapgate-dev/tapgate/shared/problem"
)

// Instance returns the very app that a record names, on or off. It is nil if that has been
// deleted, even if another has its id now.
func (r *Registry) Instance(ctx context.Context, id, instance string) (*App, error) {
	app, err := r.App(ctx, id)
	if errors.Is(err, problem.NotFound) || err == nil && app.Instance() != instance {
		return nil, nil
	}
	return app, err
}
