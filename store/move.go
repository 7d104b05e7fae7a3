package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"respool/internal/search"
	"respool/internal/thread"
)

// maxMove replaces the limit on single statements, one of which copies a whole table.
const maxMove = 7 * 24 * time.Hour

// Moved says how many rows of a table are in PostgreSQL and were found equal.
type Moved struct {
	Table string
	Rows  int64
}

// MoveTo copies this SQLite database, to which nobody may be writing, into an unused PostgreSQL database, and adds
// shared values. It reads every row back, and commits only if all are equal. The tables are those that the schema has.
func (s *Store) MoveTo(ctx context.Context, url string, values map[string][]byte) (moved []Moved, err error) {
	config, err := postgresConfig(url, "move")
	if err != nil {
		return nil, err
	}
	config.RuntimeParams["idle_in_transaction_session_timeout"] = "0"
	if err := migratePostgres(ctx, config); err != nil {
		return nil, fmt.Errorf("open the database %s on %s: %w", config.Database, config.Host, err)
	}
	ctx, cancel := context.WithTimeout(ctx, maxMove)
	defer cancel()
	db := openPool(config, 1)
	defer func() { err = errors.Join(err, db.Close()) }()
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	target := &session{conn: conn}
	defer target.close(ctx)
	m := move{s.queries, &tx{queries: queries{target, postgresIndex{}}, execer: target, ctx: ctx}, conn}
	if moved, err = m.run(); err != nil {
		return nil, explainDisk(err)
	}
	for name, value := range values {
		if err := m.to.setSharedValue(name, value); err != nil {
			return nil, err
		}
	}
	err = m.to.do(`COMMIT`)
	target.committed = err == nil
	return moved, err
}

type move struct {
	from queries
	to   *tx
	conn *sql.Conn // to's
}

func (m move) run() (moved []Moved, err error) {
	if err := m.begin(); err != nil {
		return nil, err
	}
	tables, err := m.tables()
	if err != nil {
		return nil, err
	}
	for _, t := range slices.Backward(tables) {
		if err := m.to.do(`DELETE FROM ` + quoted(t.name)); err != nil { // what migrations put there
			return nil, err
		}
	}
	for _, t := range tables {
		if err := m.copy(t); err != nil {
			return nil, fmt.Errorf("copy the table %s: %w", t.name, err)
		}
	}
	if err := m.index(); err != nil {
		return nil, fmt.Errorf("build the search index: %w", err)
	}
	for _, t := range tables {
		rows, err := m.verify(t)
		if err != nil {
			return nil, fmt.Errorf("verify the table %s: %w", t.name, err)
		}
		moved = append(moved, Moved{t.name, rows})
		if err := m.to.do(`ANALYZE ` + quoted(t.name)); err != nil {
			return nil, err
		}
	}
	return moved, m.to.do(`ANALYZE search_messages, search_titles`)
}

func (m move) begin() error {
	// The lock on nodes keeps a server from starting on half a database.
	if err := errors.Join(m.to.do(`BEGIN`), m.to.do(`LOCK TABLE nodes`)); err != nil {
		return err
	}
	used, err := one(m.to.ctx, m.to.queries, scanValue[bool],
		`SELECT EXISTS (SELECT FROM nodes) OR EXISTS (SELECT FROM shared_values) OR EXISTS (SELECT FROM workspaces)`)
	if used {
		return errors.New("the PostgreSQL database has been used by Respool already; move into an empty one")
	}
	return err
}

// index builds the search index anew from the logs, as each database has its own kind. It keeps the order of hits.
func (m move) index() error {
	ctx := m.to.ctx
	hits, err := all(ctx, m.from, func(rows *sql.Rows, h *[2]string) error { return rows.Scan(&h[0], &h[1]) },
		`SELECT thread, message FROM search_messages ORDER BY id`)
	for _, hit := range hits {
		var message *thread.Message
		if message, err = m.from.Message(ctx, hit[0], hit[1], Now); err == nil {
			err = m.to.terms.addMessage(m.to, hit[0], hit[1], search.Terms(search.Text(message)))
		}
		if err != nil {
			return fmt.Errorf("thread %s: %w", hit[0], err)
		}
	}
	if err != nil {
		return err
	}
	titles, err := all(ctx, m.from, func(rows *sql.Rows, t *[2]string) error { return rows.Scan(&t[0], &t[1]) }, `SELECT thread, title FROM search_titles`)
	for _, title := range titles {
		if err := m.to.terms.setTitle(m.to, title[0], title[1]); err != nil {
			return err
		}
	}
	return err
}
