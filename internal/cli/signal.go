package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echoWindow is how long further signals count as the first. A wrapper such as timeout or npm passes a signal on to
// its child, which also gets it as a member of the process group.
const echoWindow = time.Second

// UntilSignal returns a context that ends on Ctrl-C or SIGTERM. A later signal ends the process at once.
func UntilSignal() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() { time.AfterFunc(echoWindow, stop) })
	return ctx
}
