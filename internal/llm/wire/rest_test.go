package wire

import (
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyATrickleOfWholeEventsIsRestedOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rests := func(reads int, each string) int {
			var parts []io.Reader
			for range reads {
				parts = append(parts, strings.NewReader(each))
			}
			start := time.Now()
			if _, err := io.Copy(io.Discard, &restingReader{body: io.MultiReader(parts...)}); err != nil {
				t.Fatal(err)
			}
			return int(time.Since(start) / rest)
		}
		const event, long = "data: a\n\n", eagerReads + 10
		got := [...]int{rests(eagerReads, event), rests(long, event), rests(long, "data: a"), rests(long, strings.Repeat(event, 300))}
		if got != [...]int{0, 10, 0, 0} {
			t.Errorf("rests: %v", got)
		}
	})
}

// A rest after each of these events would take minutes.
func TestABacklogIsReadWithoutRestsOverEveryTransport(t *testing.T) {
	const event, count = "data: a\n\n", 5000
	for _, transport := range []string{"plain", "TLS", "HTTP2", "gzip"} {
		t.Run(transport, func(t *testing.T) {
			server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				out, packer := io.Writer(w), gzip.NewWriter(io.Discard)
				if transport == "gzip" {
					w.Header().Set("Content-Encoding", "gzip")
					packer.Reset(w)
					out = packer
				}
				defer packer.Close()
				for range count {
					_, err := io.WriteString(out, event)
					if errors.Join(err, packer.Flush(), http.NewResponseController(w).Flush()) != nil {
						return
					}
				}
			}))
			if server.EnableHTTP2 = transport == "HTTP2"; server.EnableHTTP2 || transport == "TLS" {
				server.StartTLS()
			} else {
				server.Start()
			}
			defer server.Close()
			client := server.Client()
			client.Timeout = 10 * time.Second
			response, err := client.Get(server.URL)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			if n, err := io.Copy(io.Discard, rested(response)); err != nil || int(n) != count*len(event) {
				t.Fatalf("%d events were read: %v", int(n)/len(event), err)
			}
		})
	}
}
