package bolt

import (
	"context"
	"errors"
	"fmt"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// maxGroup bounds how many writes wait on one commit.
const maxGroup = 512

// errUnchanged rolls back a transaction that has nothing to sync.
var errUnchanged = errors.New("bolt: nothing to commit")

// A step is one write within a shared transaction. A refusal means that it changed
// nothing, and affects only its caller. A failure rolls back every write in the group.
type step func(table) (refusal, failure error)

type write struct {
	step step
	done chan error
}

// write returns when the step is on disk, or was refused.
func (s *Store) write(ctx context.Context, step step) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w := &write{step, make(chan error, 1)}
	select {
	case s.writes <- w:
		return <-w.done
	case <-s.closing:
		return bolterrors.ErrDatabaseNotOpen
	case <-ctx.Done():
		return ctx.Err()
	}
}

// commitWrites puts all the writes that arrived during the last commit in one
// transaction, so that they share a sync to disk. bbolt's Batch would instead make
// every write wait for a timer, even one that is alone. The Apply benchmarks measure both loads.
func (s *Store) commitWrites() {
	for {
		select {
		case first := <-s.writes:
			s.commit(s.gather(first))
		case <-s.closing:
			return
		}
	}
}

func (s *Store) gather(first *write) []*write {
	group := []*write{first}
	for len(group) < maxGroup {
		select {
		case next := <-s.writes:
			group = append(group, next)
		default:
			return group
		}
	}
	return group
}

func (s *Store) commit(group []*write) {
	refusals := make([]error, len(group))
	err := s.db.Update(func(tx *bbolt.Tx) error {
		outcome := errUnchanged
		for i, w := range group {
			var failure error
			if refusals[i], failure = w.step(table{tx}); failure != nil {
				return failure
			}
			if refusals[i] == nil {
				outcome = nil
			}
		}
		return outcome
	})
	for i, w := range group {
		if err == nil || errors.Is(err, errUnchanged) {
			w.done <- refusals[i]
		} else {
			// A refused write gets the error too, because a rolled-back write may have caused the refusal.
			w.done <- fmt.Errorf("writing %s: %w", s.db.Path(), err)
		}
	}
}
