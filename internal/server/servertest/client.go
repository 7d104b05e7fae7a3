package servertest

import (
	"crypto/tls"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"
)

// Client makes requests that fail the test when they cannot be made. It keeps
// cookies and does not follow redirects.
type Client struct {
	URL    string
	Header http.Header // goes on every request; "Host" sets the host

	t    testing.TB
	http *http.Client
}

// NewClient returns a client of the server at base.
func NewClient(t testing.TB, base string) *Client {
	jar, _ := cookiejar.New(nil) // it cannot fail
	transport := &http.Transport{ExpectContinueTimeout: patience}
	t.Cleanup(transport.CloseIdleConnections)
	return &Client{URL: base, Header: http.Header{}, t: t, http: &http.Client{
		Jar: jar, Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Trusting makes the client accept a test's certificate.
func (c *Client) Trusting(config *tls.Config) *Client {
	c.http.Transport.(*http.Transport).TLSClientConfig = config
	return c
}

// With returns the same client with one more header.
func (c *Client) With(name, value string) *Client {
	other := *c
	other.Header = c.Header.Clone()
	other.Header.Set(name, value)
	return &other
}

// Scripted returns the same client as the page's script.
func (c *Client) Scripted() *Client { return c.With("Datastar-Request", "true") }

// Reply is a whole response.
type Reply struct {
	Status int
	Header http.Header
	Body   string

	t       testing.TB
	request string
}

// open sends a request and returns its response, which is closed when the test ends.
func (c *Client) open(method, path, contentType string, body io.Reader) *http.Response {
	c.t.Helper()
	req, err := http.NewRequestWithContext(c.t.Context(), method, c.URL+path, body)
	if err != nil {
		c.t.Fatal(err)
	}
	req.Header, req.Host = c.Header.Clone(), c.Header.Get("Host")
	if contentType != "" {
		req.Header.Set("Content-Type", contentType)
	}
	res, err := c.http.Do(req)
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { _ = res.Body.Close() })
	return res
}

// Do makes any request.
func (c *Client) Do(method, path, contentType string, body io.Reader) Reply {
	c.t.Helper()
	res := c.open(method, path, contentType, body) //nolint:bodyclose // open does
	data, err := io.ReadAll(res.Body)
	if err != nil {
		c.t.Fatal(err)
	}
	return Reply{res.StatusCode, res.Header, string(data), c.t, method + " " + path}
}

// Get reads a path.
func (c *Client) Get(path string) Reply {
	c.t.Helper()
	return c.Do(http.MethodGet, path, "", nil)
}

// Post sends JSON text.
func (c *Client) Post(path, body string) Reply {
	c.t.Helper()
	return c.Do(http.MethodPost, path, "application/json", strings.NewReader(body))
}

// Submit sends a form of name and value pairs.
func (c *Client) Submit(path string, pairs ...string) Reply {
	c.t.Helper()
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		values.Add(pairs[i], pairs[i+1])
	}
	return c.Do(http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(values.Encode()))
}

// Want fails the test unless the reply has the status and holds each of the texts.
func (r Reply) Want(status int, texts ...string) Reply {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s: status %d, want %d\n%.2000s", r.request, r.Status, status, r.Body)
	}
	for _, text := range texts {
		if !strings.Contains(r.Body, text) {
			r.t.Fatalf("%s: no %q in\n%s", r.request, text, r.Body)
		}
	}
	return r
}

// Lacks fails the test if the reply holds any of the texts.
func (r Reply) Lacks(texts ...string) Reply {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.Body, text) {
			r.t.Fatalf("%s: %q is in\n%s", r.request, text, r.Body)
		}
	}
	return r
}

// Decode reads a reply's JSON.
func Decode[T any](r Reply) T {
	r.t.Helper()
	var v T
	if err := json.Unmarshal([]byte(r.Body), &v); err != nil {
		r.t.Fatalf("%s: %v in %s", r.request, err, r.Body)
	}
	return v
}

// JSON writes a request's body.
func JSON[T any](v T) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}
