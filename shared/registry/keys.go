package registry

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// The kinds of key.
const (
	AgentKey = "agent"
	AdminKey = "admin"
)

// FirstKeyID is the id of the first admin key, which the deployment makes and
// keeps outside the table.
const FirstKeyID = "first"

const (
	maxKeys         = 100
	maxKeyNameRunes = 64
)

// Key describes a key. Of the key itself only a digest is kept, which needs no
// salt because keys are random.
type Key struct {
	ID, Kind, Name string
	Created        time.Time // zero for the first admin key
}

type storedKey struct {
	ID          string `json:"id"`
	Kind        string `json:"kind"`
	Name        string `json:"name,omitempty"`
	CreatedAtMS int64  `json:"created"`
}

// KeyPrefix is how every key of the kind starts.
func KeyPrefix(kind string) string { return "tg_" + kind + "_" }

// FindKey returns the id of a key that is in the table, or "".
func (r *Registry) FindKey(ctx context.Context, key string) (id string, err error) {
	current, err := r.readRoster(ctx)
	if err != nil {
		return "", err
	}
	return current.Keys[store.Digest(key)].ID, nil
}

// FirstKeyRevoked reports whether this value of the first admin key was
// revoked. A new value is not, which lets a locked-out team back in.
func (r *Registry) FirstKeyRevoked(ctx context.Context, firstKey string) (bool, error) {
	current, err := r.readRoster(ctx)
	return err != nil || !current.firstKeyWorks(firstKey), err
}

func (r *roster) firstKeyWorks(firstKey string) bool {
	return firstKey != "" && !slices.Contains(r.RevokedFirst, store.Digest(firstKey))
}

// Keys lists the keys that work, oldest first.
func (r *Registry) Keys(ctx context.Context, firstKey string) ([]Key, error) {
	current, err := r.readRoster(ctx)
	if err != nil {
		return nil, err
	}
	return current.keys(firstKey), nil
}

func (r *roster) keys(firstKey string) []Key {
	var keys []Key
	if r.firstKeyWorks(firstKey) {
		keys = append(keys, Key{ID: FirstKeyID, Kind: AdminKey, Name: r.keyName(FirstKeyID)})
	}
	for _, key := range r.Keys {
		keys = append(keys, Key{key.ID, key.Kind, key.Name, time.UnixMilli(key.CreatedAtMS)})
	}
	slices.SortFunc(keys, func(a, b Key) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	return keys
}

func (r *roster) keyName(id string) string {
	if id == FirstKeyID {
		return "First admin key"
	}
	for _, key := range r.Keys {
		if key.ID == id {
			return key.Name
		}
	}
	return ""
}

// CreateKey makes a key, which cannot be shown again. The name says who
// holds it, in lists and in the audit trail.
func (r *Registry) CreateKey(ctx context.Context, kind, name, by string) (id, key string, err error) {
	if kind != AgentKey && kind != AdminKey {
		return "", "", problem.New(problem.InvalidRequest, "a key's kind is %q or %q", AgentKey, AdminKey)
	}
	if utf8.RuneCountInString(name) > maxKeyNameRunes {
		return "", "", problem.New(problem.InvalidRequest, "a key's name is at most %d characters", maxKeyNameRunes)
	}
	id, key = "key_"+strings.ToLower(rand.Text()[:12]), KeyPrefix(kind)+rand.Text()+rand.Text()
	entry := Entry{By: by, What: "key.create", Subject: id, Detail: describeKey(kind, name)}
	return id, key, r.recordedEdit(ctx, &entry, rosterKey(), onRoster(func(current *roster) error {
		if len(current.Keys) >= maxKeys {
			return problem.New(problem.Conflict, "there are already %d keys: revoke one first", maxKeys)
		}
		current.Keys[store.Digest(key)] = storedKey{id, kind, name, r.now().UnixMilli()}
		return nil
	}))
}

// describeKey names a key's holder in the audit trail, which outlives the key.
func describeKey(kind, name string) string {
	if name == "" {
		return kind
	}
	return kind + ": " + name
}

// RevokeKey ends a key, unless it is the last admin key.
func (r *Registry) RevokeKey(ctx context.Context, id, firstKey, by string) error {
	entry := Entry{By: by, What: "key.revoke", Subject: id}
	return r.recordedEdit(ctx, &entry, rosterKey(), onRoster(func(current *roster) error {
		keys := current.keys(firstKey)
		i := slices.IndexFunc(keys, func(key Key) bool { return key.ID == id })
		if i < 0 {
			return problem.New(problem.NotFound, "there is no key %.64q", id)
		}
		entry.Detail = describeKey(keys[i].Kind, keys[i].Name)
		otherAdmin := slices.ContainsFunc(keys, func(key Key) bool { return key.Kind == AdminKey && key.ID != id })
		if keys[i].Kind == AdminKey && !otherAdmin {
			return problem.New(problem.Conflict, "%s is the last admin key: create another first", id)
		}
		if id == FirstKeyID {
			current.RevokedFirst = append(current.RevokedFirst, store.Digest(firstKey))
		}
		maps.DeleteFunc(current.Keys, func(_ string, key storedKey) bool { return key.ID == id })
		return nil
	}))
}
