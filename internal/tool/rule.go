package tool

import (
	"slices"

	"respool/internal/thread"
)

// Covered reports whether one of the rules is want, or covers every call of its tool.
func Covered(rules []thread.Rule, want thread.Rule) bool {
	return slices.Contains(rules, want) || slices.Contains(rules, thread.Rule{Tool: want.Tool})
}
