package llmtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

// Request is a decoded chat request.
type Request struct {
	// Number counts requests from 1. Those for titles are counted apart, so
	// that they do not disturb a script such as "fail the first two".
	Number int
	Model  string
	System string
	// Messages leaves out the system message.
	Messages []Message
	// Tools names the tools on offer.
	Tools           []string
	Temperature     *float64
	MaxTokens       int
	ReasoningEffort string
	Stream          bool
	Header          http.Header
	Body            []byte

	title bool
}

// Message is one message of a Request.
type Message struct {
	// Role is "user", "assistant" or "tool".
	Role      string
	Text      string
	Reasoning string
	// Files holds images and PDFs as data URLs.
	Files []string
	Calls []ToolCall
	// CallID names the call that a tool message answers.
	CallID string
}

// ToolCall is a call in an assistant message.
type ToolCall struct{ ID, Name, Args string }

// IsTitle reports whether the request asks for a thread's title.
func (r Request) IsTitle() bool { return r.title }

// LastUser returns the text of the newest user message. When the turn before
// it got no answer, both are in it, because neighbours of one role are merged.
func (r Request) LastUser() string {
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == "user" {
			return m.Text
		}
	}
	return ""
}

// ToolResults returns the texts of the tool messages since the newest user message.
func (r Request) ToolResults() []string {
	var results []string
	for _, m := range r.Messages {
		switch m.Role {
		case "user":
			results = nil
		case "tool":
			results = append(results, m.Text)
		}
	}
	return results
}

type wireMessage struct {
	Role      string          `json:"role"`
	Content   json.RawMessage `json:"content"`
	Reasoning string          `json:"reasoning_content"`
	Calls     []wireCall      `json:"tool_calls"`
	CallID    string          `json:"tool_call_id"`
}

func readRequest(r *http.Request) (Request, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return Request{}, fmt.Errorf("read request: %w", err)
	}
	var in struct {
		Model               string        `json:"model"`
		Messages            []wireMessage `json:"messages"`
		Tools               []wireCall    `json:"tools"`
		Temperature         *float64      `json:"temperature"`
		MaxTokens           int           `json:"max_tokens"`
		MaxCompletionTokens int           `json:"max_completion_tokens"`
		ReasoningEffort     string        `json:"reasoning_effort"`
		Stream              bool          `json:"stream"`
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return Request{}, fmt.Errorf("decode request: %w", err)
	}
	req := Request{
		Model: in.Model, Temperature: in.Temperature, MaxTokens: max(in.MaxTokens, in.MaxCompletionTokens),
		ReasoningEffort: in.ReasoningEffort, Stream: in.Stream, Header: r.Header.Clone(), Body: body,
	}
	for _, tool := range in.Tools {
		req.Tools = append(req.Tools, tool.Function.Name)
	}
	for _, m := range in.Messages {
		message, err := m.decode()
		if err != nil {
			return Request{}, err
		}
		if m.Role == "system" {
			req.System = message.Text
		} else {
			req.Messages = append(req.Messages, message)
		}
	}
	req.title = strings.Contains(strings.ToLower(req.System+"\n"+req.LastUser()), "generate a title")
	return req, nil
}

func (m wireMessage) decode() (Message, error) {
	out := Message{Role: m.Role, Reasoning: m.Reasoning, CallID: m.CallID}
	for _, call := range m.Calls {
		out.Calls = append(out.Calls, ToolCall{call.ID, call.Function.Name, call.Function.Arguments})
	}
	if len(m.Content) == 0 || json.Unmarshal(m.Content, &out.Text) == nil {
		return out, nil
	}
	var parts []struct {
		Type  string `json:"type"`
		Text  string `json:"text"`
		Image struct {
			URL string `json:"url"`
		} `json:"image_url"`
		File struct {
			Data string `json:"file_data"`
		} `json:"file"`
	}
	if err := json.Unmarshal(m.Content, &parts); err != nil {
		return Message{}, fmt.Errorf("decode content: %w", err)
	}
	var texts []string
	for _, part := range parts {
		if part.Type == "text" {
			texts = append(texts, part.Text)
		} else {
			out.Files = append(out.Files, part.Image.URL+part.File.Data)
		}
	}
	out.Text = strings.Join(texts, "\n\n")
	return out, nil
}
