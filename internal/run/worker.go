package run

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"respool/internal/agent"
	"respool/internal/thread"
	"respool/store"
)

// settleRetry is the pause between attempts to log a run's end when the database refuses it.
const settleRetry = time.Second

// worker is the goroutine of a run.
type worker struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	done    chan struct{}
	thread  thread.Thread // as it was at the start
	lane    int
	message string
}

func (w *worker) wait(ctx context.Context) error {
	select {
	case <-w.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// launch starts the workers that the thread's log calls for. The slot is locked.
func (m *Manager) launch(s *slot, t thread.Thread) {
	for lane, run := range t.Runs {
		if run.Message == "" || run.Waiting || run.Agent == thread.SourceVoice || s.active[lane] != nil {
			continue
		}
		w := &worker{done: make(chan struct{}), thread: t, lane: lane, message: run.Message}
		w.ctx, w.cancel = context.WithCancelCause(m.ctx)
		if m.spawn(func() { m.work(w) }) {
			s.active[lane] = w
		}
	}
}

func (m *Manager) work(w *worker) {
	defer close(w.done)
	defer w.cancel(nil)
	rec := newRecorder(m.store, w.thread.ID, w.message, w.cancel, m.Asked)
	m.log.Debug("run started", "thread", w.thread.ID, "message", w.message)
	err := m.answer(w, rec)
	if lost := rec.close(); lost != nil {
		err = fmt.Errorf("the answer could not be saved: %w", lost)
	}
	for !m.settle(w, rec.seen(), err) {
		select {
		case <-time.After(settleRetry):
		case <-m.ctx.Done():
			return // the next start recovers it
		}
	}
}

func (m *Manager) answer(w *worker, rec *recorder) (err error) {
	defer func() {
		if p := recover(); p != nil {
			m.log.Error("agent panicked", "thread", w.thread.ID, "panic", p, "stack", string(debug.Stack()))
			err = errors.New("the agent crashed; the server's log has the details")
		}
	}()
	msg, err := rec.Message()
	if err != nil {
		return err
	}
	t := chosenFor(w.thread, msg)
	rec.source = thread.Speaker(msg.Agent)
	ctx, err := m.behalf(w.ctx, t, msg)
	if err != nil {
		return err
	}
	a, err := m.agents.Agent(ctx, t)
	if err != nil {
		return err
	}
	return a.Run(ctx, agent.Turn{Thread: t.ID, Earlier: m.earlier(w.ctx, t.ID, msg)}, rec)
}

// settle logs how the agent left the message, and reports whether that is done with.
func (m *Manager) settle(w *worker, seen int64, result error) bool {
	s, unlock := m.lock(w.thread.ID)
	defer unlock()
	stopped := errors.Is(context.Cause(w.ctx), errStopped)
	t, err := m.store.Update(context.WithoutCancel(w.ctx), w.thread.ID, func(l *store.Log) error { return m.conclude(l, w, seen, result) })
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		m.log.Error("cannot log the end of a run", "thread", w.thread.ID, "error", err)
		return false
	}
	s.active[w.lane] = nil
	if err != nil {
		return true // the thread was deleted
	}
	m.log.Debug("run settled", "thread", t.ID, "state", t.State, "result", result)
	m.launch(s, t)
	if !t.Writing(w.message) && !stopped {
		m.Settled(t, w.message)
	}
	if result == nil && t.TitleSource == thread.TitleFromText && w.lane == thread.Own && !t.Answering() {
		m.spawn(func() { m.name(t) })
	}
	return true
}

func (m *Manager) conclude(l *store.Log, w *worker, seen int64, result error) error {
	cause, waits := context.Cause(w.ctx), errors.Is(result, agent.ErrWaiting)
	switch {
	case errors.Is(cause, errStopped):
		return m.end(l, w.message, thread.RunEnd{Status: thread.Stopped})
	case errors.Is(cause, errShutdown) && result != nil:
		return interrupt(l, w.message, "The server was shut down while this answer was being written.")
	case result != nil && !waits:
		end := thread.RunEnd{Status: thread.Failed, Error: result.Error()}
		if _, cut := errors.AsType[agent.Cut](result); cut {
			end.Status = thread.Interrupted
		}
		return m.end(l, w.message, end)
	}

	// A decision or a steer that the agent has not seen leaves the thread running, for a new worker.
	unseen, err := l.MessageEvents(w.message, seen)
	news := func(e thread.Event) bool {
		_, steer := e.Data.(thread.Steer)
		return steer || waits && e.Source == thread.SourceUser
	}
	if err != nil || slices.ContainsFunc(unseen, news) {
		return err
	}
	if waits {
		return l.Append(w.message, thread.SourceServer, thread.RunWait{})
	}
	return m.end(l, w.message, thread.RunEnd{Status: thread.Done})
}
