package registry

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"time"

	"github.com/tapgate-dev/tapgate/shared/problem"
)

// The purposes under which secrets are sealed. Stored secrets need them to
// stay as they are.
func appSigning(app string) string         { return "app-signing/" + app }
func appSecret(app, name string) string    { return "app-secret/" + app + "/" + name }
func webhookSigning(webhook string) string { return "webhook-signing/" + webhook }

// maxSigningSecrets bounds the signatures on one request.
const maxSigningSecrets = 4

// signingSecrets are newest first. All but the first have an end.
type signingSecrets []signingSecret

type signingSecret struct {
	Sealed  string `json:"sealed"`
	UntilMS int64  `json:"until,omitzero"`
}

func (s signingSecret) liveAt(now time.Time) bool {
	return s.UntilMS == 0 || now.UnixMilli() < s.UntilMS
}

// overlapUntil is when the last of the earlier secrets ends, or zero.
func (s signingSecrets) overlapUntil(now time.Time) time.Time {
	if len(s) < 2 || !s[1].liveAt(now) {
		return time.Time{}
	}
	return time.UnixMilli(s[1].UntilMS)
}

// OverlapUntil is when the app's earlier signing secrets end, or zero.
func (r *Registry) OverlapUntil(app *App) time.Time {
	return app.settings.Signing.overlapUntil(r.now())
}

// rotate puts a new secret first. It drops none before its time, so repeating a
// rotation whose reply was lost does not end the secret that the receiver holds.
func (r *Registry) rotate(ctx context.Context, purpose string, earlier signingSecrets, overlap time.Duration) (signingSecrets, string, error) {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // never fails
	secret := "whsec_" + base64.StdEncoding.EncodeToString(key)
	sealed, err := r.box.Seal(ctx, purpose, secret)
	if err != nil {
		return nil, "", err
	}
	now := r.now()
	secrets, end := signingSecrets{{Sealed: sealed}}, now.Add(overlap)
	for _, old := range earlier {
		if old.liveAt(end) {
			old.UntilMS = end.UnixMilli()
		}
		if old.liveAt(now) {
			secrets = append(secrets, old)
		}
	}
	if len(secrets) > maxSigningSecrets {
		return nil, "", problem.New(problem.Conflict, "%d signing secrets are already in use: wait for an overlap to end, or rotate with none", maxSigningSecrets)
	}
	return secrets, secret, nil
}

func (r *Registry) openSigning(ctx context.Context, purpose string, secrets signingSecrets) ([]string, error) {
	var opened []string
	now := r.now()
	for _, secret := range secrets {
		if !secret.liveAt(now) {
			continue
		}
		value, err := r.box.Open(ctx, purpose, secret.Sealed)
		if err != nil {
			return nil, fmt.Errorf("opening %s: %w", purpose, err)
		}
		opened = append(opened, value)
	}
	return opened, nil
}

// Secrets returns the app's secrets, for use while ctx lasts. It fetches the
// root secret now, so that an outage shows before anything is claimed.
func (r *Registry) Secrets(ctx context.Context, app *App) (*OpenSecrets, error) {
	signing, err := r.openSigning(ctx, appSigning(app.ID), app.settings.Signing)
	if err != nil {
		return nil, err
	}
	return &OpenSecrets{signing, func(name string) (string, error) {
		sealed := app.settings.Secrets[name]
		if sealed == "" {
			return "", problem.New(problem.NotFound, "the app secret %s is not set", name)
		}
		return r.box.Open(ctx, appSecret(app.ID, name), sealed)
	}}, nil
}

// OpenSecrets are an app's secrets, for one call.
type OpenSecrets struct {
	signing []string
	open    func(name string) (string, error)
}

// SigningSecrets are newest first. There are two during a rotation.
func (s *OpenSecrets) SigningSecrets() ([]string, error) { return s.signing, nil }

// Secret returns what {{secret.NAME}} reads.
func (s *OpenSecrets) Secret(name string) (string, error) { return s.open(name) }

// HasSecret reports whether the app secret is set.
func (a *App) HasSecret(name string) bool { return a.settings.Secrets[name] != "" }
