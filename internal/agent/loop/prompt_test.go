package loop_test

import (
	"net/http"
	"strings"
	"testing"

	"respool/internal/agent/agenttest"
	"respool/internal/llm"
	"respool/internal/llm/llmtest"
	"respool/internal/thread"
)

func TestBrokenAnswersNeverBreakALaterRequest(t *testing.T) {
	c := newChat(t, llmtest.Say("Fine."), &probe{name: "do"})
	c.earlier = []*thread.Message{
		agenttest.User("u1", "one"),
		agenttest.Message("crashed", thread.RunStart{}, thread.ModelStart{},
			thread.ToolCall{Call: "a", Name: "do"}, thread.ToolCall{Call: "b", Name: "do"}, thread.ModelEnd{},
			thread.ToolStart{Call: "a"}, thread.Notice{Text: "private"}, thread.RunEnd{Status: thread.Interrupted}),
		agenttest.User("u2", "two"),
		agenttest.Message("empty", thread.RunStart{}, thread.ModelStart{}, thread.TextDelta{Text: " "}, thread.RunEnd{Status: thread.Failed}),
		agenttest.User("u3", "three"),
		agenttest.Message("partial", thread.RunStart{},
			thread.ModelStart{}, thread.TextDelta{Text: "replaced"}, thread.ModelFail{},
			thread.ModelStart{}, thread.ModelDiscard{}, thread.TextStart{}, thread.TextDelta{Text: "Half"}, thread.ModelFail{},
			thread.ModelStart{}, thread.RunEnd{Status: thread.Stopped}),
		agenttest.User("u4", "four"),
	}
	c.finish()
	got := told(c.lastRequest())
	wantList(t, got[:2], "user: one", "assistant: <do><do>")
	wantIn(t, got[2], "tool: ", "outcome unknown")
	wantIn(t, got[3], "tool: ", "cancelled")
	wantList(t, got[4:], "user: two\n\nthree", "assistant: Half", "user: four")
}

func TestAnotherAgentsRoundsAreToldInOrder(t *testing.T) {
	c := newChat(t, llmtest.Say("Fine."), &probe{name: "do"})
	c.earlier = append(c.earlier, agenttest.Message("coder", thread.RunStart{Agent: "coder"},
		thread.TextDelta{Text: "Looking."}, thread.TextEnd{}, thread.ToolCall{Call: "a", Name: "do"},
		thread.ToolResult{Call: "a", Status: thread.StepDone, Output: "seen"}, thread.TextDelta{Text: "Found it."},
		thread.RunEnd{Status: thread.Done}), agenttest.User("u", "Thanks"))
	c.finish()
	wantList(t, told(c.lastRequest()), "user: Hello", "assistant: Looking.<do>", "tool: seen", "assistant: Found it.", "user: Thanks")
}

func TestReasoningReturnsOnlyToItsOrigin(t *testing.T) {
	c := newChat(t, func(c *llmtest.Call) {
		if c.Number > 1 {
			c.Text("Done.")
			return
		}
		c.Reasoning("first ", "second")
		c.ToolCall("do", args("x"))
	}, &probe{name: "do"})
	on(c, func(d thread.ReasoningDelta) {
		if d.Text == "first " {
			c.emit(thread.Steer{Text: "Hurry"})
		}
	})
	c.finish()
	if got := c.lastRequest().Messages[1].Reasoning; got != "first second" {
		t.Errorf("its origin got the reasoning %q", got)
	}

	c.ask(thread.Done, "More")
	c.Chain.Targets = nil
	c.server = c.addChannel("other", llmtest.Say("Other."))
	c.finish()
	wantList(t, told(c.lastRequest()), "user: Hello", "assistant: <do>", "tool: did x", "user: Hurry", "assistant: Done.", "user: More")
	if body := string(c.lastRequest().Body); strings.Contains(body, "second") {
		t.Errorf("another origin got the reasoning: %s", body)
	}
}

func TestAttachmentsSuitEachModelThatIsTried(t *testing.T) {
	c := newChat(t, func(c *llmtest.Call) { c.Fail(http.StatusServiceUnavailable, "down") })
	blind := c.addChannel("blind", llmtest.Say("Fine."))
	c.Info = map[string]llm.ModelInfo{"blind": {Images: llm.Unsupported, PDF: llm.Unsupported}}
	files := []thread.Attachment{{Blob: "gone", Name: "gone.txt", MediaType: "text/plain"}}
	for _, f := range [][3]string{{"n.txt", "text/plain", "caf\xE9"}, {"p.png", "image/png", pngData}, {"d.pdf", "application/pdf", "%PDF-1.7"}} {
		file, err := c.Blobs.Put(t.Context(), f[0], f[1], []byte(f[2]))
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	c.earlier = []*thread.Message{agenttest.User("u", "Compare", files...)}
	c.finish()

	first, second := c.lastRequest().Messages[0], blind.Requests()[0].Messages[0]
	wantIn(t, first.Text, "n.txt", "café", "Compare", `"gone.txt" (text/plain) could not be loaded`)
	wantIn(t, strings.Join(first.Files, " "), "data:image/png", "data:application/pdf")
	wantIn(t, second.Text, "café", `"p.png" (image/png) cannot be shown`, `"d.pdf" (application/pdf) cannot be shown`)
	wantList(t, second.Files)
}
