package handlers_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"respool/internal/api"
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
	live := b.Stream(b.StreamOf("/settings/agents"))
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

func TestAnAdminConnectsAnAgentThatMembersCanUseUnlessItIsAProgram(t *testing.T) {
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"response": "The key has %d bytes."}`, len(r.Header.Get("X-Key")))
	}))
	defer endpoint.Close()
	s := servertest.Start(t, servertest.Channel, nil)
	admin, member := s.Browser(), s.Member("Mia")
	admin.Get("/settings/agents/new?kind=rest").Want(http.StatusOK, `value="rest" selected`)
	form := []string{"name", "Triage", "kind", "rest", "url", endpoint.URL, "headers.name", "X-Key", "headers.value", "0123456789", "model", "small", "timeout"}
	member.Browser.Submit("/settings/agents/new", append(form, "60")...).Want(http.StatusForbidden)
	admin.Submit("/settings/agents/new", append(form, "soon")...).Want(http.StatusBadRequest, "whole number of seconds", endpoint.URL)
	admin.Submit("/settings/agents/new", append(form, "301")...).Want(http.StatusBadRequest, "five minutes at most")
	admin.Submit("/settings/agents/new", append(form, "60")...).Want(http.StatusSeeOther)
	admin.Submit("/settings/agents/new", "name", "Script", "kind", "subprocess", "command", "./agent", "input", "json").Want(http.StatusSeeOther)

	s.Restart()
	admin, member.API.URL = s.Browser(), s.URL
	admin.Get("/settings/agents/edit?name=Triage").Want(http.StatusOK, `value="60"`, `value="small"`).Lacks("0123456789")
	admin.Get("/settings/agents/edit?name=Script").Want(http.StatusOK, `value="json" selected`)
	if got := servertest.Answer(member.API.Ask(member.API.NewThread(api.NewThread{Agent: "Triage"}), "Hi")); got != "The key has 10 bytes." {
		t.Errorf("the member was answered %q", got)
	}
	member.API.Post("/api/threads", `{"agent":"Script"}`).Want(http.StatusForbidden)
}
