package share

import (
	"context"
	"math"
	"slices"
	"sync"

	"respool/internal/dom"
	"respool/internal/redact"
	"respool/internal/share/shown"
	"respool/internal/thread"
	"respool/store"
	shareview "respool/views/share"
)

// setting is what a link's messages are read and drawn with.
type setting struct {
	store  *store.Store
	link   Link
	masker *redact.Masker
}

// pen takes one message from its events to its drawing, and redoes only what changes.
type pen struct {
	message  thread.Message
	filter   shown.Filter
	renderer *shareview.Renderer
}

func (s setting) pen(id string) *pen {
	return &pen{thread.Message{ID: id}, shown.Filter{Masker: s.masker, Steps: s.link.Steps}, shareview.NewRenderer(s.link.Path)}
}

func (p *pen) shown() shown.Message { return p.filter.Message(&p.message) }

// entry is a message of the branch at one seq.
type entry struct {
	id, parent string
	failed     bool
	shown      shown.Message
	node       *dom.Node
	track      func() (*track, error) // read when a replay first needs it
}

func (s setting) entry(p *pen) *entry {
	m := &p.message
	e := &entry{id: m.ID, parent: m.Parent, failed: m.Status == thread.Failed || m.Status == thread.Interrupted, shown: p.shown()}
	if !s.link.Live {
		e.shown = e.shown.Frozen()
	}
	e.node = p.renderer.Render(e.shown)
	e.track = sync.OnceValues(func() (*track, error) { return s.track(e) })
	return e
}

// branch is the path that a link shows. It follows from the link and the log alone.
type branch struct {
	setting
	seq     int64
	entries []*entry
	writing map[int]*pen // of the entries that a run still writes or whose transcripts are to come, by index
	// original says that the branch begins with the thread's first message, which is what a model titles it by.
	original bool
}

// load reads the branch as it stood when the link was made.
func (b *branch) load(ctx context.Context) error {
	b.seq, b.original, b.writing = b.link.Seq, true, map[int]*pen{}
	path, err := b.store.Path(ctx, b.link.Thread, b.link.Leaf, b.seq, math.MaxInt32)
	if err != nil {
		return err
	}
	for i, place := range path {
		if i == 0 {
			b.original = place.Versions[0] == place.ID
		}
		if err := b.put(ctx, i, b.pen(place.ID), b.seq); err != nil {
			return err
		}
	}
	return nil
}

// put brings the pen's message up to seq, and makes it the entry at index i.
func (b *branch) put(ctx context.Context, i int, p *pen, seq int64) error {
	before := p.message.LastSeq
	if err := b.store.Advance(ctx, b.link.Thread, &p.message, seq); err != nil || p.message.LastSeq == before {
		return err
	}
	b.entries = slices.Replace(b.entries, i, min(i+1, len(b.entries)), b.entry(p))
	if b.writing[i] = p; !p.message.Status.Active() && p.message.Transcript != thread.TranscriptPending {
		delete(b.writing, i)
	}
	return nil
}

// advance follows the branch to a later seq. It takes the first message that
// continues it, and never one that forks from it, with one exception: an answer
// that failed, and that nothing follows, gives way to its retry.
func (b *branch) advance(ctx context.Context, seq int64) error {
	if seq <= b.seq {
		return nil
	}
	places, err := b.store.PlacesBetween(ctx, b.link.Thread, b.seq, seq)
	if err != nil {
		return err
	}
	for i, p := range b.writing {
		if err := b.put(ctx, i, p, seq); err != nil {
			return err
		}
	}
	for _, place := range places {
		i, tip := len(b.entries), &entry{}
		if i > 0 {
			tip = b.entries[i-1]
		}
		if place.Parent != tip.id {
			if retry, err := b.retries(ctx, place, tip); err != nil {
				return err
			} else if !retry {
				continue
			}
			i--
		}
		if err := b.put(ctx, i, b.pen(place.ID), seq); err != nil {
			return err
		}
	}
	b.seq = seq
	return nil
}

func (b *branch) retries(ctx context.Context, place thread.Place, tip *entry) (bool, error) {
	if !tip.failed || place.Parent != tip.parent {
		return false, nil
	}
	m, err := b.store.Message(ctx, b.link.Thread, place.ID, place.Seq)
	return m.Role == thread.RoleAssistant, err
}

func (b *branch) view(title string, source thread.TitleSource) *View {
	v := &View{setting: b.setting, entries: slices.Clone(b.entries)}
	switch {
	case source == thread.TitleFromUser, source == thread.TitleFromModel && b.original:
		v.Title = shown.Named(b.masker, title)
	case len(b.entries) > 0:
		v.Title = shown.Opening(b.entries[0].shown)
	}
	v.timeline = sync.OnceValues(v.newTimeline)
	var since int64
	if len(b.entries) > 0 {
		since = b.entries[0].shown.Folded().At
	}
	v.heading = shareview.Heading(v.Title, len(v.entries), since)
	return v
}
