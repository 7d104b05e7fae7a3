package widgets

import (
	"bytes"
	"cmp"
	"strings"
	"unicode"

	"respool/internal/thread"
)

// tabular is a widget whose data can be downloaded.
type tabular interface{ asTable() table }

// CSV returns a table's or a chart's data as a file that is safe to open in a
// spreadsheet. ok is false for any other widget.
func CSV(w thread.Widget) (name string, file []byte, ok bool) {
	data, err := read(w, false)
	source, ok := data.(tabular)
	if err != nil || !ok {
		return "", nil, false
	}
	t := source.asTable()
	words := strings.FieldsFunc(thread.OneLine(t.Title, 60), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return cmp.Or(strings.ToLower(strings.Join(words, "-")), w.Name) + ".csv", Spreadsheet(append([][]cell{t.Columns}, t.Rows...)), true
}

// Spreadsheet writes rows as CSV in which no text can become a formula.
func Spreadsheet[Text ~string](rows [][]Text) []byte {
	// Without the byte order mark, Excel reads the file in a legacy code page.
	out := bytes.NewBufferString("\uFEFF")
	for _, row := range rows {
		for i, c := range row {
			if i > 0 {
				out.WriteByte(',')
			}
			out.WriteString(csvField(cell(c)))
		}
		out.WriteString("\r\n")
	}
	return out.Bytes()
}

// csvField quotes all text, which encoding/csv cannot be made to do: a
// spreadsheet that splits on semicolons would find a new cell inside bare text.
func csvField(c cell) string {
	text := string(c)
	if c.numeric() && !strings.Contains(text, ",") {
		return text
	}
	start := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || hidden(r) })
	if !c.numeric() && (strings.IndexAny(start, "=+-@＝＋－＠") == 0 || strings.IndexAny(text, "\t\r") == 0) {
		text = "'" + text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}
