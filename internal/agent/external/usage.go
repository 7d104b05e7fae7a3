package external

import (
	"context"

	"respool/internal/thread"
)

// count adds a turn that is over to the usage of the person in ctx. What the agent has not reported is estimated
// from what it was given, of which prompt is the tokens, and from what it wrote. One that failed before it began has used nothing.
func (e *Emitter) count(ctx context.Context, model string, prompt int, failed bool) {
	var used thread.Usage
	if e.end.Usage != nil {
		used = *e.end.Usage
	}
	if used.Input+used.Output == 0 {
		if failed && !e.began {
			return
		}
		used.Input, used.Output = prompt, e.written.Tokens()
		if e.end.Context != nil {
			used.Input = max(prompt, e.end.Context.Used)
		}
	}
	opts, def := e.run.pool.opts, e.run.def
	if err := opts.Store.AddUsage(ctx, def.Kind+"/"+model, used); err != nil {
		opts.Log.Warn("cannot count an agent's turn", "agent", def.Name, "error", err)
	}
}
