package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"respool/internal/wake"
)

const maxGroup = 512

// tx is one caller's share of a group commit.
type tx struct {
	queries
	ctx    context.Context
	now    int64
	topics []string
}

func (t *tx) do(query string, args ...any) error {
	_, err := t.exec(t.ctx, query, args...)
	return err
}

// change runs a statement that must change a row, and otherwise returns missing.
func (t *tx) change(missing error, query string, args ...any) error {
	n, err := t.exec(t.ctx, query, args...)
	if err == nil && n == 0 {
		return missing
	}
	return err
}

// wake names topics to wake once the change is on disk.
func (t *tx) wake(topics ...string) { t.topics = append(t.topics, topics...) }

type job struct {
	run  func(*tx) error
	tx   tx
	err  error
	done chan struct{}
}

// writer owns the one connection that writes. Whatever arrives during a commit
// shares the next one, so a busy server pays for few syncs.
type writer struct {
	db      *sql.DB
	conn    *sql.Conn
	wakes   *wake.Hub
	jobs    chan *job
	stop    chan struct{}
	stopped chan struct{}
}

func startWriter(ctx context.Context, db *sql.DB, wakes *wake.Hub) (*writer, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	w := &writer{db, conn, wakes, make(chan *job), make(chan struct{}), make(chan struct{})}
	go w.loop(tx{queries: queries{&statements{db: conn}}, ctx: context.WithoutCancel(ctx)})
	return w, nil
}

// write runs fn on the writer and returns once its changes are on disk, or undone.
// ctx only limits the wait for a turn, so the result is never in doubt.
func (s *Store) write(ctx context.Context, fn func(*tx) error) error {
	j := &job{run: fn, done: make(chan struct{})}
	select {
	case s.writer.jobs <- j:
		<-j.done
		return j.err
	case <-s.writer.stopped:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *writer) loop(base tx) {
	defer close(w.stopped)
	for {
		var group []*job
		select {
		case j := <-w.jobs:
			group = w.gather(j)
		case <-w.stop:
			return
		}
		failed := commit(base, group)
		for _, j := range group {
			if failed != nil {
				j.err = fmt.Errorf("write to the database: %w", failed)
			} else if j.err == nil {
				w.wakes.Wake(j.tx.topics...)
			}
			close(j.done)
		}
	}
}

func (w *writer) gather(first *job) []*job {
	group := []*job{first}
	for len(group) < maxGroup {
		select {
		case j := <-w.jobs:
			group = append(group, j)
		default:
			return group
		}
	}
	return group
}

// commit runs each job under a savepoint, so that one's failure spares the rest.
func commit(base tx, group []*job) (err error) {
	if err := base.do("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = base.do("ROLLBACK") // SQLite has already rolled back after some errors
		}
	}()
	for _, j := range group {
		if err := base.do("SAVEPOINT job"); err != nil {
			return err
		}
		j.tx = base
		j.tx.now = time.Now().UnixMilli()
		if j.err = j.safely(); j.err != nil {
			if err := base.do("ROLLBACK TO job"); err != nil {
				return j.err
			}
		}
		if err := base.do("RELEASE job"); err != nil {
			return err
		}
	}
	return base.do("COMMIT")
}

func (j *job) safely() (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic in a write: %v", p)
		}
	}()
	return j.run(&j.tx)
}

func (w *writer) close() error {
	close(w.stop)
	<-w.stopped
	return errors.Join(w.conn.Close(), w.db.Close())
}
