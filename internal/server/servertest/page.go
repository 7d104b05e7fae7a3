package servertest

import (
	"html"
	"net/http"
	"regexp"
)

var pageStream = regexp.MustCompile(`data-stream="([^"]+)" data-cursor="([^"]+)"`)

// StreamOf loads a page, and returns the address that its script would open.
func (c *Client) StreamOf(path string) string {
	c.t.Helper()
	found := pageStream.FindStringSubmatch(c.Get(path).Want(http.StatusOK).Body)
	if found == nil {
		c.t.Fatalf("%s has no stream", path)
	}
	return html.UnescapeString(found[1]) + "&cursor=" + found[2]
}

// Follow loads a page and opens its stream.
func (c *Client) Follow(path string) *Stream {
	c.t.Helper()
	return c.Scripted().Stream(c.StreamOf(path))
}
