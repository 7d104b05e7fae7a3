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

// labelledAt finds a value that the text before it calls a secret, as it is written or as the page shows it.
func labelledAt(c *cursor, l *line) secret {
	before, b := last(c.behind(), lookBehind), c.text[c.at]
	found := leadOf(before).valueAt(c)
	shown := l.end()
	if len(shown) == 0 || !beforeValue[shown[len(shown)-1]] || string(shown) == before || l.afterLinkText && b == '(' {
		return found
	}
	// On the page, a value begins at the next byte that shows, and not at each mark on the way there.
	if onPage := leadOf(string(shown)); onPage.sure != unlabelled && c.markup(0) == 0 {
		if onPage.quote == 0 && b != ' ' && strings.HasSuffix(before, "`") {
			onPage.quote = '`'
		}
		found = found.or(onPage.valueAt(c))
	}
	return found
}

// lead is what a text says about the value that follows it.
type lead struct {
	sure  certainty
	quote byte // that opens the value, or zero
}

func leadOf(before string) lead {
	if before == "" || !beforeValue[before[len(before)-1]] {
		return lead{}
	}
	if end := before[len(before)-1]; strings.IndexByte(quotes, end) >= 0 {
		return lead{label(strings.TrimSuffix(before[:len(before)-1], `\`)), end}
	}
	return lead{sure: label(before)}
}

func (l lead) valueAt(c *cursor) secret {
	if l.sure == unlabelled {
		return secret{}
	}
	if l.quote != 0 {
		if b := c.text[c.at]; b == l.quote || b == '\n' || c.has("${") || c.has("$(") {
			return secret{}
		}
		return secret{run: runDoubleQuoted << strings.IndexByte(quotes, l.quote)}
	}
	word := c.span(0, &wordBytes, maxWord)
	if word == "" || !l.sure.hides(word) && !l.sure.hides(c.wordBeyond(len(word))) {
		return secret{}
	}
	return secret{run: runWord}
}

// hides reports whether a word after such a label is a secret.
func (sure certainty) hides(word string) bool {
	return word != "" && (sure == certain || sure == possible && unwordlike(word)) && !notAValue.MatchString(word)
}

// notAValue matches what stands where a secret would in code and documentation.
var notAValue = regexp.MustCompile(`^(?:` +
	`\$[A-Z_]+|\$[{(].*|<[\w-]*>?|[*_~=>|\\{\[(]+|=.*` + // variables, placeholders and operators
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
	text := strings.TrimRight(before, " \t*_")
	spaced := len(text) < len(before)
	for _, separator := range []string{":=", "=>", "=", ":"} {
		if name, ok := cutSuffix(text, separator); ok {
			bare := strings.TrimRight(name, quotes+" \t*_]\\")
			sure := named(bare)
			if sure == possible && separator == "=" && !spaced && bare == strings.TrimRight(name, "_") {
				return certain
			}
			return sure
		}
	}
	if !spaced {
		return unlabelled
	}
	for _, scheme := range []string{"bearer", "basic", "token"} {
		header, ok := cutSuffix(text, scheme)
		if !ok {
			continue
		}
		if endsWith(strings.TrimRight(header, quotes+" \t:=_\\"), "authorization") {
			return certain
		}
		if scheme == "bearer" {
			return possible
		}
	}
	for _, separator := range []string{" is", "|"} {
		if name, ok := cutSuffix(text, separator); ok {
			return min(possible, named(strings.TrimRight(name, quotes+" *_")))
		}
	}
	if flag := text[strings.LastIndexByte(text, ' ')+1:]; strings.HasPrefix(strings.ReplaceAll(flag, "_", ""), "--") {
		return min(possible, named(flag))
	}
	return unlabelled
}

// named judges the name with which text ends.
func named(text string) certainty {
	if endsWithAny(text, "password", "passwd", "passphrase", "_pass", "_pwd", ";pwd") {
		return certain
	}
	if kind, ok := cutSuffix(text, "key"); ok {
		return when(strings.HasSuffix(kind, "_") && strings.ReplaceAll(text[len(kind):], "_", "") == "KEY" ||
			endsWithAny(strings.TrimRight(kind, "_- "), "api", "access", "secret", "private", "account", "master", "signing", "encryption", "license", "auth", "?", "&"), possible)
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
