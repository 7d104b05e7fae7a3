package loop_test

import (
	"strings"
	"testing"

	"respool/internal/agent/loop"
	"respool/internal/llm/llmtest"
)

func TestTitleIsOneCleanLine(t *testing.T) {
	for reply, want := range map[string]string{
		`"Sourdough starter help."`:                "Sourdough starter help",
		"<think>hm</think>\n## **Fix `go vet`**\n": "Fix go vet",
		"Here is a title:\n\n- “Zoë's trip”\nOK?":  "Zoë's trip",
		"**Title:** [C#](http://x.test) a_b\tc":    "C# a_b c",
		"```\nIn a fence\n```":                     "In a fence",
		strings.Repeat("é", 200):                   strings.Repeat("é", 79) + "…",
		`""`:                                       "",
	} {
		c := newChat(t, llmtest.Say(reply))
		got, err := loop.Title(c.ctx, c.Chain.Targets[0], false, strings.Repeat("bread ", 100_000))
		if got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q, %v; want %q", reply, got, err, want)
		}
		request := c.server.TitleRequests()[0]
		wantIn(t, request.LastUser(), "generate a title", "bread")
		if len(request.Body) > 3000 {
			t.Errorf("the request has %d bytes", len(request.Body))
		}
	}
}
