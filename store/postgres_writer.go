package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"
	"time"
)

// postgresWriter gives each write a transaction of its own; PostgreSQL groups the syncs. A group
// of ours would hold the rows of many threads, and deadlock with the groups of other nodes.
//
// A write to one thread locks that thread's row. Any other takes one lock that all nodes share,
// so what it has checked stays true until it commits, as on SQLite.
type postgresWriter struct {
	db   *sql.DB
	node *node
	patience
	receipts chan *receipt // one for each write that may be under way
	turn     chan struct{} // keeps the writes that wait for the shared lock from taking every connection
	closed   chan struct{}
}

// receipt numbers one writer's transactions. The number is stored in each, so a later attempt can
// tell whether an earlier one committed, and waits on the row while that is still open.
// Asking for the status of a transaction id would not do: a crash can give the id to another.
type receipt struct {
	writer string
	serial int64
}

func newPostgresWriter(db *sql.DB, n *node, p patience) *postgresWriter {
	w := &postgresWriter{db, n, p, make(chan *receipt, poolSize), make(chan struct{}, 1), make(chan struct{})}
	for i := range poolSize {
		w.receipts <- &receipt{writer: n.id + "/" + strconv.Itoa(i)}
	}
	return w
}

func (w *postgresWriter) write(ctx context.Context, j *job) error {
	if !j.rowLocked {
		select {
		case w.turn <- struct{}{}:
			defer func() { <-w.turn }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	var r *receipt
	select {
	case r = <-w.receipts:
		defer func() { w.receipts <- r }()
	case <-w.closed:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	r.serial++
	// From here on the outcome is found out, even for a caller that has left.
	fence, _ := ctx.Value(fenceKey{}).(*Lease)
	detached := context.Background()
	err := w.retry(detached, func() error { return w.attempt(detached, r, fence, j) }) //nolint:contextcheck // nor may the caller's values scope the job's reads
	j.tx.end(err == nil)
	if err == nil {
		w.node.announce(j.tx.topics...)
	}
	return err
}

func (w *postgresWriter) attempt(ctx context.Context, r *receipt, fence *Lease, j *job) error {
	conn, err := w.db.Conn(ctx)
	if err != nil {
		return err
	}
	s := &session{conn: conn}
	defer s.close(ctx)
	t := tx{queries: queries{s, postgresIndex{}}, execer: s, ctx: ctx, now: time.Now().UnixMilli(), node: w.node}
	if err := t.do(`BEGIN`); err != nil {
		return err
	}
	due, err := t.exec(ctx, `INSERT INTO receipts (writer, serial, at) VALUES ($1, $2, $3)
		ON CONFLICT (writer) DO UPDATE SET serial = $2, at = $3 WHERE receipts.serial < $2`, r.writer, r.serial, t.now)
	if err != nil || due == 0 {
		return err // with none due, the attempt that j.tx describes did commit
	}
	j.tx.end(false)
	j.tx = t
	if !j.rowLocked {
		err = t.do(`SELECT pg_advisory_xact_lock(` + lockWrites + `)`)
	}
	if err == nil {
		err = j.safely()
	}
	if err == nil {
		err = t.checkFence(fence) // last, because a lease is always locked after its thread
	}
	if s.failed != nil {
		return s.failed // whatever the job made of it
	}
	if err == nil {
		err = t.do(`COMMIT`)
	}
	s.committed = err == nil
	return err
}

// close waits for the writes under way.
func (w *postgresWriter) close() error {
	close(w.closed)
	for range poolSize {
		<-w.receipts
	}
	return w.db.Close()
}

// session is the connection of one attempt. PostgreSQL takes no statement after one that failed.
type session struct {
	conn      *sql.Conn
	failed    error
	committed bool
}

func (s *session) exec(ctx context.Context, query string, args ...any) (int64, error) {
	if s.failed != nil {
		return 0, s.failed
	}
	ctx, cancel := limited(ctx)
	defer cancel()
	result, err := s.conn.ExecContext(ctx, query, args...)
	if err != nil {
		s.failed = fmt.Errorf("write to the database: %w", err)
		return 0, s.failed
	}
	return result.RowsAffected()
}

func (s *session) read(ctx context.Context, consume func(*sql.Rows) error, query string, args ...any) error {
	if s.failed != nil {
		return s.failed
	}
	ctx, cancel := limited(ctx)
	defer cancel()
	rows, err := s.conn.QueryContext(ctx, query, args...)
	if err = drain(rows, err, consume); passing(err) || sqlState(err) != "" {
		s.failed = err
	}
	return err
}

func (s *session) close(ctx context.Context) {
	ctx, cancel := limited(ctx)
	defer cancel()
	if !s.committed {
		if _, err := s.conn.ExecContext(ctx, `ROLLBACK`); err != nil && !errors.Is(err, sql.ErrConnDone) {
			_ = s.conn.Raw(func(any) error { return driver.ErrBadConn }) // which keeps it out of the pool
		}
	}
	_ = s.conn.Close() // it only returns to the pool
}
