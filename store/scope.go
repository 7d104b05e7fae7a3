package store

import (
	"cmp"
	"context"
	"errors"

	"respool/internal/account"
	"respool/internal/thread"
)

// Reads and writes are scoped to the person in their context: a thread that they may not see is
// ErrNotFound, and is in no list. A context without a person is the server's own, and sees everything.
// What is read by a thread's id, such as its events, relies on the caller having found the thread.

// viewer is the id of the person whom a query is scoped to, or "" for the server.
func viewer(ctx context.Context) string { return account.From(ctx).ID }

// actor is the person whom a new row belongs to.
func actor(ctx context.Context) string { return cmp.Or(viewer(ctx), account.Owner) }

// isShared is the condition that a row of threads, under that alias, is open to everyone. Only a chat can be.
func isShared(alias string) string {
	return `(` + alias + `.purpose = '' AND EXISTS (SELECT 1 FROM workspaces w WHERE w.id = ` + alias + `.workspace AND w.shared))`
}

// visibleTo is the condition that a row of threads may be seen by the viewer in that parameter.
func visibleTo(alias, parameter string) string {
	return `(` + parameter + ` = '' OR ` + alias + `.owner = ` + parameter + ` OR ` + isShared(alias) + `)`
}

func sees(ctx context.Context, t thread.Thread) bool {
	return viewer(ctx) == "" || t.VisibleTo(viewer(ctx))
}

// Admit returns ErrNotFound if the id is that of a thread which the person may not see, even one that is
// still being imported. An id that is not taken is admitted. guest says that the thread is someone else's.
func (q queries) Admit(ctx context.Context, id string) (guest bool, err error) {
	t, err := one(ctx, q, scanThread, `SELECT `+threadColumns+` FROM threads WHERE id = $1`, id)
	switch {
	case errors.Is(err, ErrNotFound):
		return false, nil
	case err == nil && !sees(ctx, t):
		return false, ErrNotFound
	}
	return viewer(ctx) != "" && t.Owner != viewer(ctx), err
}

// author is how a thread's log names the person in ctx.
func author(ctx context.Context, t thread.Thread) thread.Author {
	p := account.From(ctx)
	if p.ID == t.Owner && !t.Shared {
		return thread.Author{}
	}
	return thread.Author{ID: p.ID, Name: p.Name}
}

// For makes what fn appends another person's doing, as when their queued message has its turn.
func (l *Log) For(a thread.Author, fn func() error) error {
	defer func(was thread.Author) { l.by = was }(l.by)
	l.by = a
	return fn()
}

// CountOthersThreads counts the threads in a workspace that are not the person's, which sharing it would open.
func (q queries) CountOthersThreads(ctx context.Context, workspace string) (int, error) {
	return one(ctx, q, scanValue[int], `SELECT count(*) FROM threads WHERE workspace = $1 AND purpose = '' AND owner <> $2`, workspace, actor(ctx))
}
