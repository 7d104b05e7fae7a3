package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strings"

	"respool/internal/search"
	"respool/internal/thread"
)

// index makes a message findable. It is called once, when the message's text is final.
func (l *Log) index(message string) error {
	if l.Thread.Purpose != thread.ForChat {
		return nil
	}
	m, err := l.Message(message)
	if err != nil {
		return err
	}
	terms := search.Terms(search.Text(m))
	if terms == "" {
		return nil
	}
	if err := l.tx.do(`INSERT INTO search_messages (thread, message) VALUES ($1, $2)`, l.Thread.ID, message); err != nil {
		return err
	}
	return l.tx.do(`INSERT INTO message_terms (rowid, terms) VALUES (last_insert_rowid(), $1)`, terms)
}

// indexTitle makes a thread findable by its title, if that has changed.
func (t *tx) indexTitle(th thread.Thread) error {
	if th.Purpose != thread.ForChat {
		return nil
	}
	changed, err := t.exec(t.ctx, `INSERT INTO search_titles (thread, title) VALUES ($1, $2)
		ON CONFLICT (thread) DO UPDATE SET title = $2 WHERE title <> $2`, th.ID, th.Title)
	if err != nil || changed == 0 {
		return err
	}
	return t.do(`INSERT OR REPLACE INTO title_terms (rowid, terms) VALUES ((SELECT id FROM search_titles WHERE thread = $1), $2)`,
		th.ID, search.Terms(th.Title))
}

// matchExpression writes a query for FTS5. Terms hold no quotes, so nothing in one is syntax.
func matchExpression(query search.Query) string {
	phrases := make([]string, len(query))
	for i, p := range query {
		phrases[i] = `"` + strings.Join(p.Terms, " ") + `"`
		if p.Prefix {
			phrases[i] += "*"
		}
	}
	return strings.Join(phrases, " ")
}

// Search finds messages in the threads that the person may see, newest first, and reports whether there are more.
// before is the Position of the last hit of the page before, or zero.
//
// Ranking would have to score every match; this order lets the index stop at the limit.
func (q queries) Search(ctx context.Context, query search.Query, before int64, limit int) (hits []search.Hit, more bool, err error) {
	if len(query) == 0 {
		return nil, false, nil
	}
	found, err := all(ctx, q, func(rows *sql.Rows, h *search.Hit) error { return rows.Scan(&h.Position, &h.Thread.ID, &h.Message) },
		`SELECT s.id, s.thread, s.message FROM message_terms CROSS JOIN search_messages s CROSS JOIN threads t
		WHERE message_terms MATCH $1 AND message_terms.rowid < $2 AND s.id = message_terms.rowid AND t.id = s.thread AND `+visibleTo("t", "$4")+`
		ORDER BY message_terms.rowid DESC LIMIT $3`, matchExpression(query), cmp.Or(before, Now), limit+1, viewer(ctx))
	if err != nil {
		return nil, false, err
	}
	for _, hit := range found[:min(len(found), limit)] {
		if err := q.describe(ctx, query, &hit); err == nil {
			hits = append(hits, hit)
		} else if !errors.Is(err, ErrNotFound) { // else deleted just now
			return nil, false, err
		}
	}
	return hits, len(found) > limit && len(hits) > 0, nil
}

func (q queries) describe(ctx context.Context, query search.Query, hit *search.Hit) error {
	m, err := q.Message(ctx, hit.Thread.ID, hit.Message, Now)
	if err != nil {
		return err
	}
	hit.Role, hit.At, hit.Snippet = m.Role, m.At, query.Snippet(m)
	hit.Thread, err = q.Thread(ctx, hit.Thread.ID)
	return err
}

// SearchTitles finds threads by their titles, the most recently active first.
func (q queries) SearchTitles(ctx context.Context, query search.Query, limit int) ([]thread.Thread, error) {
	if len(query) == 0 {
		return nil, nil
	}
	return all(ctx, q, scanThread, `SELECT `+threadColumns+` FROM threads WHERE id IN (
			SELECT s.thread FROM title_terms CROSS JOIN search_titles s WHERE title_terms MATCH $1 AND s.id = title_terms.rowid
		) AND `+visibleTo("threads", "$3")+` ORDER BY updated_at DESC, id LIMIT $2`, matchExpression(query), limit, viewer(ctx))
}
