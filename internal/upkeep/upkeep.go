// Package upkeep does the database's chores: it expires old threads and unsent uploads, and finishes erasing deleted ones.
package upkeep

import (
	"context"
	"log/slog"
	"time"

	"respool/store"
)

const (
	expiryPeriod = time.Hour
	retryDelay   = time.Minute
	// uploadLifetime is how long an upload that no message carries is kept.
	uploadLifetime = 7 * 24 * time.Hour
)

// Start does the chores now and whenever they are due, until stop is called. A retention of zero keeps threads for ever.
func Start(db *store.Store, retention time.Duration, log *slog.Logger) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	erased, ended := db.Wakes.Watch(store.TopicErased), make(chan struct{})
	go func() {
		defer close(ended)
		defer erased.Close()
		for ctx.Err() == nil {
			pause := expiryPeriod
			if err := chores(ctx, db, retention, log); err != nil && ctx.Err() == nil {
				log.Warn("cannot finish erasing threads; will try again", "error", err)
				pause = retryDelay
			}
			select {
			case <-time.After(pause):
			case <-erased.C:
			case <-ctx.Done():
			}
		}
	}()
	return func() { cancel(); <-ended }
}

func chores(ctx context.Context, db *store.Store, retention time.Duration, log *slog.Logger) error {
	if retention > 0 {
		n, err := db.Expire(ctx, time.Now().Add(-retention))
		if n > 0 {
			log.Info("erased threads past their retention", "threads", n)
		}
		if err != nil {
			return err
		}
	}
	if err := db.ExpireUploads(ctx, time.Now().Add(-uploadLifetime)); err != nil {
		return err
	}
	return db.Scrub(ctx)
}
