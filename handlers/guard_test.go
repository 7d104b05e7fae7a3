package handlers_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"respool/internal/api"
	"respool/internal/llm/llmtest"
	"respool/internal/server/servertest"
)

func TestStrangersGetOnlyHealthAndSignIn(t *testing.T) {
	s := servertest.Start(t, servertest.Channel, llmtest.Say("Private words."))
	id := s.NewThread(api.NewThread{})
	s.Ask(id, "Hello")
	stranger := s.Stranger()
	stranger.Get("/health").Want(200, `"status":"ok"`, `"version":"test"`)
	for _, c := range []*servertest.Client{stranger, stranger.With("Authorization", "Bearer wrong"), stranger.With("Authorization", "Bearer ")} {
		for _, path := range []string{"/", "/new", "/settings", "/t/" + id, "/live?thread=" + id, "/t/" + id + "/markdown"} {
			c.Get(path).Want(401, "Sign in").Lacks("Private")
		}
		c.Get("/api/threads/"+id+"/events").Want(401, `"code":"unauthorized"`)
		c.Post("/api/threads", "{}").Want(401)
	}
	stranger.Get("/login?token=wrong").Want(401, "wrong, used or out of date")
	stranger.Get("/login?token=" + servertest.Token).Want(401)
}

func TestASessionOutlivesTheServerAndItsLinkDoesNot(t *testing.T) {
	s := servertest.Start(t, servertest.Channel, nil)
	link, browser := strings.TrimPrefix(s.Link, s.URL), s.Browser()
	s.Restart()
	browser.URL = s.URL
	browser.Get("/new").Want(200)
	s.Stranger().Get(link).Want(401)
	browser.Submit("/logout").Want(303)
	browser.Get("/new").Want(401)
}

func TestOnlyKnownHostsAreServed(t *testing.T) {
	s := servertest.Start(t, servertest.Channel+`server: {publicURL: "https://chat.example.test"}`, nil)
	for host, want := range map[string]int{
		"localhost:1": 200, "LOCALHOST": 200, "192.168.1.9:4001": 200, "[::1]:4001": 200, "chat.example.test": 200,
		"other.test": 403, "localhost.other.test": 403, "127.0.0.1.other.test": 403, "chat.example.test.other.test": 403,
	} {
		s.With("Host", host).Get("/health").Want(want)
	}

	link := strings.TrimPrefix(s.Link, s.URL)
	for host, secure := range map[string]bool{"chat.example.test": true, "localhost": false} {
		cookie, err := http.ParseSetCookie(s.Stranger().With("Host", host).Get(link).Header.Get("Set-Cookie"))
		if err != nil || cookie.Secure != secure || !cookie.HttpOnly || cookie.MaxAge < 30*24*3600 {
			t.Errorf("%s: cookie %v, %v", host, cookie, err)
		}
	}
}

func TestCrossSitePostsAreRefused(t *testing.T) {
	s := servertest.Start(t, servertest.Channel+`server: {publicURL: "https://chat.example.test"}`, nil)
	browser := s.Browser()
	for _, header := range [][2]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://127.0.0.1:1"}, {"Origin", "null"}} {
		browser.With(header[0], header[1]).Post("/api/threads", "{}").Want(403, "another site")
	}
	s.Get("/api/threads").Want(200, `"threads":[]`)
	browser.With("Origin", s.URL).Post("/api/threads", "{}").Want(201)
	browser.With("Origin", "https://chat.example.test").Post("/api/threads", "{}").Want(201)
}

func TestPagesAllowOnlyOurOwnScriptsAndAssetsAreKept(t *testing.T) {
	s := servertest.Start(t, servertest.Channel, nil)
	page := s.Get("/new").Want(200)
	if policy := page.Header.Get("Content-Security-Policy"); !strings.Contains(policy, "script-src 'self';") || strings.Contains(policy, "unsafe") {
		t.Errorf("policy %q", policy)
	}
	assets := regexp.MustCompile(`/static/[^"]+\.(js|css)`).FindAllString(page.Body, -1)
	if len(assets) < 3 {
		t.Fatalf("assets %v", assets)
	}
	for _, path := range assets {
		header := s.Stranger().With("Accept-Encoding", "gzip").Get(path).Want(200).Header
		if header.Get("Content-Encoding") != "gzip" || !strings.Contains(header.Get("Cache-Control"), "immutable") {
			t.Errorf("%s: %v", path, header)
		}
	}
}

func TestDebugLoggingSwitchesAndHoldsNoSecret(t *testing.T) {
	s := servertest.Start(t, servertest.Channel, func(c *llmtest.Call) { c.Fail(401, "Bad key "+servertest.ModelKey) })
	s.Get("/api/debug").Want(200, `"enabled":false`)
	s.Post("/api/debug", `{}`).Want(400)
	if s.Log() != "" {
		t.Fatalf("logged while off: %s", s.Log())
	}
	s.Post("/api/debug", `{"enabled":true}`).Want(200, `"enabled":true`)
	s.Browser()
	id := s.NewThread(api.NewThread{})
	s.Ask(id, "Hello")
	s.Get("/t/"+id).Want(200, "Bad key").Lacks(servertest.ModelKey)
	_, code, _ := strings.Cut(s.Link, "token=")
	log := s.Log()
	if !strings.Contains(log, "route=/login") || strings.Contains(log, code) || strings.Contains(log, servertest.ModelKey) || strings.Contains(log, servertest.Token) {
		t.Fatalf("log:\n%s", log)
	}
}
