package store

import (
	"context"
	"errors"
	"sync"
)

// Errors of leases. The last two are also the causes with which a holder's context ends.
var (
	ErrLeased    = errors.New("the lease has another holder")
	ErrLeaseLost = errors.New("this server lost touch with the database for too long, and another has taken over its work")
	ErrStopAsked = errors.New("asked to stop")
)

// localLeases are the leases of a database that one process has to itself.
type localLeases struct{ held sync.Map }

// Lease makes the caller the only one, on any node, to work on what name stands for, or returns ErrLeased.
// held is ctx, and also ends when the lease is lost or its holder is asked to stop.
func (s *Store) Lease(ctx context.Context, name string) (held context.Context, release func(), err error) {
	held, cancel := context.WithCancelCause(ctx)
	if _, taken := s.leases.held.LoadOrStore(name, cancel); taken {
		cancel(nil)
		return nil, nil, ErrLeased
	}
	return held, sync.OnceFunc(func() {
		s.leases.held.Delete(name)
		cancel(nil)
	}), nil
}

// Leased reports whether a lease has a holder that is alive.
func (s *Store) Leased(_ context.Context, name string) (bool, error) {
	_, held := s.leases.held.Load(name)
	return held, nil
}

// AskToStop ends the context of a lease's holder, and reports whether there is one.
func (s *Store) AskToStop(_ context.Context, name string) (bool, error) {
	cancel, held := s.leases.held.Load(name)
	if held {
		cancel.(context.CancelCauseFunc)(ErrStopAsked)
	}
	return held, nil
}
