package handlers_test

import (
	"bytes"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"respool/internal/server/servertest"
)

func TestAnAgentExistsOnlyOnceItIsAddedAndKeepsItsKeySealed(t *testing.T) {
	const key = "agent-key-0123456789"
	s := servertest.Start(t, servertest.Channel, nil)
	b := s.Browser()
	b.Get("/settings/agents").Want(http.StatusOK, "No agent is added yet", "OpenCode", "Claude Code", "Codex", "Gemini CLI")
	b.Get("/settings/agents/new?ready=codex").Want(http.StatusOK, `value="codex-acp"`, "OPENAI_API_KEY")
	s.Post("/api/threads", `{"agent":"Codex"}`).Want(http.StatusBadRequest)

	missing := filepath.Join(t.TempDir(), "codex-acp")
	b.Submit("/settings/agents/new", "name", "tour", "kind", "acp", "command", missing).Want(http.StatusBadRequest, "Respool uses this name")
	b.Submit("/settings/agents/new", "name", "Codex", "kind", "acp").Want(http.StatusBadRequest, "Enter the agent")
	live := b.Stream(liveAddress(t, b.Get("/settings/agents").Body))
	defer live.Close()
	b.Submit("/settings/agents/new", "name", "Codex", "kind", "acp", "command", missing, "env.name", "KEY", "env.value", key).Want(http.StatusSeeOther)
	for found := false; !found; {
		e, ok := live.Next()
		if !ok {
			t.Fatal("the open page was not told that the check failed")
		}
		found = strings.Contains(strings.Join(e.Data, ""), "was not found")
	}

	s.Restart()
	b = s.Browser()
	s.Post("/api/threads", `{"agent":"Codex"}`).Want(http.StatusCreated)
	b.Get("/new").Want(http.StatusOK, "agent=Codex")
	b.Get("/settings/agents/edit?name=Codex").Want(http.StatusOK, `value="KEY"`).Lacks(key)
	b.Submit("/settings/agents/edit?name=Codex", "kind", "acp", "command", missing+"2", "env.name", "KEY").Want(http.StatusBadRequest, "enter the value of KEY")
	files, _ := filepath.Glob(filepath.Join(s.Data, "respool.db*"))
	for _, file := range files {
		if data, _ := os.ReadFile(file); bytes.Contains(data, []byte(key)) {
			t.Errorf("the key is in %s", file)
		}
	}
	b.Submit("/settings/agents/delete?name=Codex").Want(http.StatusSeeOther)
	s.Post("/api/threads", `{"agent":"Codex"}`).Want(http.StatusBadRequest)
}

// liveAddress is the stream that a page's script would open.
func liveAddress(t *testing.T, page string) string {
	t.Helper()
	match := regexp.MustCompile(`data-stream="([^"]*)" data-cursor="([^"]*)"`).FindStringSubmatch(page)
	if match == nil {
		t.Fatal("the page has no stream")
	}
	return html.UnescapeString(match[1]) + "&cursor=" + url.QueryEscape(html.UnescapeString(match[2]))
}
