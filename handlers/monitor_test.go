package handlers_test

import (
	"encoding/json"
	"strings"
	"testing"

	"respool/internal/server/servertest"
)

func TestMetricsCountRequestsByRouteAndNeedSignIn(t *testing.T) {
	s := servertest.Start(t, "", nil)
	s.Stranger().Get("/metrics").Want(401)
	s.Stranger().Get("/ready").Want(200)
	s.Get("/api/threads/one-secret-id").Want(404)
	s.Get("/api/threads/another").Want(404)
	text := s.Get("/metrics").Want(200).Body
	for _, want := range []string{
		`respool_http_requests_total{method="GET",route="/api/threads/:id",status="404"} 2`,
		`respool_http_first_byte_seconds_bucket{method="GET",route="/ready",le="+Inf"} 1`,
		"respool_http_open_requests 1\n", "respool_threads_running 0\n", `respool_build_info{version="test"} 1`, "go_goroutines ",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
	if strings.Contains(text, "one-secret-id") {
		t.Error("a label holds part of an address")
	}
}

func TestLogsCanBeJSONAndNameTheClientThatATrustedProxyReports(t *testing.T) {
	for _, c := range []struct{ proxies, forwarded, want string }{
		{"[]", "192.0.2.1", "127.0.0.1"},
		{"[10.0.0.0/8]", "192.0.2.1", "127.0.0.1"},
		{"[127.0.0.1]", "192.0.2.1, 198.51.100.2", "198.51.100.2"},
		{"[127.0.0.1, 10.0.0.0/8]", "192.0.2.1, 198.51.100.2, 10.1.2.3", "198.51.100.2"},
		{"[127.0.0.1]", "nonsense", "127.0.0.1"},
	} {
		s := servertest.Start(t, "server: {logFormat: json, trustedProxies: "+c.proxies+"}", nil)
		s.Post("/api/debug", `{"enabled": true}`).Want(200)
		s.With("X-Forwarded-For", c.forwarded).With("X-Real-IP", "203.0.113.9").Get("/health").Want(200)
		s.Restart() // a request is logged after its reply
		var got string
		for line := range strings.Lines(s.Log()) {
			var entry struct{ Route, Client string }
			if err := json.Unmarshal([]byte(line), &entry); err != nil {
				t.Fatalf("%q: %v", line, err)
			}
			if entry.Route == "/health" {
				got = entry.Client
			}
		}
		if got != c.want {
			t.Errorf("trusting %s, %q came from %q, want %q", c.proxies, c.forwarded, got, c.want)
		}
	}
}
