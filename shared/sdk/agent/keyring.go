package agent

import (
	"cmp"
	"maps"
	"sync"
)

// keyring stops a model from making a second action of one whose outcome it has
// not heard. Its repeat has a new tool-call id, and is sent under the first's key.
type keyring struct {
	mu        sync.Mutex
	unsettled map[string]string // a key, by its proposal's signature
	taken     map[string]string // the key that a call was sent under, by the call's own
}

// take returns the key to send a call under, and whether an earlier call took it.
func (k *keyring) take(own, signature string) (key string, again bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.taken == nil {
		k.taken, k.unsettled = map[string]string{}, map[string]string{}
	}
	earlier := cmp.Or(k.taken[own], k.unsettled[signature])
	k.taken[own] = cmp.Or(earlier, own)
	return k.taken[own], earlier != ""
}

func (k *keyring) record(key, signature string, outcome Outcome) {
	switch {
	case outcome.settled():
		k.release(key)
	case outcome.Invocation != nil || outcome.Err.InDoubt:
		k.mu.Lock()
		defer k.mu.Unlock()
		k.unsettled[signature] = key
	}
}

// release lets the same proposal be a new action again.
func (k *keyring) release(key string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	maps.DeleteFunc(k.unsettled, func(_, held string) bool { return held == key })
}
