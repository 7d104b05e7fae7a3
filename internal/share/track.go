package share

import (
	"context"
	"slices"

	"respool/internal/share/shown"
	"respool/internal/thread"
)

// track is one message's part of a replay.
type track struct {
	events []thread.Event // as they are in the log: only a pen reads them
	marks  []mark
}

// mark is a moment of a track.
type mark struct {
	shown.Moment
	upTo int // how many of the events have happened
}

func (s setting) track(e *entry) (*track, error) {
	// The result serves every viewer, so it is not tied to one's request.
	events, err := s.store.MessageEvents(context.Background(), s.link.Thread, e.id, 0, e.shown.Folded().LastSeq)
	if err != nil {
		return nil, err
	}
	if !s.link.Steps {
		events = withoutMistakenText(events)
	}
	t, p := &track{events: events}, s.pen(e.id)
	for i, event := range events {
		p.message.Apply(event)
		if moment, ok := p.filter.Moment(&p.message, event); ok {
			t.marks = append(t.marks, mark{moment, i + 1})
		}
	}
	return t, nil
}

// withoutMistakenText drops what was logged as text and then turned out to be reasoning.
func withoutMistakenText(events []thread.Event) []thread.Event {
	var kept []thread.Event
	reasoning := false
	for _, e := range slices.Backward(events) {
		switch e.Data.(type) {
		case thread.TextWasReasoning:
			reasoning = true
		case thread.ModelStart:
			reasoning = false
		case thread.TextStart, thread.TextDelta, thread.TextEnd:
			if reasoning {
				continue
			}
		}
		kept = append(kept, e)
	}
	slices.Reverse(kept)
	return kept
}
