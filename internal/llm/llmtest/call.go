package llmtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Call is one request and the means to answer it. Each step reaches the client
// at once, or, when it did not ask for a stream, as one reply at the end.
type Call struct {
	Request

	w      http.ResponseWriter
	gone   <-chan struct{}
	closed <-chan struct{}

	started, over   bool
	text, reasoning strings.Builder
	calls           []wireCall
	finish          string
	usage           *wireUsage
}

// Text sends each chunk as a piece of the answer.
func (c *Call) Text(chunks ...string) {
	for _, chunk := range chunks {
		c.text.WriteString(chunk)
		c.delta(wireDelta{Content: chunk})
	}
}

// Reasoning sends each chunk as a piece of reasoning.
func (c *Call) Reasoning(chunks ...string) {
	for _, chunk := range chunks {
		c.reasoning.WriteString(chunk)
		c.delta(wireDelta{Reasoning: chunk})
	}
}

// ToolCall calls a tool and returns the call's id. The arguments are sent as
// given, so they can be broken.
func (c *Call) ToolCall(name, args string) string {
	call := wireCall{Index: len(c.calls), ID: fmt.Sprintf("call_%d_%d", c.Number, len(c.calls)+1), Type: "function"}
	call.Function.Name, call.Function.Arguments = name, args
	c.calls = append(c.calls, call)
	c.delta(wireDelta{Calls: []wireCall{call}})
	return call.ID
}

// Usage sets the token counts that end the reply. Without it none are sent.
func (c *Call) Usage(input, output int) { c.usage = &wireUsage{input, output} }

// Finish sets the finish reason, such as "length".
func (c *Call) Finish(reason string) { c.finish = reason }

// KeepAlive sends a comment, which shows life and says nothing.
func (c *Call) KeepAlive() { c.write(": waiting\n\n") }

// RetryAfter makes a following Fail ask for a wait.
func (c *Call) RetryAfter(wait time.Duration) {
	c.w.Header().Set("Retry-After", strconv.FormatFloat(wait.Seconds(), 'f', -1, 64))
}

// Fail ends the reply with an error: an HTTP status, or an error event when
// the stream has begun.
func (c *Call) Fail(status int, message string) {
	c.reply(status, wireReply{Error: &wireError{status, message}})
}

// Overflow fails the way a prompt that is too long does.
func (c *Call) Overflow() {
	c.Fail(http.StatusBadRequest, "The prompt is over this model's maximum context length.")
}

// Cut drops the connection in mid-reply. It does not return.
func (c *Call) Cut() {
	c.KeepAlive()
	panic(http.ErrAbortHandler)
}

// Wait blocks until ready yields or is closed. It reports false when the client
// went away or the server closed first.
func (c *Call) Wait(ready <-chan struct{}) bool {
	select {
	case <-ready:
		return true
	case <-c.gone:
	case <-c.closed:
	}
	return false
}

// Hang blocks until the client goes away or the server closes.
func (c *Call) Hang() { c.Wait(nil) }

// Gone is closed when the client has gone away.
func (c *Call) Gone() <-chan struct{} { return c.gone }

func (c *Call) delta(delta wireDelta) {
	c.event(wireReply{Choices: []wireChoice{{Delta: &delta}}})
}

func (c *Call) event(reply wireReply) {
	data, err := json.Marshal(reply)
	if err != nil {
		panic(err)
	}
	c.write("data: " + string(data) + "\n\n")
}

// write ignores errors, because a client that went away is part of many tests.
func (c *Call) write(text string) {
	if c.over || !c.Stream {
		return
	}
	if !c.started {
		c.started = true
		c.w.Header().Set("Content-Type", "text/event-stream")
	}
	_, _ = c.w.Write([]byte(text))
	_ = http.NewResponseController(c.w).Flush()
}

func (c *Call) reply(status int, reply wireReply) {
	switch {
	case c.over:
	case c.started:
		c.event(reply)
	default:
		c.w.Header().Set("Content-Type", "application/json")
		c.w.WriteHeader(status)
		_ = json.NewEncoder(c.w).Encode(reply)
	}
	c.over = true
}

func (c *Call) end() {
	switch {
	case c.finish != "":
	case len(c.calls) > 0:
		c.finish = "tool_calls"
	default:
		c.finish = "stop"
	}
	if !c.Stream {
		message := wireDelta{Role: "assistant", Content: c.text.String(), Reasoning: c.reasoning.String(), Calls: c.calls}
		c.reply(http.StatusOK, wireReply{Choices: []wireChoice{{Message: &message, Finish: c.finish}}, Usage: c.usage})
		return
	}
	c.event(wireReply{Choices: []wireChoice{{Delta: &wireDelta{}, Finish: c.finish}}, Usage: c.usage})
	c.write("data: [DONE]\n\n")
}
