package run

import (
	"context"
	"fmt"

	"respool/internal/thread"
	"respool/store"
)

// Recover settles what the last process left behind. A run that was under way is
// interrupted, unless it had asked for a decision; whatever was queued gets its turn.
func (m *Manager) Recover(ctx context.Context) error {
	busy, err := m.store.BusyThreads(ctx)
	if err != nil {
		return err
	}
	for _, threadID := range busy {
		var before, after thread.Thread
		err := m.change(ctx, threadID, func(l *store.Log) error {
			before = l.Thread
			for _, run := range before.Runs {
				if run.Message == "" {
					continue
				}
				if err := interrupt(l, run.Message, "The server stopped while this answer was being written."); err != nil {
					return err
				}
			}
			err := m.advance(l)
			after = l.Thread
			return err
		})
		if err != nil {
			return fmt.Errorf("recover thread %s: %w", threadID, err)
		}
		for _, run := range before.Runs {
			if run.Message != "" && !after.Writing(run.Message) {
				m.Settled(after, run.Message)
			}
		}
	}
	return nil
}

// interrupt settles a run that has no goroutine and will get none. It stays open only for a decision that can still be acted on.
func interrupt(l *store.Log, message, why string) error {
	msg, err := l.Message(message)
	if err != nil {
		return err
	}
	if err := closeTurns(l); err != nil {
		return err
	}
	var events []thread.Payload
	for _, b := range msg.Blocks {
		if b.Tool != nil && b.Tool.Status == thread.StepRunning {
			events = append(events, thread.ToolResult{Call: b.Tool.Call, Status: thread.StepUnknown,
				Output: b.Text + "\n[Outcome unknown: the server stopped while this call was running. It was not run again.]"})
		}
	}
	waits := false
	for _, a := range msg.OpenApprovals() {
		if a.Live {
			events = append(events, expiry(a.ID, a.Title, false)...)
		} else {
			waits = true
		}
	}
	if waits && msg.Status != thread.Waiting {
		events = append(events, thread.RunWait{})
	}
	if len(events) > 0 {
		err = l.Append(message, thread.SourceServer, events...)
	}
	if err != nil || waits {
		return err
	}
	return closeRun(l, message, thread.RunEnd{Status: thread.Interrupted, Error: why})
}
