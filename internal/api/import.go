package api

// ImportResult counts the conversations of an upload.
type ImportResult struct {
	Imported int             `json:"imported"`
	Updated  int             `json:"updated"` // were here already, and got new messages
	Skipped  int             `json:"skipped"` // were here already, or are empty
	Failed   []ImportFailure `json:"failed"`
	// MoreFailed counts the failures that the list has no room for.
	MoreFailed int `json:"moreFailed,omitempty"`
}

// ImportFailure is a conversation, or another part of an upload, that was left out.
type ImportFailure struct {
	Title  string `json:"title"`
	Reason string `json:"reason"`
}
