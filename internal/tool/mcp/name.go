package mcp

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

const maxName = 64

// toolName is server__tool where every provider accepts that and it can be read
// only one way. Otherwise it is made safe and ends in a digest of the two names.
// It depends on nothing else, so a rule or a preset never comes to mean another tool.
func toolName(server, name string) string {
	plain := server + "__" + name
	safe := strings.Map(func(r rune) rune {
		if isLetter(r) || (r >= '0' && r <= '9') || r == '-' {
			return r
		}
		return '_'
	}, plain)
	// Some providers want a letter first.
	if !isLetter(rune(safe[0])) {
		safe = "mcp_" + safe
	}
	if safe == plain && len(plain) <= maxName && strings.Index(plain, "__") == len(server) {
		return plain
	}
	digest := sha256.Sum256([]byte(server + "\x00" + name))
	suffix := fmt.Sprintf("_%x", digest[:4])
	return safe[:min(len(safe), maxName-len(suffix))] + suffix
}

func isLetter(r rune) bool { return (r >= 'a' && r <= 'z') || (r >= 'A' && r <= 'Z') }
