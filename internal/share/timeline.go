package share

import (
	"sort"
	"sync"

	"respool/internal/dom"
	"respool/internal/replay"
)

// timeline plays a view: the moments of its messages, one message after another.
type timeline struct {
	view    *View
	tracks  []*track
	ends    []int64 // the number of each track's last moment
	moments []replay.Moment
	spans   []replay.Span

	mu sync.Mutex
	// pen has drawn the first played events of one track, so that playing on costs only the next few.
	pen           *pen
	track, played int
}

// Timeline is the view as a replay. It offers no raw events.
func (v *View) Timeline() (replay.Timeline, error) { return v.timeline() }

func (v *View) newTimeline() (*timeline, error) {
	t := &timeline{view: v}
	var spanner replay.Spanner
	var at int64
	for _, e := range v.entries {
		track, err := e.track()
		if err != nil {
			return nil, err
		}
		for _, m := range track.marks {
			event := m.Event()
			at = max(at, event.At)
			t.moments = append(t.moments, replay.Moment{At: at, Kind: event.Data.Kind(), Source: event.Source})
			spanner.Add(t.Len(), event)
		}
		t.tracks, t.ends = append(t.tracks, track), append(t.ends, t.Len())
	}
	t.spans = spanner.Spans()
	for i, span := range t.spans {
		if span.Activity == replay.Model && !v.link.Steps {
			t.spans[i].Label = "Working" // it covers all that is not shown
		}
	}
	return t, nil
}

func (t *timeline) Len() int64                   { return int64(len(t.moments)) }
func (t *timeline) Moment(n int64) replay.Moment { return t.moments[n-1] }
func (t *timeline) Spans() []replay.Span         { return t.spans }

func (t *timeline) find(n int64) (track int, m mark) {
	track = sort.Search(len(t.ends), func(i int) bool { return t.ends[i] >= n })
	marks := t.tracks[track].marks
	return track, marks[int64(len(marks))-1-(t.ends[track]-n)]
}

func (t *timeline) Preview(n int64) string {
	_, m := t.find(n)
	return m.Preview()
}

func (t *timeline) Transcript(n int64) *dom.Node {
	if n < 1 {
		return messages(nil)
	}
	i, m := t.find(n)
	if n == t.ends[i] {
		return messages(t.view.entries[:i+1])
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pen == nil || t.track != i || t.played > m.upTo {
		t.pen, t.track, t.played = t.view.pen(t.view.entries[i].id), i, 0
	}
	for ; t.played < m.upTo; t.played++ {
		t.pen.message.Apply(t.tracks[i].events[t.played])
	}
	return messages(t.view.entries[:i], t.pen.renderer.Render(t.pen.shown()))
}
