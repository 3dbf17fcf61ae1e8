package secret

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
)

// ErrBroken means that the text was altered, or was sealed for another purpose
// or under another root secret. Any other error is an outage.
var ErrBroken = errors.New("seal: the text does not open")

const (
	version   = "1"
	saltBytes = 24
)

// Box encrypts small texts under the deployment's root secret.
//
// A sealed text is the format version, then in base64url a random salt and the
// AES-256-GCM ciphertext. Each text has a key of its own, derived with HKDF
// from the root secret, the salt and the purpose, so there is no limit to how
// many can be sealed, and one sealed for one purpose opens for no other.
type Box struct{ root Source }

// NewBox returns a box that seals with the root's current value and opens with any.
func NewBox(root Source) *Box { return &Box{root} }

// Seal encrypts plaintext into [A-Za-z0-9_-]. The purpose should name the one
// place where the result belongs, so that it is of no use if copied elsewhere.
func (b *Box) Seal(ctx context.Context, purpose, plaintext string) (string, error) {
	roots, err := b.root.Values(ctx)
	if err != nil {
		return "", fmt.Errorf("fetching the root secret: %w", err)
	}
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // never fails
	aead, err := derive(roots[0], salt, purpose)
	if err != nil {
		return "", err
	}
	return version + base64.RawURLEncoding.EncodeToString(aead.Seal(salt, nonce(aead), []byte(plaintext), nil)), nil
}

// Open returns what Seal was given for the same purpose.
func (b *Box) Open(ctx context.Context, purpose, sealed string) (string, error) {
	encoded, known := strings.CutPrefix(sealed, version)
	raw, err := base64.RawURLEncoding.Strict().DecodeString(encoded)
	if !known || err != nil || len(raw) < saltBytes {
		return "", ErrBroken
	}
	roots, err := b.root.Values(ctx)
	if err != nil {
		return "", fmt.Errorf("fetching the root secret: %w", err)
	}
	for _, root := range roots {
		aead, err := derive(root, raw[:saltBytes], purpose)
		if err != nil {
			return "", err
		}
		if plaintext, err := aead.Open(nil, nonce(aead), raw[saltBytes:], nil); err == nil {
			return string(plaintext), nil
		}
	}
	return "", ErrBroken
}

func derive(root string, salt []byte, purpose string) (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, []byte(root), salt, "tapgate seal "+purpose, 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCM(block)
}

// nonce can be zero because no key is used twice.
func nonce(aead cipher.AEAD) []byte { return make([]byte, aead.NonceSize()) }
