package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"respool/migrations"
)

// A node has this many connections for reads, as many for writes, and three of its own.
const poolSize = 6

// The keys of advisory locks. Each is paired with the schema, so that installations in one database do not meet.
const (
	lockMigrations = `1919251312, hashtext(current_schema())`
	lockWrites     = `1919251313, hashtext(current_schema())`
)

// OpenPostgres connects to the PostgreSQL database at a URL, migrates it, and joins the nodes that use it.
// Reads and writes wait out a short absence of the database, but hardly at all once ctx has ended.
func OpenPostgres(ctx context.Context, url string, log *slog.Logger) (*Store, error) {
	id := NewID()
	config, err := postgresConfig(url, id)
	if err != nil {
		return nil, err
	}
	s, wait := &Store{readers: openPool(config, poolSize)}, patience{ctx.Done()}
	s.queries = queries{postgresReader{s.readers, wait}, postgresIndex{}}
	s.node = &node{id: id, store: s, config: config, db: openPool(config, 2), log: log, leases: map[int64]*Lease{}}
	s.leases, s.room.reserve, s.room.freed = s.node, reserveTable{s.node.db}, s.Wakes.Watch(topicRoom)
	s.writer = newPostgresWriter(openPool(config, poolSize), s.node, wait)
	if err = migratePostgres(ctx, config); err == nil {
		err = s.node.join(ctx)
	}
	if err != nil {
		err = fmt.Errorf("open the database %s on %s: %w", config.Database, config.Host, err)
		return nil, errors.Join(err, s.readers.Close(), s.node.db.Close(), s.writer.close())
	}
	return s, nil
}

// Shared reports whether other servers may be using the database.
func (s *Store) Shared() bool { return s.node != nil }

func postgresConfig(url, node string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's own words may quote the password.
		return nil, errors.New("the database URL is not valid, or names a file that cannot be read; it has the form postgres://user:password@host:5432/name?sslmode=require")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	dialer := net.Dialer{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 5 * time.Second, Interval: 2 * time.Second, Count: 3}}
	config.DialFunc = dialer.DialContext
	config.RuntimeParams["application_name"] = applicationPrefix + node
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.RuntimeParams["default_transaction_isolation"] = "read committed"
	// A node that is paused in mid-write must not keep its locks.
	config.RuntimeParams["idle_in_transaction_session_timeout"] = "5s"
	config.RuntimeParams["jit"] = "off" // compiling takes longer than any of our queries
	return config, nil
}

func openPool(config *pgx.ConnConfig, size int) *sql.DB {
	db := sql.OpenDB(connector{stdlib.GetConnector(*config)})
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return db
}

// migratePostgres holds a lock throughout, so that nodes that start together take turns.
// Goose's own lock would not cover the making of its table.
func migratePostgres(ctx context.Context, config *pgx.ConnConfig) (err error) {
	db := openPool(config, 1)
	defer func() { err = errors.Join(err, db.Close()) }()
	lock, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close(ctx)) }()
	if encoding := lock.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" {
		return fmt.Errorf("its encoding is %s; create it with ENCODING 'UTF8'", encoding)
	}
	// A backup shares the lock for as long as it takes, so only a node with something to migrate asks for all of it.
	if _, err := lock.Exec(ctx, `SELECT pg_advisory_lock_shared(`+lockMigrations+`)`); err != nil {
		return err
	}
	if version, err := versionOn(ctx, lock); err != nil || version == latestVersion() {
		return err
	}
	if _, err := lock.Exec(ctx, `SELECT pg_advisory_unlock_shared(`+lockMigrations+`); SELECT pg_advisory_lock(`+lockMigrations+`)`); err != nil {
		return err
	}
	return migrate(ctx, db, goose.DialectPostgres, migrations.Postgres())
}
