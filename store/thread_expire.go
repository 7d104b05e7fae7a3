package store

import (
	"context"
	"time"

	"respool/internal/thread"
)

// DeleteIdleThreads erases everyone's threads of a purpose that are not running and were last active before a moment.
func (s *Store) DeleteIdleThreads(ctx context.Context, purpose thread.Purpose, before time.Time) error {
	const idle = ` FROM threads WHERE purpose = $1 AND status <> 'running' AND updated_at < $2`
	ids, err := all(ctx, s.queries, scanValue[string], `SELECT id`+idle, purpose, before.UnixMilli())
	if err != nil || len(ids) == 0 {
		return err
	}
	return s.erase(ctx, tracesOf(purpose), func(tx *tx) error {
		for _, id := range ids {
			tx.wake(id)
			if err := tx.do(`DELETE`+idle+` AND id = $3`, purpose, before.UnixMilli(), id); err != nil {
				return err
			}
		}
		return nil
	})
}

// expiryBatch keeps each write of Expire short.
const expiryBatch = 20

// Expire erases the chats that have been here and quiet since before a time and are not pinned, and returns how many.
// It leaves their traces for Scrub.
func (s *Store) Expire(ctx context.Context, before time.Time) (total int, err error) {
	const expired = `purpose = '' AND NOT pinned AND status = 'idle' AND updated_at < $1 AND imported_at < $1`
	for {
		var ids []string
		err := s.write(ctx, func(tx *tx) (err error) {
			// The condition is repeated for PostgreSQL, where a thread can wake between the choice and the deletion.
			ids, err = all(tx.ctx, tx.queries, scanValue[string],
				`DELETE FROM threads WHERE `+expired+` AND id IN (SELECT id FROM threads WHERE `+expired+` LIMIT $2) RETURNING id`, before.UnixMilli(), expiryBatch)
			if err != nil || len(ids) == 0 {
				return err
			}
			tx.wake(append(ids, TopicThreads)...)
			return tx.noteTraces(inIndexAndLog)
		})
		if err != nil || len(ids) == 0 {
			return total, err
		}
		total += len(ids)
	}
}
