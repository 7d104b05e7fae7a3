package assistant_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"respool/internal/api"
	"respool/internal/llm/llmtest"
	"respool/internal/server/servertest"
)

const chat = "/api/assistant/chat"

// reply is what a client makes of an answer's stream.
type reply struct{ text, end, problem string }

func (r *reply) add(t *testing.T, data string) {
	t.Helper()
	var e api.AssistantEvent
	if err := json.Unmarshal([]byte(data), &e); err != nil || r.end != "" {
		t.Fatalf("the event %s came after %+v: %v", data, r, err)
	}
	switch e.Type {
	case "delta":
		r.text += e.Content
	case "reset":
		r.text = ""
	default:
		r.end, r.problem = e.Type, e.Error
	}
}

// read goes on until the reply has some text, or to its end.
func (r *reply) read(t *testing.T, stream *servertest.Stream, toTheEnd bool) {
	t.Helper()
	for toTheEnd || r.text == "" {
		e, ok := stream.Next()
		for _, data := range e.Data {
			r.add(t, data)
		}
		if !ok {
			return
		}
	}
}

func ask(t *testing.T, c *servertest.Client, session, message, page string) (r reply) {
	t.Helper()
	stream := c.PostStream(chat, servertest.JSON(api.AssistantQuestion{SessionID: session, Message: message, Page: page}))
	defer stream.Close()
	r.read(t, stream, true)
	return r
}

func last(s *servertest.Server) llmtest.Request {
	requests := s.Model.Requests()
	return requests[len(requests)-1]
}

// isHelp tells the assistant's requests from a thread's.
func isHelp(c *llmtest.Call) bool { return strings.Contains(c.System, "help assistant of Respool") }

func health(c *servertest.Client) api.AssistantHealth {
	return servertest.Decode[api.AssistantHealth](c.Get("/api/assistant/health").Want(http.StatusOK))
}
