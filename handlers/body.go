package handlers

import (
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"respool/static"
)

// writeTimeout frees the server of a client that has stopped reading.
const writeTimeout = 30 * time.Second

// body is a reply's body, compressed if the client allows. Only flush and close send anything for certain.
type body struct {
	http.ResponseWriter
	out     io.Writer
	control *http.ResponseController
	zip     *compressor
}

// begin sends the header through Echo, which is when the session is saved.
func begin(c echo.Context, status int, contentType string) *body {
	res := c.Response()
	b := &body{ResponseWriter: res, out: res, control: http.NewResponseController(res.Writer)}
	res.Header().Set("Content-Type", contentType)
	if static.AcceptsGzip(c.Request()) {
		res.Header().Set("Content-Encoding", "gzip")
		b.zip = &compressor{out: res}
		b.out = b.zip
	}
	res.WriteHeader(status)
	return b
}

// beginEvents starts a stream of server-sent events that proxies must not hold back.
func beginEvents(c echo.Context, status int) *body {
	c.Response().Header().Set("X-Accel-Buffering", "no")
	c.Response().Header().Set("Cache-Control", "no-cache, no-store, no-transform")
	return begin(c, status, "text/event-stream")
}

func (b *body) Write(p []byte) (int, error) { return b.out.Write(p) }

// FlushError does nothing. Datastar calls it after every event, and a frame of
// several compresses better when it is flushed once.
func (b *body) FlushError() error { return nil }

// send runs write and delivers what it wrote, within the write timeout.
func (b *body) send(write func() error) error {
	_ = b.control.SetWriteDeadline(time.Now().Add(writeTimeout)) // a test's recorder has no deadlines
	err := write()
	if err == nil && b.zip != nil {
		err = b.zip.flush()
	}
	if err == nil {
		err = b.control.Flush()
	}
	_ = b.control.SetWriteDeadline(time.Time{})
	return err
}

func (b *body) close() {
	if b.zip != nil {
		b.zip.close()
	}
}
