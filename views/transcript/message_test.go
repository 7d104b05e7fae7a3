package transcript_test

import (
	"strings"
	"testing"

	"respool/internal/dom"
	"respool/internal/thread"
	"respool/views/transcript"
)

func TestOnlyAChannelThatFailedIsSaidToHave(t *testing.T) {
	for want, between := range map[string]thread.Payload{
		">n on backup, after main failed": thread.ModelFail{Error: "Down.", Next: "backup"},
		">n · ":                           thread.ModelEnd{Copied: true}, // a branch went on with another model
	} {
		var m thread.Message
		for i, p := range []thread.Payload{
			thread.RunStart{}, thread.ModelStart{Channel: "main", Model: "m"}, between,
			thread.ModelStart{Channel: "backup", Model: "n"}, thread.ModelEnd{}, thread.RunEnd{Status: thread.Done},
		} {
			m.Apply(thread.Event{Seq: int64(i + 1), Message: "a", Data: p})
		}
		if page := dom.HTML((&transcript.Renderer{Thread: "t"}).Render(&m, nil)); !strings.Contains(page, want) {
			t.Errorf("no %q in %s", want, page)
		}
	}
}
