package opencode

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

// stream is the events of a folder. They have no ids to resume from.
type stream struct {
	lines   *bufio.Scanner
	silence time.Duration
	close   func()
}

// listen returns once the server has greeted, after which no event is missed.
func (c *conn) listen(ctx context.Context) (*stream, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer time.AfterFunc(c.silence, cancel).Stop()
	res, err := c.api.open(ctx, http.MethodGet, "/event", nil) //nolint:bodyclose // the stream does
	if err != nil {
		cancel()
		return nil, err
	}
	s := &stream{lines: bufio.NewScanner(res.Body), silence: c.silence, close: func() { cancel(); _ = res.Body.Close() }}
	s.lines.Buffer(nil, maxBody)
	if _, err := s.next(); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *stream) next() (event, error) {
	defer time.AfterFunc(s.silence, s.close).Stop()
	for s.lines.Scan() {
		// A line that was cut short decodes to nothing.
		if data, ok := bytes.CutPrefix(s.lines.Bytes(), []byte("data:")); ok {
			if e := decode[event](data); e.Type != "" {
				return e, nil
			}
		}
	}
	if err := s.lines.Err(); errors.Is(err, context.Canceled) {
		return event{}, unreachable{errors.New("it has gone silent")}
	} else if err != nil {
		return event{}, unreachable{err}
	}
	return event{}, unreachable{io.EOF}
}
