package search

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"respool/internal/thread"
)

func bracketed(s Snippet) string {
	var text strings.Builder
	for _, span := range s {
		if span.Match {
			span.Text = "[" + span.Text + "]"
		}
		text.WriteString(span.Text)
	}
	return text.String()
}

func answer(text string) *thread.Message {
	return &thread.Message{Role: thread.RoleAssistant, Blocks: []*thread.Block{{Type: thread.BlockText, Text: text}}}
}

func TestASnippetMarksTheTextAsItWasWritten(t *testing.T) {
	for _, c := range [][3]string{
		{"cafe zur", "Un CAFÉ\n\tà Zürich", "Un [CAFÉ] à [Zürich]"},
		{"c++", "C, then C++17", "C, then [C++]17"},
		{"数据 sql", "用SQLite数据库", "用[SQLite数据]库"},
		{`"b c" c`, "a b, c d c", "a [b, c] d [c]"},
		{"bold", "## Title\n**bold** and `code`, but 2**3**4", "Title [bold] and code, but 2**3**4"},
		{"needle", strings.Repeat("before ", 50) + "needle" + strings.Repeat(" after", 50), "…" + strings.Repeat("before ", 5) + "[needle]" + strings.Repeat(" after", 29) + "…"},
	} {
		if got := bracketed(Parse(c[0]).Snippet(answer(c[1]))); got != c[2] {
			t.Errorf("%q: got %q, want %q", c[0], got, c[2])
		}
	}
}

func TestASnippetIsShortWholeTextWithItsMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		filler := rapid.StringOfN(rapid.RuneFrom([]rune("aé数🚀 \n.")), 0, 400, -1)
		s := Parse("針").Snippet(answer(filler.Draw(t, "before") + "針" + filler.Draw(t, "after")))
		if text := bracketed(s); !utf8.ValidString(text) || len(s.String()) > lead+tail+2*len("…") || !strings.Contains(text, "[針]") {
			t.Fatalf("got %q", text)
		}
	})
}
