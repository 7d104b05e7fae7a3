package thread

import (
	"strings"
	"unicode"
)

// OneLine makes text a single line of at most limit characters, cut at a word where it can be.
func OneLine(text string, limit int) string {
	var line []rune
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		if len(line) > 0 {
			line = append(line, ' ')
		}
		whole := len(line)
		for _, r := range word {
			if len(line) >= limit {
				if whole < limit/2 {
					whole = limit
				}
				return strings.TrimSpace(string(line[:min(whole, limit-1)])) + "…"
			}
			line = append(line, r)
		}
	}
	return string(line)
}
