package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// queries are the reads, which work on the pool and inside a write alike.
type queries struct {
	reader
	terms termIndex
}

// reader runs a query and gives its rows to consume, perhaps more than once.
type reader interface {
	read(ctx context.Context, consume func(*sql.Rows) error, query string, args ...any) error
}

// execer runs a statement and returns how many rows it changed.
type execer interface {
	exec(ctx context.Context, query string, args ...any) (int64, error)
}

// statements prepares each query once. SQLite takes longer to parse most of
// ours than to run them.
type statements struct {
	db interface {
		PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	}
	prepared sync.Map
}

func (s *statements) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := s.prepared.Load(query); ok {
		return stmt.(*sql.Stmt), nil
	}
	stmt, err := s.db.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	if earlier, raced := s.prepared.LoadOrStore(query, stmt); raced {
		return earlier.(*sql.Stmt), stmt.Close()
	}
	return stmt, nil
}

func (s *statements) exec(ctx context.Context, query string, args ...any) (int64, error) {
	stmt, err := s.prepare(ctx, query)
	if err != nil {
		return 0, err
	}
	result, err := stmt.ExecContext(ctx, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// read is not interrupted, as queries are short: the driver would start a goroutine for each to watch ctx.
func (s *statements) read(ctx context.Context, consume func(*sql.Rows) error, query string, args ...any) error {
	ctx = context.WithoutCancel(ctx)
	stmt, err := s.prepare(ctx, query)
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(ctx, args...)
	return drain(rows, err, consume)
}

// drain takes the results of a QueryContext.
func drain(rows *sql.Rows, err error, consume func(*sql.Rows) error) error {
	if err != nil {
		return err
	}
	return errors.Join(consume(rows), rows.Err(), rows.Close())
}

// all scans every row of a query.
func all[T any](ctx context.Context, q queries, scan func(*sql.Rows, *T) error, query string, args ...any) (out []T, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	err = q.read(ctx, func(rows *sql.Rows) (err error) {
		for out = nil; err == nil && rows.Next(); {
			var row T
			err = scan(rows, &row)
			out = append(out, row)
		}
		return err
	}, query, args...)
	return out, err
}

// one scans the first row of a query, or returns ErrNotFound.
func one[T any](ctx context.Context, q queries, scan func(*sql.Rows, *T) error, query string, args ...any) (T, error) {
	var zero T
	rows, err := all(ctx, q, scan, query, args...)
	if err != nil {
		return zero, err
	}
	if len(rows) == 0 {
		return zero, ErrNotFound
	}
	return rows[0], nil
}

func scanValue[T any](rows *sql.Rows, v *T) error { return rows.Scan(v) }
