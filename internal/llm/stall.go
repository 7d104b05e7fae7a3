package llm

import (
	"cmp"
	"context"
	"sync"
	"time"
)

// How long a Chain bears silence unless told otherwise. Both are long, because
// some providers send nothing while a model reasons or writes a tool call.
const (
	DefaultStall     = 3 * time.Minute
	DefaultFirstByte = 10 * time.Minute
)

// Alive tells the Chain that is running ctx, if any, that the provider has sent
// something. Adapters call it for all bytes, since most make no event.
func Alive(ctx context.Context) {
	if dog, ok := ctx.Value(watchdogKey{}).(*watchdog); ok {
		dog.feed()
	}
}

type watchdogKey struct{}

// watchdog cancels an attempt's context, with an *Error as the cause, when it
// has not been fed in time.
type watchdog struct {
	cancel context.CancelCauseFunc
	stall  time.Duration

	mu     sync.Mutex
	timer  *time.Timer
	limit  time.Duration
	paused bool
}

func watch(ctx context.Context, firstByte, stall time.Duration) (context.Context, *watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	dog := &watchdog{cancel: cancel, stall: cmp.Or(stall, DefaultStall), limit: cmp.Or(firstByte, DefaultFirstByte)}
	dog.timer = time.AfterFunc(dog.limit, dog.bark)
	return context.WithValue(ctx, watchdogKey{}, dog), dog
}

func (d *watchdog) bark() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.cancel(&Error{Class: ClassCutOff, Message: "The provider sent nothing for " + spoken(d.limit) + "."})
}

func (d *watchdog) feed() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.limit = d.stall
	if !d.paused {
		d.timer.Reset(d.limit)
	}
}

func (d *watchdog) pause() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.paused = true
	d.timer.Stop()
}

// resume restarts the clock; begun says that the reply has begun to arrive.
func (d *watchdog) resume(begun bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.paused = false
	if begun {
		d.limit = d.stall
	}
	d.timer.Reset(d.limit)
}

func (d *watchdog) stop() {
	d.pause()
	d.cancel(nil)
}
