package eval

import (
	"strings"
	"time"
)

// Benchmark is a set of cases. A run takes the newest version of each.
type Benchmark struct {
	ID          string    `json:"id"`
	Owner       string    `json:"owner"`
	Name        string    `json:"name"`
	Description string    `json:"description,omitempty"`
	CaseIDs     []string  `json:"testCaseIds"`
	CreatedAt   time.Time `json:"createdAt"`
	UpdatedAt   time.Time `json:"updatedAt"`
}

// Normalized trims the name and lists each case once.
func (b Benchmark) Normalized() Benchmark {
	b.Name, b.Description, b.CaseIDs = strings.TrimSpace(b.Name), strings.TrimSpace(b.Description), distinct(trimmed(b.CaseIDs))
	return b
}

// Validate returns a [*FieldError] for the first field of a normalized benchmark that is wrong.
func (b Benchmark) Validate() error {
	switch {
	case b.Name == "":
		return wrong("name", "A benchmark needs a name.")
	case len(b.Description) > MaxPrompt:
		return wrong("description", "The description is over 1 MB.")
	case len(b.CaseIDs) > MaxCases:
		return wrong("testCaseIds", "A benchmark can have %d cases at most.", MaxCases)
	}
	return checkLine("name", b.Name)
}
