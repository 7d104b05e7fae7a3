package wire

import (
	"bytes"
	"io"
	"time"
)

const (
	rest = 25 * time.Millisecond
	// eagerReads is how many reads go without rest, so that a reply begins at once.
	eagerReads = 32
	// A read of less than trickle that ends with an event has probably emptied the connection.
	trickle = 2048
)

// restingReader lets a trickle of tokens collect between reads. Waking for each costs more than all that is then done
// with it, and they are shown in frames anyway.
type restingReader struct {
	body  io.Reader
	reads int
	next  time.Time
}

func (r *restingReader) Read(p []byte) (int, error) {
	time.Sleep(time.Until(r.next))
	n, err := r.body.Read(p)
	if r.reads++; r.reads > eagerReads && n < trickle && bytes.HasSuffix(p[:n], []byte("\n\n")) {
		r.next = time.Now().Add(rest)
	}
	return n, err
}
