package casefile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"respool/internal/eval"
	"respool/internal/thread"
)

// headerWithin is how many rows may stand above the header.
const headerWithin = 30

// sheet reads rows, and numbers them as a spreadsheet does: an empty row counts, and a line break in a cell does not.
type sheet struct {
	rest   string
	comma  rune
	row    int
	header []string
}

func (s *sheet) next() ([]string, error) {
	filled := strings.TrimLeft(s.rest, "\n")
	s.row, s.rest = s.row+1+len(s.rest)-len(filled), filled
	// Lazy quotes would let one that is never closed swallow the rows below, so only a row that needs them gets them.
	for lazy := false; ; lazy = true {
		r := csv.NewReader(strings.NewReader(s.rest))
		r.Comma, r.TrimLeadingSpace, r.LazyQuotes = s.comma, s.comma != '\t', lazy
		cells, err := r.Read()
		if !errors.Is(err, csv.ErrBareQuote) {
			s.rest = s.rest[r.InputOffset():]
			return cells, err
		}
	}
}

// findHeader returns the sheet below the row that names the most fields, under any delimiter.
func findHeader(text string) (best sheet, found bool) {
	most := 1
	for _, comma := range ",;\t|" {
		for s := (sheet{rest: text, comma: comma}); s.row < headerWithin && s.rest != ""; {
			cells, _ := s.next() // a row that cannot be read is not the header
			named := 0
			for _, cell := range cells {
				if _, ok := fieldNamed(cell[:min(len(cell), 60)]); ok {
					named++
				}
			}
			if named > most {
				best, most = s, named
				best.header = cells
			}
			if named > 1 {
				break
			}
		}
	}
	return best, most > 1
}

func readCSV(text string) ([]record, error) {
	s, ok := findHeader(text)
	if !ok {
		return nil, invalid("No row names the columns. The header needs name, initialPrompt, and expectedOutcomes or checks.")
	}
	var records []record
	for len(records) <= eval.MaxCases {
		cells, err := s.next()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return nil, invalid(`Row %d, %s: A quote is not closed. Inside a quoted cell, write a quote as "".`, s.row, s.column(len(cells)))
		}
		r := record{place: fmt.Sprintf("Row %d", s.row)}
		for i, cell := range cells {
			switch cell = cellText(cell); {
			case strings.TrimSpace(cell) == "":
			case i >= len(s.header):
				return nil, invalid("Row %d, %s: The row has more cells than the header. Put quotes around a cell that has %q in it.", s.row, s.column(i), s.comma)
			default:
				r.members = append(r.members, member{s.header[i], quote(cell)})
			}
		}
		known := func(m member) bool { _, ok := fieldNamed(m.key); return ok }
		if slices.ContainsFunc(r.members, known) && !slices.Equal(cells, s.header) {
			records = append(records, r)
		}
	}
	return nil, errTooMany
}

func (s *sheet) column(i int) string {
	if i < len(s.header) && strings.TrimSpace(s.header[i]) != "" {
		return thread.OneLine(s.header[i], 40)
	}
	return fmt.Sprintf("column %d", i+1)
}
