package run

import (
	"context"

	"respool/internal/fault"
	"respool/internal/thread"
	"respool/store"
)

// BranchNotice marks the place in a branch where the copy ends.
const BranchNotice = "Branched here. What is above is a copy from another version of this answer."

// Fork says what a branch from some moment would keep.
type Fork struct {
	// Kept is the answer as it stood at the step boundary, which is at Kept.LastSeq.
	Kept *thread.Message

	events []thread.Event // Kept's
	asked  map[string]thread.ApprovalRequest
}

// Fork finds the last step boundary, at or before a seq, of the answer that was the newest message then.
func (m *Manager) Fork(ctx context.Context, threadID string, at int64) (Fork, error) {
	t, err := m.store.Thread(ctx, threadID)
	if err != nil {
		return Fork{}, err
	}
	if at < 1 || at > t.Seq {
		return Fork{}, fault.New(fault.Invalid, "This thread has no event %d. Its last is %d.", at, t.Seq)
	}
	id, err := m.store.Newest(ctx, threadID, "", at)
	if err != nil {
		return Fork{}, err
	}
	events, err := m.store.MessageEvents(ctx, threadID, id, 0, store.Now)
	if err != nil {
		return Fork{}, err
	}
	f := Fork{events: events[:boundary(events, at)], asked: toolRequests(events)}
	if len(f.events) == 0 {
		return Fork{}, fault.New(fault.Invalid, "Only an answer can be branched. Move on to a moment after it has begun.")
	}
	if f.Kept = thread.Fold(f.events)[0]; f.Kept.Request != "" {
		return Fork{}, fault.New(fault.Invalid, "A delegated task cannot be branched. Move to a moment before it began, or to a later answer.")
	}
	return f, nil
}

// Branch continues an answer from its last step boundary at or before a seq, in a sibling that
// begins with a copy of it. The built-in agent goes on, with the model and the preset for this
// run alone where they are set. No call of the copy runs unless a person allows it anew.
func (m *Manager) Branch(ctx context.Context, threadID string, at int64, model, preset string) (message string, err error) {
	f, err := m.Fork(ctx, threadID, at)
	if err != nil {
		return "", err
	}
	message = store.NewID()
	return message, m.request(ctx, threadID, func(l *store.Log) error {
		if l.Thread.State != thread.Idle {
			return errBusy()
		}
		start := thread.RunStart{Parent: f.Kept.Parent, Model: model, Preset: preset, From: f.Kept.LastSeq}
		if err := l.Append(message, thread.SourceServer, start); err != nil {
			return err
		}
		copied := f.copy(message, l.Thread.Seq+1)
		if len(copied) == 0 {
			return nil
		}
		if err := l.AppendCopies(copied); err != nil {
			return err
		}
		return l.Append(message, thread.SourceServer, append([]thread.Payload{thread.Notice{Text: BranchNotice}}, f.settle()...)...)
	})
}
