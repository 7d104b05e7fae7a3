package handlers

import (
	"context"
	"errors"
	"time"

	"respool/store"
)

// A page renews its place among a thread's watchers with every other heartbeat. If its server dies, the place runs out.
const presenceRenewal, presenceLifetime = heartbeat + heartbeat/2, 4 * heartbeat

// presence is a stream's place among the watchers of a shared thread.
type presence struct {
	page    string // "" until it has one
	renewed time.Time
}

// attend takes or renews the viewer's place, if the page shows a shared thread.
func (v *viewer) attend() {
	if !v.shown.Thread.Shared || time.Since(v.presence.renewed) < presenceRenewal {
		return
	}
	if v.presence.page == "" {
		v.presence.page = store.NewID()
	}
	v.presence.renewed = time.Now()
	err := v.Store.Watch(ctx(v.c), v.thread, v.presence.page, presenceLifetime)
	if err != nil && !errors.Is(err, store.ErrNotFound) && ctx(v.c).Err() == nil {
		v.Log.Warn("cannot record who is watching", "thread", v.thread, "error", err)
	}
}

// leave gives the place up.
func (v *viewer) leave() {
	if v.presence.page == "" {
		return
	}
	parting, cancel := context.WithTimeout(context.WithoutCancel(ctx(v.c)), heartbeat)
	defer cancel()
	if err := v.Store.Unwatch(parting, v.thread, v.presence.page); err != nil {
		v.Log.Debug("a watcher's place is left to run out", "thread", v.thread, "error", err)
	}
}
