package search

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// What lies beyond these limits is left out of a query.
const (
	MaxQuery = 1000 // bytes
	maxTerms = 32
)

// minPrefix is the fewest letters that are completed. One alone would match nearly everything.
const minPrefix = 2

// Query is the phrases that a text must all hold. An empty one finds nothing.
type Query []Phrase

// Phrase is terms that must follow each other.
type Phrase struct {
	Terms  []string
	Prefix bool // the last term may go on
}

// Clip cuts what a person typed to the part that Parse reads.
func Clip(text string) string {
	return strings.TrimSpace(strings.ToValidUTF8(text[:min(len(text), MaxQuery)], ""))
}

// Parse reads what a person typed, whatever it is. Words between quotes are a
// phrase, and so are those that only punctuation parts, as in foo-bar. The last
// word may be unfinished, unless a quote closes it. There are no operators.
func Parse(text string) Query {
	var q Query
	room := maxTerms
	for rest := Clip(text); rest != ""; {
		var part string
		var closed bool
		part, rest, closed = nextPart(rest)
		var p Phrase
		for t := range tokens(part) {
			if room == 0 {
				break
			}
			room--
			p.Terms = append(p.Terms, t.term)
			p.Prefix = rest == "" && !closed && t.word && utf8.RuneCountInString(t.term) >= minPrefix
		}
		if len(p.Terms) > 0 {
			q = append(q, p)
		}
	}
	return q
}

// isQuote includes the quotes that phones and input methods put in place of the plain one.
func isQuote(r rune) bool { return strings.ContainsRune(`"“”„«»「」`, r) }

// nextPart cuts off a quotation, or else all up to a space.
func nextPart(text string) (part, rest string, closed bool) {
	first, size := utf8.DecodeRuneInString(text)
	ends := unicode.IsSpace
	if isQuote(first) {
		text, ends = text[size:], isQuote
	}
	end := strings.IndexFunc(text, ends)
	if end < 0 {
		return text, "", false
	}
	_, size = utf8.DecodeRuneInString(text[end:])
	return text[:end], strings.TrimSpace(text[end+size:]), isQuote(first)
}

// endsAt reports whether the phrase is the last of the tokens.
func (p Phrase) endsAt(seen []token) bool {
	if len(seen) < len(p.Terms) {
		return false
	}
	for i, t := range seen[len(seen)-len(p.Terms):] {
		open := p.Prefix && i == len(p.Terms)-1
		if t.term != p.Terms[i] && (!open || !strings.HasPrefix(t.term, p.Terms[i])) {
			return false
		}
	}
	return true
}
