package attach

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// sampleSize is how much of a file decides whether it is UTF-16, and whether it is text.
const sampleSize = 64 << 10

var bomUTF8 = []byte("\xEF\xBB\xBF")

// Text decodes UTF-8, UTF-16 of either byte order, or Windows-1252, with or
// without a byte order mark. The result is valid UTF-8 without that mark.
func Text(data []byte) string {
	text := string(data)
	if enc := encodingOf(data); enc != nil {
		// These decoders replace what they cannot read, and never fail.
		text, _ = enc.NewDecoder().String(text)
	}
	return strings.TrimPrefix(strings.ToValidUTF8(text, "\uFFFD"), "\uFEFF")
}

// encodingOf returns nil for UTF-8.
func encodingOf(data []byte) encoding.Encoding {
	if bytes.HasPrefix(data, bomUTF8) {
		return nil
	}
	if order, ok := utf16Order(data[:min(len(data), sampleSize)]); ok {
		return unicode.UTF16(order, unicode.IgnoreBOM)
	}
	if mostlyUTF8(data) {
		return nil
	}
	return charmap.Windows1252
}

// utf16Order finds UTF-16 without a mark by its high bytes: in most alphabets
// they are values that other text never holds, all on one side of the pairs.
// Scripts such as Chinese have those only in spaces and line ends.
func utf16Order(sample []byte) (unicode.Endianness, bool) {
	switch {
	case bytes.HasPrefix(sample, []byte("\xFF\xFE")):
		return unicode.LittleEndian, true
	case bytes.HasPrefix(sample, []byte("\xFE\xFF")):
		return unicode.BigEndian, true
	case len(sample)%2 != 0:
		return unicode.LittleEndian, false
	}
	var high, blanks [2]int
	for i, b := range sample {
		if b <= 0x06 && sample[i^1] > 0x06 {
			high[i%2]++
		}
		if b == 0 && (sample[i^1] == ' ' || sample[i^1] == '\n') {
			blanks[i%2]++
		}
	}
	for side, order := range []unicode.Endianness{unicode.BigEndian, unicode.LittleEndian} {
		alphabet := high[side] > len(sample)/4
		spaced := blanks[side] > 2*blanks[1-side] && blanks[side]*2 > bytes.Count(sample, []byte("\n")) && !mostlyUTF8(sample)
		if alphabet || spaced {
			return order, true
		}
	}
	return unicode.LittleEndian, false
}

// mostlyUTF8 keeps a log with a few broken bytes from being read as Windows-1252,
// in which a valid multi-byte sequence is a rare accident.
func mostlyUTF8(data []byte) bool {
	if utf8.Valid(data) {
		return true
	}
	lead := 0
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if size > 1 {
			lead++
		} else if r == utf8.RuneError {
			lead--
		}
		data = data[size:]
	}
	return lead > 0
}

// isText allows the odd control character, as in a log or a fixed-width export.
// Bytes that are not text decode to many of them or, as UTF-16, to characters
// for private use.
func isText(data []byte) bool {
	sample := data[:min(len(data), sampleSize)]
	_, wide := utf16Order(sample)
	total, odd := 0, 0
	for _, r := range Text(sample) {
		total++
		control := r < ' ' && !strings.ContainsRune("\t\n\v\f\r\a\b\x1a\x1b", r)
		if control || (wide && r >= 0xE000 && r <= 0xF8FF) {
			odd++
		}
	}
	return odd <= max(total/100, min(total/16, 1))
}
