package files

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	sniffSize  = 8 << 10
	lineBuffer = 64 << 10
)

// lineReader reads a file of any size line by line in bounded memory.
type lineReader struct {
	reader *bufio.Reader
	line   []byte
}

func newLineReader() *lineReader {
	return &lineReader{reader: bufio.NewReaderSize(nil, lineBuffer)}
}

// start turns to a file, and reports whether it is text. A byte order mark is
// dropped, and UTF-16 that has one is decoded.
func (r *lineReader) start(file io.Reader) bool {
	r.reader.Reset(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	head, _ := r.reader.Peek(sniffSize)
	return bytes.IndexByte(head, 0) < 0
}

// next returns a line without its ending, valid until the next call, or io.EOF.
// It keeps about the first keep bytes of a longer line.
func (r *lineReader) next(keep int) ([]byte, error) {
	r.line = r.line[:0]
	for {
		part, err := r.reader.ReadSlice('\n')
		if len(r.line) <= keep {
			r.line = append(r.line, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case err == nil, errors.Is(err, io.EOF) && len(r.line) > 0:
			return bytes.TrimSuffix(bytes.TrimSuffix(r.line, []byte("\n")), []byte("\r")), nil
		default:
			return nil, err
		}
	}
}
