package agent

import (
	"cmp"
	"maps"
	"sync"
)

// keyTracker keeps an action from running twice when a model repeats a call whose
// outcome it does not know yet. The repeat has a new tool-call id, and so would get
// a new idempotency key. It is sent under the first call's key instead.
type keyTracker struct {
	mu         sync.Mutex
	unresolved map[string]string // fingerprint → key, for calls whose outcome the model does not know
	sentUnder  map[string]string // a call's own key → the key that it was sent under
}

// choose returns the key to send a call under, and whether an earlier call used it.
func (k *keyTracker) choose(own, fingerprint string) (key string, reused bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.sentUnder == nil {
		k.sentUnder, k.unresolved = map[string]string{}, map[string]string{}
	}
	earlier := cmp.Or(k.sentUnder[own], k.unresolved[fingerprint])
	k.sentUnder[own] = cmp.Or(earlier, own)
	return k.sentUnder[own], earlier != ""
}

// record keeps a key for repeats while its action may still run or may have run,
// and releases it once the outcome is final.
func (k *keyTracker) record(key, fingerprint string, outcome Outcome) {
	switch {
	case outcome.isFinal():
		k.release(key)
	case outcome.Invocation != nil || outcome.Err.InDoubt:
		k.mu.Lock()
		defer k.mu.Unlock()
		k.unresolved[fingerprint] = key
	}
}

// release forgets a key, so that the next identical call is a new action.
func (k *keyTracker) release(key string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	maps.DeleteFunc(k.unresolved, func(_, held string) bool { return held == key })
}
