package store

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	channel = "respool"
	// notifyPause is the least time between two notifications of a node. What comes meanwhile is merged.
	notifyPause = 10 * time.Millisecond
	// maxPayload is below PostgreSQL's limit of 8000 bytes.
	maxPayload = 7900
	// pollEvery bounds how late a change is seen when its notification is lost.
	pollEvery = 5 * time.Second
)

// relay carries wake-ups to the other nodes. It does so after the commit, because NOTIFY
// inside a transaction makes all commits of the database take turns.
type relay struct {
	posting sync.Mutex
	outbox  map[string]struct{}
	posted  chan struct{}
	tried   func() // is told when an attempt to listen has succeeded or failed
}

// notification is a NOTIFY's payload. With no topics it stands for all.
type notification struct {
	Node   string   `json:"node"`
	Topics []string `json:"topics"`
}

// Announce wakes topics on every node, for a change that was made outside the store.
func (s *Store) Announce(topics ...string) {
	if s.node == nil {
		s.Wakes.Wake(topics...)
	} else {
		s.node.announce(topics...)
	}
}

// announce wakes topics here at once, and on the other nodes soon.
func (n *node) announce(topics ...string) {
	n.store.Wakes.Wake(topics...)
	n.posting.Lock()
	defer n.posting.Unlock()
	for _, topic := range topics {
		n.outbox[topic] = struct{}{}
	}
	select {
	case n.posted <- struct{}{}:
	default:
	}
}

func (n *node) notify(ctx context.Context) {
	for {
		select {
		case <-n.posted:
		case <-ctx.Done():
			return
		}
		if err := n.flush(context.WithoutCancel(ctx)); err != nil {
			n.log.Debug("cannot wake the other nodes, which will poll", "error", err)
		}
		pause(ctx, notifyPause, nil)
	}
}

func (n *node) flush(ctx context.Context) error {
	n.posting.Lock()
	topics := slices.Collect(maps.Keys(n.outbox))
	clear(n.outbox)
	n.posting.Unlock()
	if len(topics) == 0 {
		return nil
	}
	payload, err := json.Marshal(notification{n.id, topics})
	if len(payload) > maxPayload {
		payload, err = json.Marshal(notification{Node: n.id})
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, choreLimit)
	defer cancel()
	// A wake-up is worth no sync.
	_, err = n.db.ExecContext(ctx, `SELECT set_config('synchronous_commit', 'off', TRUE), pg_notify($1, $2)`, channel, string(payload))
	return err
}

func (n *node) listen(ctx context.Context) {
	for ok := true; ok; ok = pause(ctx, maxRetryPause, nil) {
		err := n.receive(ctx)
		if n.tried(); ctx.Err() == nil {
			n.log.Debug("not listening for wake-ups", "error", err)
		}
	}
}

func (n *node) receive(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, n.config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err = conn.Exec(ctx, `LISTEN `+channel); err == nil {
		n.store.Wakes.WakeAll() // for what happened while nobody listened
		n.tried()
	}
	for err == nil {
		var received *pgconn.Notification
		if received, err = conn.WaitForNotification(ctx); err == nil {
			n.deliver(received.Payload)
		}
	}
	return err
}

func (n *node) deliver(payload string) {
	var note notification
	switch err := json.Unmarshal([]byte(payload), &note); {
	case note.Node == n.id:
	case err != nil || len(note.Topics) == 0:
		n.store.Wakes.WakeAll()
	default:
		n.store.Wakes.Wake(note.Topics...)
	}
}

// poll wakes everything when anything was written, because a node can die between its commit and its notification.
func (n *node) poll(ctx context.Context) {
	for seen := ""; pause(ctx, pollEvery, nil); {
		chore, cancel := context.WithTimeout(ctx, choreLimit)
		state, err := one(chore, n.queries(), scanValue[string], `SELECT concat(sum(serial), ' ', max(at), ' ',
			(SELECT count(*) FROM leases WHERE node IS NULL)) FROM receipts`)
		if cancel(); err == nil && state != seen {
			seen = state
			n.store.Wakes.WakeAll()
		}
	}
}
