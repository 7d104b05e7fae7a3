//go:build heavy

package opencode_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
)

// link stands between Respool and a server, and can be taken down.
type link struct {
	*httptest.Server
	down atomic.Bool
}

func newLink(t *testing.T, target string) *link {
	address, err := url.Parse(target)
	if err != nil {
		t.Fatal(err)
	}
	l, proxy := &link{}, httputil.NewSingleHostReverseProxy(address)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	l.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !l.down.Load() {
			proxy.ServeHTTP(w, r)
			return
		}
		panic(http.ErrAbortHandler)
	}))
	t.Cleanup(func() {
		l.cut()
		l.Close()
	})
	return l
}

func (l *link) cut() {
	l.down.Store(true)
	l.CloseClientConnections()
}

func (l *link) mend() { l.down.Store(false) }
