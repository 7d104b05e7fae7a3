package screen

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Text makes prose safe to print. Line breaks and tabs stay, a carriage return goes, and any other control character
// becomes a picture of itself. It works on each character alone, so a sequence split over two chunks is safe too.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || !unicode.IsControl(r):
			return r
		case r == '\r':
			return -1
		case r < ' ':
			return '\u2400' + r
		default:
			return unicode.ReplacementChar
		}
	}, s)
}

// Line is Text on one line, without the marks that would reorder the text beside it.
func Line(s string) string {
	return strings.Join(strings.FieldsFunc(Text(s), func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Bidi_Control, r) }), " ")
}

// Exact is for what a person is asked to approve: it names every character that would be invisible.
func Exact(s string) string {
	var out strings.Builder
	for _, r := range s {
		invisible := !unicode.IsPrint(r) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
		if invisible && r != '\n' && r != '\t' {
			fmt.Fprintf(&out, "<U+%04X>", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Indent puts a prefix before each line, so that none can pass for the program's own.
func Indent(prefix, s string) string {
	return prefix + strings.ReplaceAll(strings.TrimRight(s, "\n"), "\n", "\n"+prefix)
}

// Cut shortens a line to a number of columns.
func Cut(s string, columns int) string {
	if uniseg.StringWidth(s) <= columns {
		return s
	}
	used, end := 0, 0
	for g := uniseg.NewGraphemes(s); g.Next() && used+g.Width() < columns; used += g.Width() {
		_, end = g.Positions()
	}
	return s[:end] + "…"
}

// Count writes a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// JSON encodes a value and ends the line. It also escapes the control characters that JSON would let stand.
func JSON[T any](v T, indent string) ([]byte, error) {
	var encoded, out bytes.Buffer
	enc := json.NewEncoder(&encoded)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", indent)
	err := enc.Encode(v)
	for _, r := range encoded.String() {
		if r != '\n' && unicode.IsControl(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.Bytes(), err
}
