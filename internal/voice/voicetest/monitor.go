package voicetest

import (
	"sync"
	"testing"
	"time"
)

// patience bounds every wait, so that a failure says what it waited for.
const patience = time.Minute

// monitor guards state that a connection changes and a test waits on.
type monitor struct {
	t       testing.TB
	mu      sync.Mutex
	changed chan struct{}
}

func newMonitor(t testing.TB) *monitor { return &monitor{t: t, changed: make(chan struct{})} }

func (m *monitor) change(fn func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	fn()
	close(m.changed)
	m.changed = make(chan struct{})
}

func read[T any](m *monitor, fn func() T) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	return fn()
}

// await calls met under the lock, after each change.
func (m *monitor) await(what string, met func() bool) {
	m.t.Helper()
	for late := time.After(patience); ; {
		m.mu.Lock()
		done, changed := met(), m.changed
		m.mu.Unlock()
		if done {
			return
		}
		select {
		case <-changed:
		case <-late:
			m.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// queue holds what the test has not taken yet.
type queue[T any] []T

func next[T any](m *monitor, q *queue[T], what string) (first T) {
	m.t.Helper()
	m.await(what, func() bool {
		if len(*q) == 0 {
			return false
		}
		first, *q = (*q)[0], (*q)[1:]
		return true
	})
	return first
}
