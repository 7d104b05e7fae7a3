package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"strconv"

	"respool/internal/thread"
)

const selectPending = `SELECT a.id, a.thread, t.title, a.message, a.at, a.request FROM approvals a CROSS JOIN threads t WHERE t.id = a.thread`

func scanPending(rows *sql.Rows, p *thread.Pending) error {
	var request sql.RawBytes
	if err := rows.Scan(&p.ID, &p.Thread, &p.ThreadTitle, &p.Message, &p.At, &request); err != nil {
		return err
	}
	return json.Unmarshal(request, &p.ApprovalRequest)
}

// Approvals returns a thread's open approvals, oldest first.
func (q queries) Approvals(ctx context.Context, threadID string) ([]thread.Pending, error) {
	return all(ctx, q, scanPending, selectPending+` AND a.thread = $1 ORDER BY length(a.id), a.id`, threadID)
}

// attended leaves out the help assistant's threads, and the trials of evals, whose requests are answered by the server.
const attended = ` AND t.purpose = '' AND `

// Inbox returns the oldest open approvals of the threads that the person may see.
func (q queries) Inbox(ctx context.Context, limit int) ([]thread.Pending, error) {
	return all(ctx, q, scanPending, selectPending+attended+visibleTo("t", "$2")+` ORDER BY a.at, length(a.id), a.id LIMIT $1`, limit, viewer(ctx))
}

// InboxSize counts the open approvals of the threads that the person may see.
func (q queries) InboxSize(ctx context.Context) (int, error) {
	return one(ctx, q, scanValue[int], `SELECT count(*) FROM approvals a CROSS JOIN threads t WHERE t.id = a.thread`+attended+visibleTo("t", "$1"), viewer(ctx))
}

// AddRule stores a standing permission for the thread's workspace.
func (l *Log) AddRule(r thread.Rule) error {
	l.tx.wake(TopicSettings)
	return l.tx.do(`INSERT INTO rules (workspace, tool, scope) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, l.Thread.Workspace, r.Tool, r.Scope)
}

// Rules lists a workspace's standing permissions.
func (q queries) Rules(ctx context.Context, workspace string) ([]thread.Rule, error) {
	return all(ctx, q, func(rows *sql.Rows, r *thread.Rule) error { return rows.Scan(&r.Tool, &r.Scope) },
		`SELECT tool, scope FROM rules WHERE workspace = $1 ORDER BY tool, scope`, workspace)
}

// DeleteRule revokes a standing permission, if it exists.
func (s *Store) DeleteRule(ctx context.Context, workspace string, r thread.Rule) error {
	return s.write(ctx, func(tx *tx) error {
		tx.wake(TopicSettings)
		return tx.do(`DELETE FROM rules WHERE workspace = $1 AND tool = $2 AND scope = $3`, workspace, r.Tool, r.Scope)
	})
}

// WasAsked reports whether id is that of an approval of this thread, open or not.
func (l *Log) WasAsked(id string) (bool, error) {
	seq, err := strconv.ParseInt(id, 10, 64)
	if err != nil {
		return false, nil //nolint:nilerr // an id that is no number names no approval
	}
	return one(l.tx.ctx, l.tx.queries, scanValue[bool], `SELECT EXISTS (SELECT 1 FROM events WHERE thread = $1 AND seq = $2 AND kind = $3)`,
		l.Thread.ID, seq, thread.ApprovalRequest{}.Kind())
}
