package markdown

import "time"

type highlightCost struct {
	bytes int
	time  time.Duration
}

type highlighter struct{ grammar *grammar }

func newHighlighter(language string) highlighter { return highlighter{grammarFor(language)} }

func (h *highlighter) line(text string, _ *highlightCost) string { return escape(text) }
