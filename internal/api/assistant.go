package api

// AssistantQuestion is the body of POST /api/assistant/chat.
type AssistantQuestion struct {
	SessionID string `json:"sessionId"`
	Message   string `json:"message"`
	// Page is the address of a page of Respool that the question is about.
	Page string `json:"page,omitempty"`
}

// AssistantEvent is one event of its answer. Type is "delta", "reset", "done" or "error".
type AssistantEvent struct {
	Type    string `json:"type"`
	Content string `json:"content,omitempty"`
	Error   string `json:"error,omitempty"`
}

// AssistantHealth reports each channel of the assistant's chain, in order.
type AssistantHealth struct {
	// Available says that one of them passed its test, and Provider names the first that did.
	Available bool            `json:"available"`
	Provider  string          `json:"provider,omitempty"`
	Channels  []ChannelHealth `json:"channels"`
}

// ChannelHealth is how a channel did in a test.
type ChannelHealth struct {
	Name      string `json:"name"`
	Kind      string `json:"kind,omitempty"`
	Model     string `json:"model,omitempty"`
	Available bool   `json:"available"`
	Error     string `json:"error,omitempty"`
}
