package llmtest_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"respool/internal/llm"
	"respool/internal/llm/anthropic"
	"respool/internal/llm/llmtest"
	"respool/internal/llm/openai"
)

func ask(text string) llm.Request {
	return llm.Request{Model: "m", Messages: []llm.Message{llm.User(llm.Text(text))}, Tools: []llm.Tool{{Name: "clock"}}}
}

func TestScriptPlaysAToolRound(t *testing.T) {
	for _, tc := range []struct{ messages, noStream bool }{{false, false}, {false, true}, {true, false}, {true, true}} {
		server := llmtest.New(t, func(c *llmtest.Call) {
			if results := c.ToolResults(); len(results) > 0 {
				c.Text("It is ", results[0])
				c.Usage(12, 3)
				return
			}
			c.Reasoning("Asked: ", c.LastUser())
			c.ToolCall("clock", `{"zone":"UTC"}`)
		})
		var model llm.Model = openai.New(llm.Endpoint{BaseURL: server.URL})
		if tc.messages {
			model = anthropic.New(llm.Endpoint{BaseURL: server.Origin})
		}
		req := ask("time?")
		req.NoStream = tc.noStream
		first, err := llm.Collect(model.Stream(t.Context(), req))
		if err != nil || len(first.Calls()) != 1 {
			t.Fatalf("first reply: %+v, %v", first, err)
		}
		result := llm.Part{Kind: llm.PartToolResult, Result: llm.ToolResult{CallID: first.Calls()[0].ID, Text: "noon"}}
		req.Messages = append(req.Messages, llm.Assistant(first.Parts...), llm.User(result))
		second, err := llm.Collect(model.Stream(t.Context(), req))
		if err != nil || second.Text() != "It is noon" || second.Usage != (llm.Usage{Input: 12, Output: 3}) {
			t.Fatalf("second reply: %+v, %v", second, err)
		}
		want := []llmtest.Message{
			{Role: "user", Text: "time?"},
			{Role: "assistant", Reasoning: "Asked: time?", Calls: []llmtest.ToolCall{{ID: "call_1_1", Name: "clock", Args: `{"zone":"UTC"}`}}},
			{Role: "tool", Text: "noon", CallID: "call_1_1"},
		}
		if diff := cmp.Diff(want, server.Requests()[1].Messages); diff != "" {
			t.Error(diff)
		}
	}
}

func TestScriptedFaultsHaveTheirClass(t *testing.T) {
	for name, tc := range map[string]struct {
		script llmtest.Script
		class  llm.Class
		wait   time.Duration
	}{
		"nothing":    {script: func(*llmtest.Call) {}, class: llm.ClassEmpty},
		"cut":        {script: func(c *llmtest.Call) { c.Text("half"); c.Cut() }, class: llm.ClassCutOff},
		"key":        {script: func(c *llmtest.Call) { c.Fail(http.StatusUnauthorized, "no") }, class: llm.ClassAuth},
		"overflow":   {script: (*llmtest.Call).Overflow, class: llm.ClassOverflow},
		"mid-stream": {script: func(c *llmtest.Call) { c.Text("half"); c.Fail(http.StatusBadGateway, "oops") }, class: llm.ClassRetryable},
		"wait": {script: func(c *llmtest.Call) {
			c.RetryAfter(1500 * time.Millisecond)
			c.Fail(http.StatusTooManyRequests, "slow down")
		}, class: llm.ClassRetryable, wait: 1500 * time.Millisecond},
	} {
		model := openai.New(llm.Endpoint{BaseURL: llmtest.New(t, tc.script).URL})
		_, err := llm.Collect(model.Stream(t.Context(), ask("hi")))
		if e, ok := errors.AsType[*llm.Error](err); !ok || e.Class != tc.class || e.RetryAfter != tc.wait {
			t.Errorf("%s: got %#v", name, err)
		}
	}
}

func TestTitleRequestsAreCountedApart(t *testing.T) {
	server := llmtest.New(t, llmtest.Say("ok"))
	model := openai.New(llm.Endpoint{BaseURL: server.URL})
	for _, text := range []string{"one", "Generate a title for this", "two"} {
		if _, err := llm.Collect(model.Stream(t.Context(), ask(text))); err != nil {
			t.Fatal(err)
		}
	}
	chats := server.Requests()
	if len(chats) != 2 || chats[1].Number != 2 || chats[1].LastUser() != "two" || len(server.TitleRequests()) != 1 {
		t.Errorf("recorded %+v", chats)
	}
}

func TestHangEndsWhenTheClientLeaves(t *testing.T) {
	left := make(chan struct{})
	server := llmtest.New(t, func(c *llmtest.Call) {
		c.Text("begun")
		c.Hang()
		close(left)
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range openai.New(llm.Endpoint{BaseURL: server.URL}).Stream(ctx, ask("hi")) {
		cancel()
	}
	<-left
	if !errors.Is(last, context.Canceled) {
		t.Errorf("got %v", last)
	}
}

func TestModelListCanBeSet(t *testing.T) {
	server := llmtest.New(t, llmtest.Say())
	server.SetModels("a", "b")
	models, err := openai.New(llm.Endpoint{BaseURL: server.URL}).Models(t.Context())
	if diff := cmp.Diff([]llm.ModelInfo{{ID: "a"}, {ID: "b"}}, models); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestMessagesDialectReadsWhatCodingAgentsSend(t *testing.T) {
	server := llmtest.New(t, func(c *llmtest.Call) { c.Text(c.LastUser(), "|", strings.Join(c.ToolResults(), ",")) })
	post := func(path, messages string) (int, string) {
		res, err := http.Post(server.URL+path, "application/json", strings.NewReader(`{"messages":[`+messages+`]}`))
		if err != nil {
			t.Fatal(err)
		}
		defer res.Body.Close()
		body, _ := io.ReadAll(res.Body)
		return res.StatusCode, string(body)
	}
	const reminded = `{"role":"user","content":"go"},{"role":"user","content":[
		{"type":"tool_result","tool_use_id":"1","content":"ok"},{"type":"text","text":"<system-reminder>x</system-reminder>"}]}`
	if _, body := post("/messages?beta=true", reminded); !strings.Contains(body, `"go|ok"`) {
		t.Errorf("a reminder was taken for a turn: %s", body)
	}
	if _, body := post("/messages/count_tokens", reminded); !strings.Contains(body, `"input_tokens":4`) {
		t.Errorf("count: %s", body)
	}
	if status, _ := post("/messages", `{"role":"assistant","content":[{"type":"thinking","thinking":"a","signature":"b"}]}`); status != http.StatusBadRequest {
		t.Errorf("a wrong signature gave %d", status)
	}
}
