package realtime

// The types of event that a call acts on.
const (
	Failure        = "error"
	SessionCreated = "session.created"
	SessionUpdated = "session.updated"

	SpeechStarted = "input_audio_buffer.speech_started"
	Committed     = "input_audio_buffer.committed"
	HeardDelta    = "conversation.item.input_audio_transcription.delta"
	HeardDone     = "conversation.item.input_audio_transcription.completed"
	HeardFailed   = "conversation.item.input_audio_transcription.failed"

	AudioDelta   = "response.output_audio.delta"
	SaidDelta    = "response.output_audio_transcript.delta"
	TextDelta    = "response.output_text.delta"
	ItemDone     = "response.output_item.done"
	ResponseDone = "response.done"
)

// Event is anything that the provider sends. Which fields are set depends on Type.
type Event struct {
	Type       string   `json:"type"`
	ItemID     string   `json:"item_id"`
	Delta      string   `json:"delta"` // text, or audio in base64
	Transcript string   `json:"transcript"`
	Item       Item     `json:"item"`
	Response   Response `json:"response"`
	Error      Problem  `json:"error"`
	Session    struct {
		ExpiresAt int64 `json:"expires_at"` // in Unix seconds
	} `json:"session"`
}

// Problem is an error. Most leave the session open.
type Problem struct {
	Type    string `json:"type"`
	Code    string `json:"code"`
	Message string `json:"message"`
	Request string `json:"event_id"` // of the request that caused it
}

// Response is a response that has ended.
type Response struct {
	Status  string `json:"status"` // completed, cancelled, incomplete or failed
	Details struct {
		Reason string  `json:"reason"`
		Error  Problem `json:"error"`
	} `json:"status_details"`
	Output []Item `json:"output"`
	Usage  *Usage `json:"usage"`
}

// Usage counts the tokens of a response, text and audio together.
type Usage struct {
	Input   int `json:"input_tokens"`
	Output  int `json:"output_tokens"`
	Details struct {
		Cached int `json:"cached_tokens"`
	} `json:"input_token_details"`
}

// Item is an entry of the conversation.
type Item struct {
	ID        string    `json:"id,omitempty"`
	Type      string    `json:"type"`
	Role      string    `json:"role,omitempty"`
	Content   []Content `json:"content,omitempty"`
	CallID    string    `json:"call_id,omitempty"`
	Name      string    `json:"name,omitempty"`
	Arguments string    `json:"arguments,omitempty"`
	Output    string    `json:"output,omitempty"`
}

// Content is a part of a message.
type Content struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// IsCall reports whether the item asks for a tool.
func (i Item) IsCall() bool { return i.Type == "function_call" }

// UserText is a message from the person's side.
func UserText(text string) Item {
	return Item{Type: "message", Role: "user", Content: []Content{{"input_text", text}}}
}

// AssistantText is something that the model has said before.
func AssistantText(text string) Item {
	return Item{Type: "message", Role: "assistant", Content: []Content{{"output_text", text}}}
}

// Call is a tool call that the model has made before.
func Call(id, name, arguments string) Item {
	return Item{Type: "function_call", CallID: id, Name: name, Arguments: arguments}
}

// Result is what a tool call gave. output must not be empty.
func Result(id, output string) Item {
	return Item{Type: "function_call_output", CallID: id, Output: output}
}

// Size is about how many bytes of the model's context the item takes.
func (i Item) Size() int {
	size := len(i.Arguments) + len(i.Output)
	for _, part := range i.Content {
		size += len(part.Text)
	}
	return size
}
