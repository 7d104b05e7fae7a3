package loop

import (
	"context"

	"respool/internal/thread"
)

const (
	// Shares of the budget, in percent: when to summarise, and how much stays word for word.
	summarizeAbove = 80
	keepVerbatim   = 40
	// summaryReach is how many budgets of history a summary may draw on.
	summaryReach = 4
	// keepAfterOverflow is the most tokens of older turns that stay word for word
	// in the one retry, when it is not known how far over the prompt was.
	keepAfterOverflow = 2000
	// The fewest tokens that are left of an old tool result, and of one of the last round.
	minOldResult, minNewResult = 50, 250
)

const (
	noticeNoSummary = "Older messages could not be summarised, so those that do not fit are left out."
	noticeLeftOut   = "The thread is too long for this model, so its oldest messages are left out."
)

// fit returns the history for the next model call, cut to limit tokens where it
// can be. overflow says that the provider has just refused a longer prompt.
func (r run) fit(ctx context.Context, m *thread.Message, fixed, limit int, overflow bool) (*history, error) {
	summarize := r.Policy.Summarize && !hasNotice(m, 0, noticeNoSummary)
	reach := limit
	if summarize {
		reach *= summaryReach
	}
	h, err := r.readHistory(m, fixed, reach)
	if err != nil || limit == 0 {
		return h, err
	}
	if summarize && len(h.older) > 0 && h.size() > limit*summarizeAbove/100 {
		if err := r.compact(ctx, h, limit, overflow); err != nil {
			return nil, err
		}
	}
	surplus := h.surplusTurns(h.excess(limit))
	if h.reported > limit {
		// The report may exceed what scaling explains. Cut in proportion to it.
		surplus = max(surplus, h.surplusTurns(h.estimate()-h.estimate()*limit/h.reported))
	}
	h.older = h.older[surplus:]
	h.clips = clipResults(m, h.excess(limit))
	if overflow && !r.Policy.Summarize && (surplus > 0 || h.beyond) && !hasNotice(m, 0, noticeLeftOut) {
		err = r.sink.Emit(thread.Notice{Text: noticeLeftOut})
	}
	return h, err
}

// compact replaces at least half of the older turns with a summary. When the
// model gives none, it says so and leaves the history as it is.
func (r run) compact(ctx context.Context, h *history, limit int, overflow bool) error {
	free := h.excess(limit * keepVerbatim / 100)
	if overflow {
		free = max(free, h.estimate()-h.fixed-h.current.tokens-keepAfterOverflow)
	}
	n := max(h.surplusTurns(free), (len(h.older)+1)/2)
	summary, err := r.summarize(ctx, h.summary, h.older[:n], int(float64(limit)/h.scale))
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return r.sink.Emit(thread.Notice{Text: noticeNoSummary + " " + validText(err.Error())})
	}
	events := []thread.Payload{summary}
	if h.beyond {
		events = append(events, thread.Notice{Text: noticeLeftOut})
	}
	h.summary, h.older, h.reported = &thread.Block{Text: summary.Text}, h.older[n:], 0
	return r.sink.Emit(events...)
}

// clipResults frees tokens by shortening the answer's tool results: the oldest
// first, and those of the last round only as a last resort.
func clipResults(m *thread.Message, excess int) map[string]int {
	if excess <= 0 {
		return nil
	}
	lastRound := 0
	for _, b := range m.Blocks {
		if b.Tool != nil {
			lastRound = b.Call
		}
	}
	clips := map[string]int{}
	var sizes []int
	total := 0
	for _, b := range m.Blocks {
		if b.Tool == nil {
			continue
		}
		size := resultTokens(b.Tool)
		if b.Call == lastRound {
			sizes, total = append(sizes, size), total+size
		} else if excess > 0 && size > 2*minOldResult {
			// The note about the cut takes about as much again.
			clips[b.Tool.Call], excess = minOldResult, excess-size+2*minOldResult
		}
	}
	share := max(fairShare(sizes, total-excess), minNewResult)
	for i, b := range toolCalls(m, lastRound) {
		if sizes[i] > share {
			clips[b.Tool.Call] = share
		}
	}
	return clips
}
