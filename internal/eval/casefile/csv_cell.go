package casefile

import (
	"encoding/json"
	"regexp"
	"strings"
	"unicode"
)

// A formula can begin where a cell does. A spreadsheet that expects another delimiter than the
// file's takes no notice of the quotes, and so also finds a cell after a semicolon, a tab or a line break.
const (
	cellStart = `(^|[;\t\n])`
	formula   = `(['"\p{Zs}\p{Cf}]*[-=+@＝＋－＠])`
)

var (
	unguarded = regexp.MustCompile(cellStart + formula)
	guarded   = regexp.MustCompile(cellStart + `'` + formula)
)

// escaped marks a cell that holds its text as a JSON string.
const escaped = "json:"

// cellOf quotes text so that a spreadsheet finds no formula in it, and cellText gives it back.
func cellOf(text string) string {
	control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	if strings.ContainsFunc(text, control) || strings.TrimFunc(text, padding) != text || strings.TrimSpace(text) == "" && text != "" ||
		strings.HasPrefix(text, escaped+`"`) {
		text = escaped + string(quote(text))
	}
	return `"` + strings.ReplaceAll(unguarded.ReplaceAllString(text, "$1'$2"), `"`, `""`) + `"`
}

func cellText(cell string) string {
	cell = guarded.ReplaceAllString(strings.TrimFunc(cell, padding), "$1$2")
	if rest, ok := strings.CutPrefix(cell, escaped); ok && strings.HasPrefix(rest, `"`) {
		_ = json.Unmarshal([]byte(rest), &cell) // anything else is plain text
	}
	return cell
}

func padding(r rune) bool { return r != '\n' && unicode.IsSpace(r) }
