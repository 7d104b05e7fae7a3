package loop_test

import (
	"fmt"
	"testing"

	"respool/internal/llm/llmtest"
	"respool/internal/thread"
)

func TestStepLimitPausesUntilAPersonDecides(t *testing.T) {
	do := &probe{name: "do"}
	c := newChat(t, func(c *llmtest.Call) { c.ToolCall("do", args(fmt.Sprint(c.Number))) }, do)
	c.MaxSteps = 2
	pause := c.waiting()[0]
	if pause.Type != thread.ApproveContinue || pause.Tool != "continue" {
		t.Errorf("asked %+v", pause)
	}
	wantIn(t, pause.Title, "step limit (2)")
	wantList(t, do.words(), "1", "2")

	c.allow(pause)
	c.emit(thread.ApprovalDecision{Approval: c.waiting()[0].ID})
	c.finish()
	wantList(t, texts(c.finish(), thread.BlockNotice), "Stopped here, because you chose not to continue.")
	wantList(t, do.words(), "1", "2", "3", "4")
}

func TestThirdIdenticalCallWaitsBeforeItRuns(t *testing.T) {
	do := &probe{name: "do"}
	c := newChat(t, func(c *llmtest.Call) {
		switch {
		case c.LastUser() != "Hello":
			c.Text("All right.")
		case c.Number%2 == 0:
			c.ToolCall("do", `{"word":"x","n":1}`)
		default:
			c.ToolCall("do", `{"n": 1, "word": "x"}`)
		}
	}, do)
	pause := c.waiting()[0]
	wantIn(t, pause.Title, "same call 3 times", "do x")
	wantList(t, do.words(), "x", "x")

	c.allow(pause)
	c.emit(thread.ApprovalDecision{Approval: c.waiting()[0].ID}, thread.Steer{Text: "Just answer"})
	m := c.finish()
	wantList(t, do.words(), "x", "x", "x", "x", "x")
	wantResult(t, results(m)[5], thread.StepCancelled, "chose not to")
	wantList(t, texts(m, thread.BlockText), "All right.")
}

func TestRepeatedRoundPausesToo(t *testing.T) {
	do := &probe{name: "do"}
	c := newChat(t, func(c *llmtest.Call) { c.ToolCall("do", args("a")); c.ToolCall("do", args("b")) }, do)
	wantIn(t, c.waiting()[0].Title, "same call")
	wantList(t, do.words(), "a", "b", "a", "b")
}
