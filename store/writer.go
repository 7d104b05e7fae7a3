package store

import (
	"context"
	"errors"
	"fmt"

	"respool/internal/thread"
)

// tx is one caller's transaction, or its share of a group commit.
type tx struct {
	queries
	execer
	ctx    context.Context
	now    int64
	node   *node // nil on SQLite
	topics []string
	ending []func(committed bool)
	// publish, if set, is called on SQLite between the commit and the wake-ups.
	publish func()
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

// atEnd has fn told how a PostgreSQL transaction ended.
func (t *tx) atEnd(fn func(committed bool)) { t.ending = append(t.ending, fn) }

func (t *tx) end(committed bool) {
	for _, fn := range t.ending {
		fn(committed)
	}
	t.ending = nil
}

// Thread returns a thread's row, which no other write can change until this one has ended.
func (t *tx) Thread(ctx context.Context, id string) (thread.Thread, error) {
	if t.node != nil {
		if err := t.change(ErrNotFound, `SELECT FROM threads WHERE id = $1 FOR NO KEY UPDATE`, id); err != nil {
			return thread.Thread{}, err
		}
	}
	return t.queries.Thread(ctx, id)
}

// job is one write.
type job struct {
	run func(*tx) error
	// rowLocked says that run locks the row that it depends on, and so may overlap with other writes.
	rowLocked bool
	// grows says that the write is to be refused while the disk is all but full.
	grows bool
	// bare spares the job a savepoint, which copies each page that it touches. If it fails, other than with
	// errNoSuchMessage before it has written, its whole group is undone and run again with savepoints.
	bare bool

	tx   tx
	err  error
	done chan struct{}
}

func (j *job) safely() (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic in a write: %v", p)
		}
	}()
	return j.run(&j.tx)
}

// writer commits jobs and then wakes their topics.
type writer interface {
	write(ctx context.Context, j *job) error
	close() error
}

// write runs fn in a transaction and returns once its changes are on disk, or undone. ctx only limits
// the wait for a turn, so the result is in doubt only with ErrUnreachable. After a lost connection, a deadlock,
// a full disk or another write's failure fn is run again, so it must not use up or add to anything outside itself.
func (s *Store) write(ctx context.Context, fn func(*tx) error) error {
	return s.submit(ctx, &job{run: fn})
}

// writeBulk is write for what takes up room.
func (s *Store) writeBulk(ctx context.Context, fn func(*tx) error) error {
	return s.submit(ctx, &job{run: fn, grows: true})
}

func (s *Store) submit(ctx context.Context, j *job) error {
	if j.grows {
		if err := s.room.ensure(ctx); err != nil {
			return err
		}
	}
	err := s.writer.write(ctx, j)
	if diskFault(err) != nil {
		failed := s.room.release(ctx)
		if s.Announce(topicRoom); failed != nil || j.grows {
			return errors.Join(explainDisk(err), failed)
		}
		err = s.writer.write(ctx, j)
	}
	return explainDisk(err)
}
