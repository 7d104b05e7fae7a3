package run

import (
	"context"
	"errors"
	"fmt"

	"respool/internal/thread"
	"respool/store"
)

// Stop ends the thread's run, if it has one, and returns once that is on disk.
// The partial answer is kept, and the next queued message has its turn.
func (m *Manager) Stop(ctx context.Context, threadID string) error {
	s, unlock := m.lock(threadID)
	if w := s.active; w != nil {
		w.cancel(errStopped)
		unlock()
		return w.wait(ctx)
	}
	defer unlock()
	t, err := m.store.Update(ctx, threadID, func(l *store.Log) error {
		if l.Thread.State == thread.Idle {
			return nil
		}
		return m.end(l, thread.RunEnd{Status: thread.Stopped})
	})
	if err == nil {
		m.launch(s, t)
	}
	return err
}

// Delete erases a thread and ends its run.
func (m *Manager) Delete(ctx context.Context, threadID string) error {
	s, unlock := m.lock(threadID)
	defer unlock()
	err := m.store.DeleteThread(ctx, threadID)
	if err == nil && s.active != nil {
		s.active.cancel(errStopped)
	}
	return err
}

// DeleteWorkspace erases a workspace with its threads, and ends their runs.
func (m *Manager) DeleteWorkspace(ctx context.Context, id string) error {
	busy, err := m.store.BusyThreads(ctx)
	if err != nil {
		return err
	}
	for _, threadID := range busy {
		t, err := m.store.Thread(ctx, threadID)
		if err == nil && t.Workspace == id {
			err = m.Delete(ctx, threadID)
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return m.store.DeleteWorkspace(ctx, id)
}

// Recover settles what the last process left behind. A run that was under way is
// interrupted, unless it had asked for a decision; queued messages get their turn.
func (m *Manager) Recover(ctx context.Context) error {
	busy, err := m.store.BusyThreads(ctx)
	if err != nil {
		return err
	}
	for _, threadID := range busy {
		var cut string // the message that was being written
		var after thread.Thread
		err := m.change(ctx, threadID, func(l *store.Log) error {
			defer func() { after = l.Thread }()
			switch l.Thread.State {
			case thread.Idle:
				return dequeue(l)
			case thread.Running:
				cut = l.Thread.Leaf
				return m.interrupt(l, "The server stopped while this answer was being written.")
			default:
				return nil
			}
		})
		if err != nil {
			return fmt.Errorf("recover thread %s: %w", threadID, err)
		}
		if cut != "" && ended(after, cut) {
			m.Settled(after, cut)
		}
	}
	return nil
}

// interrupt settles a run that has lost its goroutine.
func (m *Manager) interrupt(l *store.Log, why string) error {
	msg, err := l.Message(l.Thread.Leaf)
	if err != nil {
		return err
	}
	for _, b := range msg.Blocks {
		if b.Tool != nil && b.Tool.Status == thread.StepRunning {
			unknown := thread.ToolResult{Call: b.Tool.Call, Status: thread.StepUnknown,
				Output: b.Text + "\n[Outcome unknown: the server stopped while this call was running. It was not run again.]"}
			if err := l.Append(msg.ID, thread.SourceServer, unknown); err != nil {
				return err
			}
		}
	}
	if len(msg.OpenApprovals()) > 0 {
		return l.Append(msg.ID, thread.SourceServer, thread.RunWait{})
	}
	return m.end(l, thread.RunEnd{Status: thread.Interrupted, Error: why})
}

// end closes the thread's run. The next one starts in the same write, so that a
// thread with a queue is never seen idle.
func (m *Manager) end(l *store.Log, end thread.RunEnd) error {
	if err := l.Append(l.Thread.Leaf, thread.SourceServer, end); err != nil || m.ctx.Err() != nil {
		return err
	}
	return dequeue(l)
}
