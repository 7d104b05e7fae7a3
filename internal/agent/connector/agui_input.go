package connector

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"respool/internal/agent"
	"respool/internal/agent/external"
	"respool/internal/thread"
)

// runInput is the protocol's RunAgentInput. It has the fields that are optional now but that earlier versions demand.
type runInput struct {
	ThreadID       string              `json:"threadId"`
	RunID          string              `json:"runId"`
	State          json.RawMessage     `json:"state"`
	Messages       []message           `json:"messages"`
	Tools          []struct{}          `json:"tools"`
	Context        []agent.ContextItem `json:"context"`
	ForwardedProps struct {
		Model string `json:"model,omitempty"`
	} `json:"forwardedProps"`
	Resume []resumption `json:"resume,omitempty"`
}

type message struct {
	ID         string          `json:"id"`
	Role       string          `json:"role"`
	Content    json.RawMessage `json:"content,omitempty"`
	ToolCalls  []toolCall      `json:"toolCalls,omitempty"`
	ToolCallID string          `json:"toolCallId,omitempty"`
}

type toolCall struct {
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type contentPart struct {
	Type   string `json:"type"`
	Text   string `json:"text,omitempty"`
	Source source `json:"source,omitzero"`
}

type source struct {
	Type     string `json:"type"`
	Value    string `json:"value"`
	MimeType string `json:"mimeType"`
}

func inputOf(t external.Target, r external.Request) runInput {
	input := runInput{ThreadID: r.Conversation, State: json.RawMessage(`{}`), Tools: []struct{}{}, Context: append([]agent.ContextItem{}, r.Context...)}
	input.ForwardedProps.Model = t.Model
	for _, m := range r.Earlier {
		input.Messages = append(input.Messages, messagesOf(m)...)
	}
	input.Messages = append(input.Messages, message{ID: r.ID, Role: "user", Content: contentOf(r.Prompt)})
	return input
}

func contentOf(p external.Prompt) json.RawMessage {
	if len(p.Files) == 0 {
		return encode(p.Text)
	}
	var parts []contentPart
	if p.Text != "" {
		parts = append(parts, contentPart{Type: "text", Text: p.Text})
	}
	for _, f := range p.Files {
		part := contentPart{Type: "document", Source: source{"data", base64.StdEncoding.EncodeToString(f.Data), f.MediaType}}
		if strings.HasPrefix(f.MediaType, "image/") {
			part.Type = "image"
		}
		parts = append(parts, part)
	}
	return encode(parts)
}

// messagesOf leaves out reasoning, and calls without a result, which most models refuse.
func messagesOf(m *thread.Message) (messages []message) {
	if m.Role == thread.RoleUser {
		return []message{{ID: m.ID, Role: "user", Content: encode(m.Text)}}
	}
	for i, b := range m.Blocks {
		id := fmt.Sprintf("%s-%d", m.ID, i)
		switch {
		case b.Type == thread.BlockText && b.Text != "":
			messages = append(messages, message{ID: id, Role: "assistant", Content: encode(b.Text)})
		case b.Type == thread.BlockSteer:
			messages = append(messages, message{ID: id, Role: "user", Content: encode(b.Text)})
		case b.Tool != nil && b.Tool.Result != nil:
			call := fmt.Sprintf("call-%d", b.Seq)
			messages = append(messages,
				message{ID: id, Role: "assistant", ToolCalls: []toolCall{{call, "function", function{b.Tool.Name, string(b.Tool.Args)}}}},
				message{ID: id + "-result", Role: "tool", ToolCallID: call, Content: encode(b.Tool.Result.Output)},
			)
		}
	}
	return messages
}

// contentText is the text of a string or of a list of parts.
func contentText(content json.RawMessage) string {
	var parts []contentPart
	if json.Unmarshal(content, &parts) != nil {
		return textOf(content)
	}
	var texts []string
	for _, p := range parts {
		if p.Type != "text" {
			p.Text = "(" + p.Type + ")"
		}
		texts = append(texts, p.Text)
	}
	return strings.Join(texts, "\n")
}
