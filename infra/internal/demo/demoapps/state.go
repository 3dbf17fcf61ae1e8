package demoapps

import (
	"context"
	"encoding/json"

	"go.etcd.io/bbolt"

	"github.com/tapgate-dev/tapgate/shared/sdk/app"
)

// state is what one app keeps for each user.
type state[State any] struct {
	db  *bbolt.DB
	app string
}

func (s state[State]) read(user string) (*State, error) {
	kept := new(State)
	return kept, s.db.View(func(tx *bbolt.Tx) error { return s.load(tx, user, kept) })
}

func (s state[State]) load(tx *bbolt.Tx, user string, into *State) error {
	if bucket := tx.Bucket([]byte(s.app)); bucket != nil {
		if text := bucket.Get([]byte("user/" + user)); text != nil {
			return json.Unmarshal(text, into)
		}
	}
	return nil
}

// change makes an action idempotent: its result is stored under the call's key
// in the transaction that makes the change, and a repeat gets that result.
func (s state[State]) change(call *app.Call, apply func(*State) (any, error)) (result json.RawMessage, err error) {
	err = s.db.Update(func(tx *bbolt.Tx) error {
		bucket, err := tx.CreateBucketIfNotExists([]byte(s.app))
		if err != nil {
			return err
		}
		key := []byte("key/" + call.Key)
		if result = append(result, bucket.Get(key)...); result != nil {
			return nil
		}
		var kept State
		if err := s.load(tx, call.User, &kept); err != nil {
			return err
		}
		value, err := apply(&kept)
		if err != nil {
			return err
		}
		if result, err = json.Marshal(value); err != nil {
			return err
		}
		text, err := json.Marshal(kept)
		if err != nil {
			return err
		}
		if err := bucket.Put([]byte("user/"+call.User), text); err != nil {
			return err
		}
		return bucket.Put(key, result)
	})
	return result, err
}

// reading adds an action that looks at the user's state.
func reading[State, Args any](to *app.App, s state[State], action string, look func(*State, Args) any) {
	app.Handle(to, action, func(_ context.Context, call *app.Call, args Args) (any, error) {
		kept, err := s.read(call.User)
		return look(kept, args), err
	})
}

// changing adds an action that changes it.
func changing[State, Args any](to *app.App, s state[State], action string, apply func(*State, *app.Call, Args) (any, error)) {
	app.Handle(to, action, func(_ context.Context, call *app.Call, args Args) (any, error) {
		return s.change(call, func(kept *State) (any, error) { return apply(kept, call, args) })
	})
}
