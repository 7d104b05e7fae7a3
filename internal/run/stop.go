package run

import (
	"context"
	"errors"

	"respool/internal/thread"
	"respool/store"
)

// Stop ends the thread's runs, delegated ones too, and returns once that is on disk.
// Partial answers are kept, and the next queued message has its turn.
func (m *Manager) Stop(ctx context.Context, threadID string) error {
	s, unlock := m.lock(threadID)
	workers := s.cancel()
	t, err := m.store.Update(context.WithoutCancel(ctx), threadID, func(l *store.Log) error {
		if err := dropRequests(l); err != nil {
			return err
		}
		for lane, run := range l.Thread.Runs {
			if run.Message != "" && workers[lane] == nil {
				if err := m.end(l, run.Message, thread.RunEnd{Status: thread.Stopped}); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err == nil {
		m.launch(s, t)
	}
	unlock()
	for _, w := range workers {
		if w != nil && err == nil {
			err = w.wait(ctx)
		}
	}
	return err
}

// cancel tells the slot's workers to stop, and returns them.
func (s *slot) cancel() [2]*worker {
	for _, w := range s.active {
		if w != nil {
			w.cancel(errStopped)
		}
	}
	return s.active
}

// Delete erases a thread and ends its runs.
func (m *Manager) Delete(ctx context.Context, threadID string) error {
	s, unlock := m.lock(threadID)
	defer unlock()
	err := m.store.DeleteThread(ctx, threadID)
	if err == nil {
		s.cancel()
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

// end closes a run, and starts what was waiting for it.
func (m *Manager) end(l *store.Log, message string, end thread.RunEnd) error {
	if err := closeRun(l, message, end); err != nil {
		return err
	}
	return m.advance(l)
}

func closeRun(l *store.Log, message string, end thread.RunEnd) error {
	delegated := l.Thread.Runs[thread.Delegated].Message == message
	if err := l.Append(message, thread.SourceServer, end); err != nil || !delegated {
		return err
	}
	return endRequest(l, message)
}
