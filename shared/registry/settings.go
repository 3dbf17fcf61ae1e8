package registry

import (
	"context"
	"time"

	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// maxSecretBytes is the longest that an app secret may be.
const maxSecretBytes = 8 << 10

func (r *Registry) editSettings(ctx context.Context, id string, entry Entry, change func(*settings) error, expect ...Precondition) error {
	if !manifest.IsName(id) {
		return noApp(id)
	}
	return r.recordedEdit(ctx, &entry, appKey(id), func(item store.Item) (store.Change, error) {
		if item == nil {
			return nil, noApp(id)
		}
		if err := r.checkApp(ctx, id, item, optional(expect)); err != nil {
			return nil, err
		}
		s := settings{AlwaysAsk: map[string]bool{}, Secrets: map[string]string{}}
		if err := decodeDocument(item, &s); err != nil {
			return nil, err
		}
		if err := change(&s); err != nil {
			return nil, err
		}
		return replaceDocument(item, s)
	})
}

// SetOff turns an app off, or on again.
func (r *Registry) SetOff(ctx context.Context, id string, off bool, by string) error {
	entry := Entry{By: by, What: "app.on", Subject: id}
	if off {
		entry.What = "app.off"
	}
	return r.editSettings(ctx, id, entry, func(s *settings) error {
		s.Off = off
		return nil
	})
}

// SetAlwaysAsk keeps the card for an action, or leaves that to its manifest.
func (r *Registry) SetAlwaysAsk(ctx context.Context, id, action string, always bool, by string) error {
	app, err := r.App(ctx, id)
	if err != nil {
		return err
	}
	if app.Action(action) == nil && !app.AlwaysAsks(action) {
		return problem.New(problem.UnknownAction, "%s has no action %.128q", id, action)
	}
	entry := Entry{By: by, What: "safety.clear", Subject: id + "/" + action}
	if always {
		entry.What = "safety.always"
	}
	return r.editSettings(ctx, id, entry, func(s *settings) error {
		delete(s.AlwaysAsk, action)
		if always {
			s.AlwaysAsk[action] = true
		}
		return nil
	})
}

// SetSecret stores what {{secret.NAME}} reads. Only a call to the app opens it. A
// revision in the precondition is the app's, since that decides where the secret goes.
func (r *Registry) SetSecret(ctx context.Context, id, name, value, by string, expect ...Precondition) error {
	if !manifest.IsName(name) {
		return problem.New(problem.InvalidRequest, "a secret's name is %s", nameRule)
	}
	if value == "" || len(value) > maxSecretBytes {
		return problem.New(problem.InvalidRequest, "a secret's value is 1 to %d bytes", maxSecretBytes)
	}
	sealed, err := r.box.Seal(ctx, appSecret(id, name), value)
	if err != nil {
		return err
	}
	return r.editSettings(ctx, id, Entry{By: by, What: "secret.set", Subject: id + "/" + name}, func(s *settings) error {
		if err := optional(expect).CheckNew("a secret", name, s.Secrets[name] != ""); err != nil {
			return err
		}
		s.Secrets[name] = sealed
		return nil
	}, expect...)
}

// DeleteSecret removes an app secret.
func (r *Registry) DeleteSecret(ctx context.Context, id, name, by string) error {
	return r.editSettings(ctx, id, Entry{By: by, What: "secret.delete", Subject: id + "/" + name}, func(s *settings) error {
		if s.Secrets[name] == "" {
			return problem.New(problem.NotFound, "%s has no secret %.64q", id, name)
		}
		delete(s.Secrets, name)
		return nil
	})
}

// RotateApp gives an app a new signing secret. Calls are also signed with the
// earlier ones for the overlap.
func (r *Registry) RotateApp(ctx context.Context, id string, overlap time.Duration, by string) (secret string, err error) {
	err = r.editSettings(ctx, id, Entry{By: by, What: "app.rotate", Subject: id}, func(s *settings) (err error) {
		s.Signing, secret, err = r.rotate(ctx, appSigning(id), s.Signing, overlap)
		return err
	})
	return secret, err
}
