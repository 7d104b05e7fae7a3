package handlers_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"respool/internal/api"
	"respool/internal/server/servertest"
)

// reloadUntil waits for a page to hold text.
func (b *tab) reloadUntil(text string) *tab {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(b.Body, text) && time.Now().Before(deadline); {
		b.visit(b.path)
	}
	b.Want(http.StatusOK, text)
	return b
}

func TestAnMCPServerShowsItsHealthAndCanBeReconnected(t *testing.T) {
	notes := sdk.NewServer(&sdk.Implementation{Name: "notes"}, nil)
	notes.AddTool(&sdk.Tool{Name: "find", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{}, nil
		})
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return notes }, &sdk.StreamableHTTPOptions{Stateless: true})
	var up atomic.Bool
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !up.Load() || r.Header.Get("Authorization") != "Bearer very-secret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(remote.Close)
	s := servertest.Start(t, servertest.Channel, echo)

	b := openTab(t, s, "/settings/mcp")
	b.Want(200, "No MCP servers yet")
	b.follow("Add server").fill("name", "my notes", "command", "left over", "transport", "http").press("Save").refuses("url", "Enter the server")
	b.fill("url", remote.URL, "headers.name", "Authorization", "headers.value", "Bearer very-secret").press("Save").refuses("name", "letters")
	b.fill("name", "notes").press("Save").reloadUntil(">Failed<")
	live := s.Stream(servertest.StreamIn(t, b.Body))
	defer live.Close()
	up.Store(true)
	b.press("Reconnect: notes").reloadUntil(">Connected<").Want(200, "<code>find</code>")
	for told := false; !told; {
		e, ok := live.Next()
		if !ok {
			t.Fatal("a page that was open was not told that the server has connected")
		}
		told = strings.Contains(strings.Join(e.Data, ""), ">Connected<")
	}

	b.visit("/settings/presets/new").fill("name", "p", "allow", "some", "tools", "notes__*").press("Save")
	if got := firstRequest(t, s, api.NewThread{Preset: "p"}).Tools; !slices.Equal(got, []string{"notes__find"}) {
		t.Errorf("offered %v", got)
	}
	b.visit("/settings/mcp").follow("Edit notes").follow("Delete…").press("Delete").Want(200, "No MCP servers yet")
	if got := firstRequest(t, s, api.NewThread{}).Tools; slices.Contains(got, "notes__find") {
		t.Errorf("offered %v after it was deleted", got)
	}
}

func TestACommandKeepsItsArgumentsAndSaysWhyItFails(t *testing.T) {
	s := servertest.Start(t, "", echo)
	b := openTab(t, s, "/settings/mcp/new")
	b.fill("name", "s", "command", "respool-no-such-program", "args", "-y\n\n a folder \n", "env.name", "TOKEN").press("Save").refuses("env.name", "value of TOKEN")
	b.correct("TOKEN", "").fill("env.name", "KEY", "env.value", "very-secret").press("Save").reloadUntil("not found")
	b.follow("Edit s").press("Save").follow("Edit s").holds("transport", "stdio", "args", "-y\r\na folder", "env.name", "KEY,")
	b.fill("env.name", "KEY").press("Save").refuses("env.name", "same name")
}
