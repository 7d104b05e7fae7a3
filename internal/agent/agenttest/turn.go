package agenttest

import (
	"slices"

	"respool/internal/agent"
	"respool/internal/thread"
)

// Turn returns a turn below the messages, which are given oldest first.
func Turn(earlier ...*thread.Message) agent.Turn {
	return agent.Turn{Thread: "thread", Earlier: func(yield func(*thread.Message, error) bool) {
		for _, m := range slices.Backward(earlier) {
			if !yield(m, nil) {
				return
			}
		}
	}}
}

// Message folds the events of one message.
func Message(id string, payloads ...thread.Payload) *thread.Message {
	m := &thread.Message{}
	for i, p := range payloads {
		m.Apply(thread.Event{Seq: int64(i + 1), Message: id, At: int64(i + 1), Data: p})
	}
	return m
}

// User returns a person's message.
func User(id, text string, attachments ...thread.Attachment) *thread.Message {
	return Message(id, thread.UserMessage{Text: text, Attachments: attachments})
}

// Answer returns a finished assistant message.
func Answer(id, text string) *thread.Message {
	return Message(id, thread.RunStart{}, thread.TextDelta{Text: text}, thread.RunEnd{Status: thread.Done})
}
