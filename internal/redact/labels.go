package redact

import (
	"regexp"
	"slices"
	"strings"
)

// certainty is how surely a label announces a secret.
type certainty int

const (
	unlabelled certainty = iota
	// possible needs a value that does not read as a word: "token: a1b2c3", but not "the secret: patience".
	possible
	certain
)

const (
	// lookBehind is the room for a label, its separator and their padding.
	lookBehind = 96
	// maxWord is how much of a value decides what it is.
	maxWord = 64
)

var beforeValue = only(quotes + " \t=:>/")

// labelledAt finds a value that the text before it calls a secret.
func labelledAt(c *cursor) secret {
	if c.at == 0 || !beforeValue[c.text[c.at-1]] {
		return secret{}
	}
	before, b := last(c.behind(), lookBehind), c.text[c.at]
	if i := strings.IndexByte(quotes, before[len(before)-1]); i >= 0 {
		opening := strings.TrimSuffix(before[:len(before)-1], `\`)
		if b == quotes[i] || b == '\n' || label(opening) == unlabelled || c.has("${") || c.has("$(") {
			return secret{}
		}
		return secret{run: runDoubleQuoted << i}
	}
	if !wordBytes[b] {
		return secret{}
	}
	sure := label(before)
	if sure == unlabelled {
		return secret{}
	}
	word := c.span(0, &wordBytes, maxWord)
	if notAValue.MatchString(word) || sure == possible && !unwordlike(word) {
		return secret{}
	}
	return secret{run: runWord}
}

// notAValue matches what stands where a secret would in code and documentation.
var notAValue = regexp.MustCompile(`^(?:` +
	`\$[A-Z_]+|\$[{(].*|<[\w-]*>?|[*=>|\\{\[(]+|=.*` + // variables, placeholders and operators
	`|[A-Za-z_][\w.]*(?:[(\[]|\(.*\)|\[.*\])` + // calls and lookups
	`|(?:process\.env|os\.environ|self|this)\.[\w.]+` +
	`|(?i:str|string|bool|boolean|true|false|none|null|nil|undefined|required|bearer|basic|token)` +
	`)[,;)]*$`)

func unwordlike(word string) bool {
	word = strings.TrimRight(word, ".,;)")
	return len(word) >= 6 && strings.ContainsAny(word, digits) || len(word) >= 20
}

// label judges the text that ends where a value begins.
func label(before string) certainty {
	if strings.HasSuffix(before, "/") {
		return when(endsWithAny(before, "hooks.slack.com/services/", "discord.com/api/webhooks/"), certain)
	}
	text := strings.TrimRight(before, " \t*")
	spaced := len(text) < len(before)
	for _, separator := range []string{":=", "=>", "=", ":"} {
		if name, ok := strings.CutSuffix(text, separator); ok {
			bare := strings.TrimRight(name, quotes+" \t*]\\")
			sure := named(bare)
			if sure == possible && separator == "=" && !spaced && bare == name {
				return certain
			}
			return sure
		}
	}
	if !spaced {
		return unlabelled
	}
	for _, scheme := range []string{"bearer", "basic", "token"} {
		if !endsWith(text, scheme) {
			continue
		}
		if endsWith(strings.TrimRight(text[:len(text)-len(scheme)], quotes+" \t:=\\"), "authorization") {
			return certain
		}
		if scheme == "bearer" {
			return possible
		}
	}
	for _, separator := range []string{" is", "|"} {
		if name, ok := strings.CutSuffix(text, separator); ok {
			return min(possible, named(strings.TrimRight(name, quotes+" *")))
		}
	}
	if flag := text[strings.LastIndexByte(text, ' ')+1:]; strings.HasPrefix(flag, "--") {
		return min(possible, named(flag))
	}
	return unlabelled
}

// named judges the name with which text ends.
func named(text string) certainty {
	if endsWithAny(text, "password", "passwd", "passphrase", "_pass", "_pwd", ";pwd") {
		return certain
	}
	if endsWith(text, "key") {
		kind := strings.TrimRight(text[:len(text)-len("key")], "_- ")
		return when(strings.HasSuffix(text, "_KEY") ||
			endsWithAny(kind, "api", "access", "secret", "private", "account", "master", "signing", "encryption", "license", "auth", "?", "&"), possible)
	}
	return when(endsWithAny(text, "secret", "token", "credential", "credentials", "authorization", "cookie", "_auth", "&sig", "-signature", "secret_key_base"), possible)
}

func endsWithAny(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return endsWith(text, suffix) })
}

func when(met bool, then certainty) certainty {
	if met {
		return then
	}
	return unlabelled
}
