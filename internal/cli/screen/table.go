package screen

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

const (
	columnGap = 2
	// minColumn is the least that a column is cut to. Ids are shorter, and so stay whole.
	minColumn = 20
)

// Table is rows under a heading. Each cell is put on one line.
type Table struct {
	Heading []string
	Rows    [][]Span
}

// Add appends a row.
func (t *Table) Add(cells ...Span) { t.Rows = append(t.Rows, cells) }

// Table writes aligned columns. On a narrow terminal the widest give way; a pipe gets everything.
func (o *Stream) Table(t Table) {
	rows := slices.Clone(t.Rows)
	if len(t.Heading) > 0 {
		heading := make([]Span, len(t.Heading))
		for i, name := range t.Heading {
			heading[i] = Dim.Of(name)
		}
		rows = slices.Insert(rows, 0, heading)
	}
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], uniseg.StringWidth(Line(cell.Text)))
		}
	}
	fit(widths, o.Width())
	for _, row := range rows {
		var line []Span
		padding := 0
		for i, cell := range row {
			text := Cut(Line(cell.Text), widths[i])
			if text != "" {
				line, padding = append(line, Plain.Of(strings.Repeat(" ", padding)), cell.Style.Of(text)), 0
			}
			padding += widths[i] - uniseg.StringWidth(text) + columnGap
		}
		o.Println(line...)
	}
}

func fit(widths []int, columns int) {
	total := -columnGap
	for _, width := range widths {
		total += width + columnGap
	}
	for ; columns > 0 && total > columns; total-- {
		widest := slices.Index(widths, slices.Max(widths))
		if widths[widest] <= minColumn {
			return
		}
		widths[widest]--
	}
}
