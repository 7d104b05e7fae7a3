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
	return s.write(ctx, func(tx *tx) error {
		for _, id := range ids {
			tx.wake(id)
			if err := tx.do(`DELETE`+idle+` AND id = $3`, purpose, before.UnixMilli(), id); err != nil {
				return err
			}
		}
		return nil
	})
}
