package store

import (
	"context"
	"errors"

	"respool/internal/thread"
)

// A run's lease is taken in the write that starts or resumes the run, and given back in the one
// that ends it or makes it wait. On SQLite no other process could want it, and none of this costs a statement.

func (l *Log) leaseName(message string) string { return "run/" + l.Thread.ID + "/" + message }

// LeaseRun takes the lease of the run that writes a message, or returns ErrLeased.
func (l *Log) LeaseRun(message string) (*Lease, error) {
	if l.tx.node == nil {
		return newLease("", 0), nil
	}
	return l.tx.takeLease(l.leaseName(message), l.Thread.ID)
}

// ReleaseRun gives a run's lease back, and reports whether its holder was asked to stop. It may return ErrLeaseLost.
func (l *Log) ReleaseRun(lease *Lease) (stopAsked bool, err error) {
	n := l.tx.node
	if n == nil {
		return false, nil
	}
	stopAsked, err = one(l.tx.ctx, l.tx.queries, scanValue[bool], `DELETE FROM leases WHERE name = $1 AND node = $2 AND token = $3 RETURNING stop`,
		lease.name, n.id, lease.token)
	if errors.Is(err, ErrNotFound) {
		return false, ErrLeaseLost
	}
	l.tx.atEnd(func(committed bool) {
		if lease.released.Store(committed); committed {
			n.forget(lease)
		}
	})
	return stopAsked, err
}

// RunLeased reports whether a node that shares the database is at work on a run.
func (l *Log) RunLeased(message string) (bool, error) {
	if l.tx.node == nil {
		return false, nil
	}
	return l.tx.leaseHeld(l.tx.ctx, l.leaseName(message))
}

// AskRunToStop is RunLeased that also tells that node to stop.
func (l *Log) AskRunToStop(message string) (bool, error) {
	if l.tx.node == nil {
		return false, nil
	}
	return l.tx.askToStop(l.leaseName(message))
}

// RevokeRun takes a run's lease from its holder, who can write no more.
func (l *Log) RevokeRun(message string) error {
	if l.tx.node == nil {
		return nil
	}
	l.tx.wake(TopicLeases)
	return l.tx.do(`DELETE FROM leases WHERE name = $1`, l.leaseName(message))
}

// Abandon leaves to another node whatever is due in the thread.
func (l *Log) Abandon() error {
	if l.tx.node == nil {
		return nil
	}
	l.tx.wake(TopicLeases)
	return l.tx.do(`INSERT INTO leases (name, thread, token) VALUES ($1, $2, 0) ON CONFLICT DO NOTHING`, l.leaseName(""), l.Thread.ID)
}

// Adopt takes the thread off the list of abandoned ones.
func (l *Log) Adopt() error {
	if l.tx.node == nil {
		return nil
	}
	return l.tx.do(`DELETE FROM leases WHERE thread = $1 AND node IS NULL`, l.Thread.ID)
}

// Leased is Store.Leased, for a write that depends on the answer.
func (l *Log) Leased(name string) (bool, error) {
	if l.tx.node == nil {
		return l.store.Leased(l.tx.ctx, name)
	}
	return l.tx.leaseHeld(l.tx.ctx, name)
}

// AbandonedThreads lists the threads in which a node has left work behind. A voice call's run
// goes by the call's lease, whose name is callPrefix and the thread's id.
func (q queries) AbandonedThreads(ctx context.Context, callPrefix string) ([]string, error) {
	return all(ctx, q, scanValue[string], `SELECT thread FROM leases WHERE node IS NULL AND thread IS NOT NULL
		UNION SELECT id FROM threads WHERE status <> 'idle' AND status = 'running' AND own_agent = $1
		AND NOT EXISTS (SELECT 1 FROM leases WHERE name = $2 || threads.id AND node IS NOT NULL)`, thread.SourceVoice, callPrefix)
}
