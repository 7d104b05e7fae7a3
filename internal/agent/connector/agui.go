package connector

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/google/uuid"

	"respool/internal/agent"
	"respool/internal/agent/external"
)

// maxUnanswered ends the exchange with an agent that insists, as it might for ever in an eval, which nobody attends.
const maxUnanswered = 5

// AGUI speaks the Agent-User Interaction protocol, over server-sent events.
type AGUI struct{ endpoint }

// Call implements external.Connector. A run that ends in interrupts is resumed once a person has answered them.
func (AGUI) Call(ctx context.Context, t external.Target, r external.Request, out *external.Emitter) error {
	input := inputOf(t, r)
	for inVain := 0; inVain < maxUnanswered; {
		input.RunID = uuid.NewString()
		run := newRun(input, out)
		if err := run.stream(ctx, t); err != nil || len(run.interrupts) == 0 {
			return err
		}
		input = run.input
		input.Resume = nil
		for _, i := range run.interrupts {
			input.Resume = append(input.Resume, i.ask(ctx, out))
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if !slices.ContainsFunc(input.Resume, func(r resumption) bool { return r.Status != unanswered }) {
			inVain++
		}
	}
	return errors.New("it keeps asking questions that get no answer")
}

func (r *run) stream(ctx context.Context, t external.Target) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(t.TimeLimit(), func() { cancel(fmt.Errorf("it was silent for %s", t.TimeLimit())) })
	defer silence.Stop()
	res, err := post(ctx, t, "text/event-stream", encode(r.input))
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if hasType(res, "application/json") || hasType(res, "text/html") {
		said, _ := io.ReadAll(io.LimitReader(res.Body, 64<<10))
		return external.Noisy{Err: errors.New("its reply is not a stream of AG-UI events. Check its URL and its kind"), Output: string(said)}
	}
	lines := bufio.NewScanner(res.Body)
	lines.Buffer(nil, maxReply)
	var data []byte
	for more := true; more && !r.finished; {
		more = lines.Scan()
		silence.Reset(t.TimeLimit())
		if value, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok && more {
			data = append(append(data, value...), '\n')
		}
		switch {
		case len(data) > maxReply || errors.Is(lines.Err(), bufio.ErrTooLong):
			return errTooLarge
		case more && len(lines.Bytes()) > 0, len(bytes.TrimSpace(data)) == 0, !more && !json.Valid(data):
			continue
		}
		if err := r.read(data); err != nil {
			return err
		}
		data = data[:0]
	}
	if !r.finished {
		return agent.Cut{Err: cmp.Or(context.Cause(ctx), errors.New("its stream ended before RUN_FINISHED"))}
	}
	return nil
}
