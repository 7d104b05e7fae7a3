package store_test

import (
	"errors"
	"strconv"
	"sync"
	"testing"

	"respool/internal/thread"
	"respool/store"
)

func TestDeltasOfACrowdAreKeptInOrderBesideOnesThatFail(t *testing.T) {
	const deltas = 70 // enough to be packed on the way
	s := open(t)
	var writers sync.WaitGroup
	for range 20 {
		id := newThread(t, s)
		start := add(t, s, id, "a", thread.RunStart{}, thread.TextStart{}).Seq
		writers.Go(func() {
			for i := range deltas {
				delta := []thread.Payload{thread.TextDelta{Text: strconv.Itoa(i)}}
				if err := s.AppendDeltas(t.Context(), id, "a", "assistant", delta); err != nil {
					t.Error(err)
				}
				if err := s.AppendDeltas(t.Context(), id, "absent", "assistant", delta); !errors.Is(err, store.ErrNotFound) {
					t.Errorf("a delta of no message: %v", err)
				}
			}
			events, err := s.Events(t.Context(), id, start, 1000)
			if row, _ := s.Thread(t.Context(), id); err != nil || len(events) != deltas || row.Seq != start+deltas {
				t.Errorf("%d events up to %d: %v", len(events), row.Seq, err)
			}
			for i, e := range events {
				if e.Seq != start+int64(i)+1 || e.Data != (thread.TextDelta{Text: strconv.Itoa(i)}) {
					t.Errorf("event %d is %+v", i, e)
				}
			}
		})
	}
	writers.Wait()
}
