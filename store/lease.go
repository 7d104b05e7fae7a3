package store

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
)

// TopicLeases is woken when a lease is abandoned or revoked, or its holder is asked to stop.
const TopicLeases = "/leases"

// Errors of leases. The last two are also the causes with which a holder's context ends.
var (
	ErrLeased    = errors.New("the lease has another holder")
	ErrLeaseLost = errors.New("this server was out of touch with the database for too long, and has lost the right to go on")
	ErrStopAsked = errors.New("stopped")
)

// Lease is the right to work on something, on one node at a time.
type Lease struct {
	name  string
	token int64
	ended context.Context
	end   context.CancelCauseFunc
	// granted is set once the lease is on disk, and released once its holder has given it back.
	granted, released atomic.Bool
}

func newLease(name string, token int64) *Lease {
	l := &Lease{name: name, token: token}
	l.ended, l.end = context.WithCancelCause(context.Background())
	return l
}

type fenceKey struct{}

// Fence returns a context whose writes fail with ErrLeaseLost once the lease is lost. The check is part of their transaction.
func (l *Lease) Fence(ctx context.Context) context.Context {
	return context.WithValue(ctx, fenceKey{}, l)
}

// unfenced undoes Fence, for a write that is right whoever holds the lease.
func unfenced(ctx context.Context) context.Context { return (*Lease)(nil).Fence(ctx) }

// Bind is Fence with a context that also ends when the lease is lost or its holder is asked to stop.
func (l *Lease) Bind(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(l.Fence(ctx))
	context.AfterFunc(l.ended, func() { cancel(context.Cause(l.ended)) })
	return ctx, cancel
}

// lessor grants the leases that have a name.
type lessor interface {
	grant(ctx context.Context, name string) (*Lease, error)
	release(ctx context.Context, l *Lease)
	held(ctx context.Context, name string) (bool, error)
	askToStop(ctx context.Context, name string) (bool, error)
}

// Lease makes the caller the only one, on any node, to work on what name stands for, or returns ErrLeased.
// held is ctx as Lease.Bind makes it.
func (s *Store) Lease(ctx context.Context, name string) (held context.Context, release func(), err error) {
	l, err := s.leases.grant(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	held, cancel := l.Bind(ctx)
	return held, sync.OnceFunc(func() {
		s.leases.release(context.WithoutCancel(ctx), l)
		cancel(nil)
	}), nil
}

// Leased reports whether a lease has a holder that is alive.
func (s *Store) Leased(ctx context.Context, name string) (bool, error) {
	return s.leases.held(ctx, name)
}

// AskToStop ends the context of a lease's holder, and reports whether there is one.
func (s *Store) AskToStop(ctx context.Context, name string) (bool, error) {
	return s.leases.askToStop(ctx, name)
}

// localLeases are those of a database that one process has to itself.
type localLeases struct{ byName sync.Map }

func (ll *localLeases) grant(_ context.Context, name string) (*Lease, error) {
	l := newLease(name, 0)
	if _, taken := ll.byName.LoadOrStore(name, l); taken {
		return nil, ErrLeased
	}
	return l, nil
}

func (ll *localLeases) release(_ context.Context, l *Lease) { ll.byName.Delete(l.name) }

func (ll *localLeases) held(_ context.Context, name string) (bool, error) {
	_, held := ll.byName.Load(name)
	return held, nil
}

func (ll *localLeases) askToStop(_ context.Context, name string) (bool, error) {
	l, held := ll.byName.Load(name)
	if held {
		l.(*Lease).end(ErrStopAsked)
	}
	return held, nil
}
