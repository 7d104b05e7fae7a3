package shell

import (
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// plainWords returns the words of a line that runs one command with literal
// arguments, and nil for any other line: one that chains, pipes, backgrounds,
// redirects, assigns, substitutes or expands a variable. It accepts only what it
// knows, so new syntax makes the tool ask.
func plainWords(line string) []string {
	line = strings.Trim(line, " \t\n")
	// Parsers and shells disagree about characters such as a carriage return, and
	// some builtins evaluate a substitution even when it was quoted.
	odd := func(r rune) bool { return r != '\t' && !unicode.IsPrint(r) }
	if strings.ContainsFunc(line, odd) || strings.Contains(line, "$(") || strings.Contains(line, "`") || !parsable(line) {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}
	stmt := file.Stmts[0]
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 || len(stmt.Redirs) > 0 {
		return nil
	}
	// Whatever stands before or after the call is a !, a ;, a & or a comment.
	if call.Pos().Offset() != 0 || int(call.End().Offset()) != len(line) {
		return nil
	}
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		if words[i], ok = literal(word.Parts, false); !ok {
			return nil
		}
	}
	return words
}

func literal(parts []syntax.WordPart, quoted bool) (string, bool) {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			// Escapes and braces can spell a word other than the one that is read here.
			if !quoted && strings.ContainsAny(part.Value, `\{`) {
				return "", false
			}
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			if part.Dollar {
				return "", false
			}
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			inner, ok := literal(part.Parts, true)
			if !ok || part.Dollar {
				return "", false
			}
			text.WriteString(inner)
		default:
			return "", false
		}
	}
	return text.String(), true
}

// isBare reports whether a word needs no quotes and is no glob.
func isBare(word string) bool {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:="
	return word != "" && strings.Trim(word, bare) == ""
}
