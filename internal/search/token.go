// Package search turns text into the terms of an index, reads queries and cuts
// snippets. It does no I/O, and no database's own idea of a word is involved.
package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxTerm is how many bytes of a word count. It keeps hashes and base64 from filling the index.
const maxTerm = 48

// gap is the term for punctuation between two characters that are terms by
// themselves, so that the end of one clause and the start of the next make no word.
const gap = "_"

// token is a term and the bytes of the text that it stands for.
type token struct {
	term       string
	start, end int
	word       bool // more letters could follow
}

type class int

const (
	separator class = iota
	letter
	// single is a character of a script that puts no spaces between words, or an
	// emoji. Each is a term, and a word of them is found as a phrase.
	single
	mark
)

var unspaced = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}

func classify(r rune) class {
	switch {
	case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
		return letter
	case r < utf8.RuneSelf:
		return separator
	case 0x4e00 <= r && r <= 0x9fff, r == 'ー', r == 'ｰ', 0x2600 <= r && r <= 0x27bf, 0x1f300 <= r && r <= 0x1faff:
		return single
	case unicode.IsMark(r), r == 'ﾞ', r == 'ﾟ', 0x1160 <= r && r <= 0x11ff: // the last are a decomposed Hangul syllable's vowel and end
		return mark
	case !unicode.IsLetter(r) && !unicode.IsNumber(r):
		return separator
	case r >= 0xe00 && unicode.In(r, unspaced...):
		return single
	default:
		return letter
	}
}

func tokens(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		afterSingle, punctuated := false, false
		for at := 0; at < len(text); {
			r, size := utf8.DecodeRuneInString(text[at:])
			kind := classify(r)
			if kind != letter && kind != single {
				at, punctuated = at+size, punctuated || !unicode.IsSpace(r)
				continue
			}
			if kind == single && afterSingle && punctuated && !yield(token{term: gap, start: at, end: at}) {
				return
			}
			start := at
			for at += size; at < len(text); at += size {
				r, size = utf8.DecodeRuneInString(text[at:])
				if next := classify(r); next != mark && (next != letter || kind != letter) {
					break
				}
			}
			afterSingle, punctuated = kind == single, false
			if term := fold(text[start:at]); term != "" && !yield(token{term, start, at, kind == letter}) {
				return
			}
			if sign := suffix(text[at:]); kind == letter && sign != "" {
				if at += len(sign); !yield(token{term: sign, start: at - len(sign), end: at}) {
					return
				}
			}
		}
	}
}

// suffix returns the signs that make a name such as C++ or F# of the word before rest.
// They are a term of their own, so that "count" still finds "count++".
func suffix(rest string) string {
	if strings.HasPrefix(rest, "++") {
		return "++"
	}
	if after, ok := strings.CutPrefix(rest, "#"); ok {
		if r, _ := utf8.DecodeRuneInString(after); classify(r) != letter || unicode.IsDigit(r) {
			return "#"
		}
	}
	return ""
}

// plainLetters spells the letters that have no accent to take off.
var plainLetters = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ð", "d", "þ", "th", "ı", "i", "ς", "σ")

// fold removes the differences that a search ignores: case, accents and width.
func fold(word string) string {
	if r, size := utf8.DecodeRuneInString(word); size == len(word) && 0x4e00 <= r && r <= 0x9fff {
		return word
	}
	if strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf }) {
		word = norm.NFC.String(plainLetters.Replace(strings.Map(bare, norm.NFKD.String(word))))
	}
	if len(word) > maxTerm {
		word = strings.ToValidUTF8(word[:maxTerm], "")
	}
	return strings.ToLower(word)
}

// bare drops the marks that writers may leave out. Those that spell another word,
// such as Japanese voicing and Indic vowels, stay.
func bare(r rune) rune {
	optional := r < 0x700 || unicode.Is(unicode.Variation_Selector, r) // below it: accents, and Hebrew and Arabic vowels
	if kind := classify(r); kind == separator || kind == mark && optional {
		return -1
	}
	return unicode.ToLower(r)
}

// Terms returns text as an index takes it: its terms in order, each followed by a
// space. Of ASCII, a term holds only lower-case letters, digits and "+#_".
func Terms(text string) string {
	var terms strings.Builder
	terms.Grow(len(text))
	for t := range tokens(text) {
		terms.WriteString(t.term)
		terms.WriteByte(' ')
	}
	return terms.String()
}
