package api

// SessionList holds the sessions of a thread's agent, newest first.
type SessionList struct {
	Sessions []Session `json:"sessions"`
}

// Session is a conversation that an agent keeps.
type Session struct {
	ID        string `json:"id"`
	Title     string `json:"title"`
	UpdatedAt int64  `json:"updatedAt"`
	Thread    string `json:"thread,omitempty"` // the thread that it belongs to
	Current   bool   `json:"current"`          // the thread asked about goes on in it
}

// SessionChoice names the session in which a thread is to go on. Empty asks for a new one.
type SessionChoice struct {
	Session string `json:"session"`
}
