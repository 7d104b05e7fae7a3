package openai_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"respool/internal/llm"
	"respool/internal/llm/openai"
	wt "respool/internal/llm/wiretest"
)

const done = "[DONE]"

func delta(fields string) string { return `{"choices":[{"index":0,"delta":{` + fields + `}}]}` }

func text(s string) string { return delta(`"content":` + wt.Quote(s)) }

func calls(list string) string { return delta(`"tool_calls":[` + list + `]`) }

func finish(reason string) string {
	return `{"choices":[{"index":0,"delta":{},"finish_reason":"` + reason + `"}]}`
}

func fine() http.HandlerFunc { return wt.Events(text("fine"), done) }

func refuse(message string) http.HandlerFunc {
	return wt.JSON(http.StatusBadRequest, `{"error":{"message":`+wt.Quote(message)+`}}`)
}

func serve(t testing.TB, replies ...http.HandlerFunc) (llm.Model, *wt.Server) {
	server := wt.Serve(t, replies...)
	return openai.New(llm.Endpoint{BaseURL: server.URL + "/v1"}), server
}

// replyOf decodes a stream of events that ends with [DONE].
func replyOf(t *testing.T, events ...string) llm.Reply {
	t.Helper()
	model, _ := serve(t, wt.Events(append(events, done)...))
	return wt.Answer(t, model, wt.Ask())
}

// sentBack returns the request that follows such a stream.
func sentBack(t *testing.T, events ...string) wt.Request {
	t.Helper()
	model, server := serve(t, wt.Events(append(events, done)...), fine())
	wt.Answer(t, model, wt.Continue(wt.Ask(), wt.Answer(t, model, wt.Ask())))
	return server.Last()
}

func call(id, name, args string) llm.ToolCall {
	return llm.ToolCall{ID: id, Name: name, Args: json.RawMessage(args)}
}
