package loop

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"respool/internal/thread"
	"respool/internal/tool"
)

func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// mender makes valid UTF-8 of text that may be cut in the middle of a character.
type mender struct{ held string }

// next returns what can be shown so far, and holds back an unfinished character.
func (m *mender) next(piece string) string {
	s := m.held + piece
	end := tool.WholeLength(s)
	m.held = s[end:]
	return validText(s[:end])
}

// head returns at most n bytes from the start of s, in whole characters.
func head(s string, n int) string {
	if n >= len(s) {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

// shorten keeps about n bytes of s, from its start and its end, and says so in between.
func shorten(s string, n int) string {
	const gap = "\n\n[… %d of %d bytes cut here to fit the context …]\n\n"
	if len(s) <= n+len(gap) {
		return s
	}
	start, from := head(s, n*2/3), len(s)-n/3
	for from < len(s) && !utf8.RuneStart(s[from]) {
		from++
	}
	return start + fmt.Sprintf(gap, from-len(start), len(s)) + s[from:]
}

// shortenTo is shorten for a number of tokens.
func shortenTo(s string, tokens int) string {
	if have := thread.EstimateTokens(s); have > tokens {
		return shorten(s, int(int64(len(s))*int64(max(tokens, 0))/int64(have)))
	}
	return s
}
