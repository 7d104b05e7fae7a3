package servertest

import (
	"bufio"
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
)

// Upload sends a file for a thread's next message.
func (c *Client) Upload(threadID, name string, data []byte) Reply {
	c.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("files", name)
	if err == nil {
		_, err = part.Write(data)
	}
	if err != nil || form.Close() != nil {
		c.t.Fatal(err)
	}
	return c.Do(http.MethodPost, "/api/threads/"+threadID+"/files", form.FormDataContentType(), &body)
}

// Glimpse is Do for a request that may open a stream without an end. Of a stream that
// answers a GET it reads only the first event, or of a page's stream the first frame.
func (c *Client) Glimpse(method, path, contentType, body string) Reply {
	c.t.Helper()
	res := c.open(method, path, contentType, strings.NewReader(body))
	defer func() { _ = res.Body.Close() }()
	endless := method == http.MethodGet && strings.HasPrefix(res.Header.Get("Content-Type"), "text/event-stream")
	var read strings.Builder
	for lines, patch := bufio.NewReader(res.Body), false; ; {
		line, err := lines.ReadString('\n')
		read.WriteString(line)
		if name, ok := strings.CutPrefix(line, "event: "); ok {
			patch = strings.HasPrefix(name, "datastar-patch-elements")
		}
		if err == io.EOF || endless && line == "\n" && !patch {
			return Reply{res.StatusCode, res.Header, read.String(), c.t, method + " " + path}
		} else if err != nil {
			c.t.Fatal(err)
		}
	}
}

// Until reads on to an event that holds the text.
func (s *Stream) Until(text string) {
	s.t.Helper()
	var read strings.Builder
	for !strings.Contains(read.String(), text) {
		e, ok := s.Next()
		if !ok {
			s.t.Fatalf("the stream ended without %q:\n%s", text, read.String())
		}
		read.WriteString(strings.Join(e.Data, "\n"))
	}
}

// Drain reads to the end, and fails the test unless it is the server that ends the stream.
func (s *Stream) Drain() {
	s.t.Helper()
	for ok := true; ok; {
		_, ok = s.Next()
	}
	if !s.timer.Stop() {
		s.t.Fatal("the server did not end the stream")
	}
}
