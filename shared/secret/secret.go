// Package secret hands out the deployment's own secrets, and encrypts under them.
package secret

import (
	"context"
	"errors"
)

// ErrUnset means that the deployment has no such secret.
var ErrUnset = errors.New("secret: not set")

// Source is one secret through its rotations.
type Source interface {
	// Values returns at least one value, none of them empty. Sign and seal with
	// the first, and accept any. The caller must not change the slice.
	Values(ctx context.Context) ([]string, error)
}

// Fixed returns a source that never rotates. An empty value is ErrUnset, so
// that nothing is ever signed or checked with an empty key.
func Fixed(value string) Source { return fixed{value} }

type fixed []string

func (f fixed) Values(context.Context) ([]string, error) {
	if f[0] == "" {
		return nil, ErrUnset
	}
	return f, nil
}
