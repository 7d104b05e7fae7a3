package wire_test

import (
	"context"
	"strings"
	"testing"

	"respool/internal/llm"
	"respool/internal/llm/wire"
	wt "respool/internal/llm/wiretest"
)

type split struct{ Reasoning, Text string }

func splitOf(chunks ...string) split {
	// A reply without an answer is an error, but what it holds is still compared.
	reply, _ := llm.Collect(wire.Stream(context.Background(), nil, func(_ context.Context, out *wire.Output) error {
		for _, chunk := range chunks {
			out.TaggedText(chunk)
		}
		return nil
	}))
	return split{reply.Reasoning(), reply.Text()}
}

func checkEverySplitPoint(t *testing.T, cases map[string]split) {
	t.Helper()
	for text, want := range cases {
		for i := range len(text) + 1 {
			if got := splitOf(text[:i], text[i:]); got != want {
				t.Fatalf("%q then %q: got %q, want %q", text[:i], text[i:], got, want)
			}
		}
		wt.Equal(t, splitOf(strings.Split(text, "")...), want)
	}
}

func TestThinkTagsSplitAcrossChunks(t *testing.T) {
	checkEverySplitPoint(t, map[string]split{
		"<think>is 2 < 3?</think>Yes":         {"is 2 < 3?", "Yes"},
		"\n<think>\nplan\n</think>\n\nDone":   {"plan\n", "Done"},
		"<thinking>plan</thinking> Done":      {"plan", "Done"},
		"<think>\n\n</think>\n\nDone":         {"", "Done"},
		"<think>a</thinking></think>b":        {"a</thinking>", "b"},
		"<think>never closed </thi":           {"never closed </thi", ""},
		"<thead><tr>":                         {"", "<thead><tr>"},
		"  <thi":                              {"", "  <thi"},
		"ends in </thin":                      {"", "ends in </thin"},
		"<think>a</think>b</think><think>c d": {"a", "b</think><think>c d"},
	})
}

func TestClosingThinkTagOnly(t *testing.T) {
	checkEverySplitPoint(t, map[string]split{
		"carry the one</think>\nTen.":       {"carry the one", "Ten."},
		"\n</think>\nTen.":                  {"", "Ten."},
		"try `x`</think>Ten.</think>":       {"try `x`", "Ten.</think>"},
		"a stray ` here\nso</think>Ten.":    {"a stray ` here\nso", "Ten."},
		"```\ncode\n```\nright</think>Ten.": {"```\ncode\n```\nright", "Ten."},
	})
}

func TestLiteralThinkTagsStayInTheAnswer(t *testing.T) {
	cases := map[string]split{}
	for _, text := range []string{
		"Begin with `<think>` and go on.",
		"End with `</think>` or ``a ` </think>``.",
		"Models write <think>like this</think> at times.",
		"```xml\n</think>\n```\nis the closer.",
		"~~~\n```\n</think>\n~~~",
		"````\n```\n</think>\n````",
	} {
		cases[text] = split{Text: text}
	}
	checkEverySplitPoint(t, cases)
}

func FuzzThinkTags(f *testing.F) {
	for _, seed := range []string{"<think>a</think>b", "a`</think>`b</think>c", " <thinking>x", "```\n</think>\n```\n</think>y"} {
		f.Add(seed, uint8(1))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		var chunks []string
		for rest := text; rest != ""; {
			n := min(len(rest), int(size)+1)
			chunks, rest = append(chunks, rest[:n]), rest[n:]
		}
		whole := splitOf(text)
		wt.Equal(t, splitOf(chunks...), whole)
		if !strings.HasSuffix(text, whole.Text) || !strings.Contains(text, whole.Reasoning) {
			t.Errorf("%q became %q", text, whole)
		}
		if !strings.Contains(text, "think") && !strings.Contains(text, "thought") {
			wt.Equal(t, whole, split{Text: text})
		}
	})
}
