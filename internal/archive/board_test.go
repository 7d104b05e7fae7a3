package archive

import (
	"strings"
	"testing"

	"respool/internal/thread"
)

func TestAPlanThatWasBeingExecutedArrivesLocked(t *testing.T) {
	c := readClean(t, ownHeader+lines(
		`1 u message.user {"text":"Go"}`,
		`2  board.plan_mode {"on":true}`,
		`3  board.task {"id":"t3","title":"Build","status":"done","planned":true}`,
		`4  board.task {"id":"t4","title":"Deploy","status":"pending","planned":true}`,
		`5  board.plan {"state":"executing","steps":["Build","Deploy"]}`,
	), 1).found[0]
	b := thread.FoldBoard(c.Events)
	if task := b.Task("t4"); !b.Plan.Locked() || len(b.Tasks) != 2 || task.Planned || task.Status != thread.TaskPending {
		t.Errorf("the board is %+v", b)
	}
	if again := readClean(t, export(t, c), 1).found[0]; len(again.Events) != len(c.Events) {
		t.Errorf("a second round makes %d events of %d", len(again.Events), len(c.Events))
	}
}

func TestMarkdownSaysWhoDidADelegatedTask(t *testing.T) {
	c := readClean(t, ownHeader+lines(
		`1 d run.start {"agent":"coder","request":"r1","task":"Fix it"}`,
		`2 d text.delta {"text":"Fixed."}`,
		`3 d run.end {"status":"done"}`,
		`4 r message.user {"parent":"d","text":"Request r1 completed.\nFixed."}`,
	), 1).found[0]
	c.Events[3].Source = thread.SourceServer
	var out strings.Builder
	err := WriteMarkdown(&out, "T", func(yield func(*thread.Message, error) bool) {
		for _, m := range thread.Fold(events(c)) {
			yield(m, nil)
		}
	})
	const want = "# T\n\n## Delegated to coder\n\n> **Task:** Fix it\n\nFixed.\n\n## Report\n\n> Request r1 completed.\n> Fixed.\n"
	if err != nil || out.String() != want {
		t.Errorf("got %v and\n%s", err, &out)
	}
}
