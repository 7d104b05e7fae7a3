package store

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"

	"respool/internal/thread"
)

// Now is the seq that means "as it stands".
const Now int64 = math.MaxInt64

const eventColumns = `seq, message, kind, source, at, data, person, person_name`

func scanEvent(rows *sql.Rows, e *thread.Event) error {
	var kind string
	var data sql.RawBytes
	err := rows.Scan(&e.Seq, &e.Message, &kind, &e.Source, &e.At, &data, &e.By.ID, &e.By.Name)
	if err != nil {
		return err
	}
	if e.Data, err = thread.Decode(kind, data); err != nil {
		return fmt.Errorf("event %d: %w", e.Seq, err)
	}
	return nil
}

// unpack expands rows and keeps the events in (after, upTo]. A packed row has the
// seq of its last delta, so it may begin before a query's lower bound.
func unpack(rows []thread.Event, after, upTo int64) []thread.Event {
	events := make([]thread.Event, 0, len(rows))
	for _, row := range rows {
		events = thread.Unpack(events, row)
	}
	return slices.DeleteFunc(events, func(e thread.Event) bool { return e.Seq <= after || e.Seq > upTo })
}

// Events returns the next events after a seq, in order and without gaps. It reads
// at most limit rows, each of which may hold many deltas.
func (q queries) Events(ctx context.Context, threadID string, after int64, limit int) ([]thread.Event, error) {
	rows, err := all(ctx, q, scanEvent, `SELECT `+eventColumns+` FROM events WHERE thread = $1 AND seq > $2 ORDER BY seq LIMIT $3`, threadID, after, limit)
	return unpack(rows, after, Now), err
}

// MessageEvents returns the events of one message whose seqs lie in (after, upTo].
func (q queries) MessageEvents(ctx context.Context, threadID, message string, after, upTo int64) ([]thread.Event, error) {
	rows, err := all(ctx, q, scanEvent, `SELECT `+eventColumns+` FROM events WHERE thread = $1 AND message = $2 AND seq > $3 ORDER BY seq`, threadID, message, after)
	return unpack(rows, after, upTo), err
}

// Advance folds into m its events up to a seq. m is a message that was folded
// earlier, or one with only its ID set.
func (q queries) Advance(ctx context.Context, threadID string, m *thread.Message, upTo int64) error {
	events, err := q.MessageEvents(ctx, threadID, m.ID, m.LastSeq, upTo)
	for _, e := range events {
		m.Apply(e)
	}
	if err == nil && m.LastSeq == 0 {
		return ErrNotFound
	}
	return err
}

// Message folds a message as it stood at a seq.
func (q queries) Message(ctx context.Context, threadID, id string, at int64) (*thread.Message, error) {
	m := &thread.Message{ID: id}
	return m, q.Advance(ctx, threadID, m, at)
}

// Queue returns the messages that wait their turn, oldest first.
func (q queries) Queue(ctx context.Context, threadID string) ([]*thread.Message, error) {
	rows, err := all(ctx, q, scanEvent, `SELECT `+eventColumns+` FROM events WHERE thread = $1 AND message IN
		(SELECT id FROM messages WHERE thread = $1 AND queued_seq IS NOT NULL) ORDER BY +seq`, threadID)
	return thread.Fold(rows), err
}

// QueueAt is Queue as it stood at a seq.
func (q queries) QueueAt(ctx context.Context, threadID string, at int64) ([]*thread.Message, error) {
	rows, err := all(ctx, q, scanEvent, `SELECT e.seq, e.message, e.kind, e.source, e.at, e.data, e.person, e.person_name FROM messages m CROSS JOIN events e
		WHERE m.thread = $1 AND (m.seq IS NULL OR m.seq > $2) AND e.thread = $1 AND e.message = m.id AND e.seq <= $2 ORDER BY +e.seq`, threadID, at)
	return slices.DeleteFunc(thread.Fold(rows), func(m *thread.Message) bool { return m.Status != thread.Queued }), err
}
