package wiretest

import (
	"encoding/json"
	"slices"

	"respool/internal/llm"
)

// Ask is a request for the model "m" that offers the tool "look". Without
// messages, it says "hi".
func Ask(messages ...llm.Message) llm.Request {
	if len(messages) == 0 {
		messages = []llm.Message{llm.User(llm.Text("hi"))}
	}
	return llm.Request{Model: "m", Messages: messages, Tools: []llm.Tool{{Name: "look"}}}
}

// Continue is the request that follows a reply: its calls answered with "seen",
// or else the user saying "more".
func Continue(req llm.Request, reply llm.Reply) llm.Request {
	var next []llm.Part
	for _, call := range reply.Calls() {
		next = append(next, Result(call.ID, "seen"))
	}
	if next == nil {
		next = []llm.Part{llm.Text("more")}
	}
	req.Messages = append(slices.Clip(req.Messages), llm.Assistant(reply.Parts...), llm.User(next...))
	return req
}

// Call is a call of the tool "look".
func Call(id, args string) llm.Part {
	return llm.Part{Kind: llm.PartToolCall, Call: llm.ToolCall{ID: id, Name: "look", Args: json.RawMessage(args)}}
}

// Result answers a call.
func Result(id, text string) llm.Part {
	return llm.Part{Kind: llm.PartToolResult, Result: llm.ToolResult{CallID: id, Text: text}}
}

// Everything is a request that uses every field and every kind of part but
// reasoning. Its files are "AQI=", "AwQ=" and "BQY=" in base64.
func Everything(model string) llm.Request {
	failed := Result("c1", "no such room")
	failed.Result.IsError = true
	failed.Result.Images = []llm.File{{MediaType: "image/jpeg", Data: []byte{5, 6}}}
	return llm.Request{
		Model: model, System: "Be brief.", Temperature: new(0.5), MaxTokens: 4000, ReasoningEffort: "low",
		Tools: []llm.Tool{{Name: "look", Description: "Looks.", Schema: json.RawMessage(`{"type":"object","maxProperties":2}`)}},
		Messages: []llm.Message{
			llm.User(llm.Text("What is here?"),
				llm.Part{Kind: llm.PartImage, File: llm.File{MediaType: "image/png", Data: []byte{1, 2}}},
				llm.Part{Kind: llm.PartDocument, File: llm.File{Name: "floor_plan.pdf", MediaType: "application/pdf", Data: []byte{3, 4}}}),
			llm.Assistant(llm.Text("Looking."), Call("c1", `{"room":9007199254740993}`), failed),
		},
	}
}

// Quote returns text as a JSON string.
func Quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
