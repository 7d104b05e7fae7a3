// Package opencode attaches to a running "opencode serve", over HTTP and server-sent events.
package opencode

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"respool/internal/agent/external"
)

// Adapter implements external.Adapter, Prober, Lister and Deleter.
type Adapter struct {
	// Patience is how long a server may be out of reach during a turn. Zero is a minute.
	Patience time.Duration
	// Silence is how long a stream may be silent before it is taken for dead. Zero is three of the server's heartbeats.
	Silence time.Duration
}

// Connect implements external.Adapter.
func (a Adapter) Connect(ctx context.Context, t external.Target) (external.Conn, error) {
	api, err := newClient(t)
	if err != nil {
		return nil, err
	}
	var s session
	if t.Session == "" {
		s, err = post[session](ctx, api, "/session", struct{}{})
	} else {
		s, err = get[session](ctx, api, sessionPath(t.Session, ""))
		err = goneIfMissing(err)
	}
	if err == nil && s.ID == "" {
		err = errNotOpenCode
	}
	c := &conn{
		api: api, session: s.ID, mode: t.Mode, vouched: t.AsksFirst, board: newBoard(s.ID, t.BoardURL, t.BoardToken), log: t.Log,
		patience: cmp.Or(a.Patience, time.Minute), silence: cmp.Or(a.Silence, 35*time.Second),
	}
	if err == nil {
		err = c.guard(ctx)
	}
	if err != nil {
		api.close()
		return nil, err
	}
	return c, nil
}

// Probe implements external.Prober.
func (Adapter) Probe(ctx context.Context, t external.Target) (string, error) {
	api, err := newClient(t)
	if err != nil {
		return "", err
	}
	defer api.close()
	health, err := get[struct {
		Version string `json:"version"`
	}](ctx, api, "/global/health")
	if err == nil && health.Version == "" || errors.Is(err, errMissing) {
		err = errNotOpenCode
	}
	return "OpenCode " + health.Version, err
}

// Sessions implements external.Lister. It leaves out those of subagents, and the archived.
func (Adapter) Sessions(ctx context.Context, t external.Target) ([]external.Session, error) {
	api, err := newClient(t)
	if err != nil {
		return nil, err
	}
	defer api.close()
	found, err := get[[]session](ctx, api, "/session?roots=true&limit=100")
	var sessions []external.Session
	for _, s := range found {
		if s.Parent == "" && s.Time.Archived == 0 {
			sessions = append(sessions, external.Session{ID: s.ID, Title: s.Title, Updated: time.UnixMilli(s.Time.Updated)})
		}
	}
	slices.SortStableFunc(sessions, func(a, b external.Session) int { return b.Updated.Compare(a.Updated) })
	return sessions, err
}

// DeleteSession implements external.Deleter.
func (Adapter) DeleteSession(ctx context.Context, t external.Target) error {
	api, err := newClient(t)
	if err != nil {
		return err
	}
	defer api.close()
	if _, err := exchange[ignored](ctx, api, http.MethodDelete, sessionPath(t.Session, ""), nil); !errors.Is(err, errMissing) {
		return err
	}
	return nil
}

func goneIfMissing(err error) error {
	if errors.Is(err, errMissing) {
		return external.ErrSessionGone
	}
	return err
}
