package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"respool/internal/api"
	"respool/internal/llm/llmtest"
	"respool/internal/server/servertest"
	"respool/internal/thread"
)

const withFolder = servertest.Channel + `workspaces: [{name: demo, dir: "${FOLDER}"}]` + "\n"

type answer struct {
	Thread, URL, Text string
	Status            thread.Status
	Approvals         []api.Approval
}

// writer writes a file, which needs approval, and then tells how that went.
func writer(c *llmtest.Call) {
	if results := c.ToolResults(); len(results) > 0 {
		c.Text("The tool said: ", results[0])
	} else {
		c.ToolCall("write_file", `{"path": "note.txt", "content": "written\n"}`)
	}
}

func written(s *servertest.Server) bool {
	_, err := os.Stat(filepath.Join(s.Folder, "note.txt"))
	return err == nil
}

func threadsOf(s *servertest.Server) []api.ThreadSummary {
	return servertest.Decode[api.ThreadList](s.Get("/api/threads").Want(http.StatusOK)).Threads
}

func TestAskPrintsTheAnswerAsItComesAndNothingElse(t *testing.T) {
	release := make(chan struct{})
	sh, _ := withServer(t, servertest.Channel, func(c *llmtest.Call) {
		c.Reasoning("Let me think.")
		c.Text("The first half")
		c.Wait(release)
		c.Text(", and the second.")
	})
	p := sh.command("ask", "Tell", "me").start()
	p.prints("The first half")
	close(release)
	p.wait().outputs("The first half, and the second.\n").want(0, "Continue with: respool ask -t ").lacks("\x1b", "\r")
}

func TestAskAddsPipedInputToTheQuestion(t *testing.T) {
	sh, s := withServer(t, servertest.Channel, echo)
	sh.pipe(strings.NewReader("  indented\n+added\n"), "ask", "Review").outputs("You said: Review\n\n  indented\n+added\n")
	sh.pipe(strings.NewReader("\xff\xfeh\x00\xe9\x00"), "ask").outputs("You said: hé\n")

	sh.pipe(strings.NewReader("\x89PNG\x00"), "ask", "What is it?").want(1, "not UTF-8 text", "--file")
	sh.pipe(strings.NewReader(strings.Repeat("é", 1<<20)), "ask").want(1, "over 1 MB")
	sh.pipe(strings.NewReader(" \n"), "ask").want(2, "give a question")
	if got := len(threadsOf(s)); got != 2 {
		t.Errorf("there are %d threads, want one for each question that was sent", got)
	}
}

func TestAskContinuesAThread(t *testing.T) {
	sh, _ := withServer(t, servertest.Channel, func(c *llmtest.Call) { c.Text(fmt.Sprint(c.Messages[0].Text, " ", len(c.Messages))) })
	first := decode[answer](sh.run("ask", "--json", "first").want(0))
	if first.Text != "first 1" || first.Status != thread.Done {
		t.Fatalf("got %+v", first)
	}
	sh.run("ask", "second").outputs("second 1\n")
	sh.run("ask", "-c", "more").outputs("second 3\n")
	sh.run("ask", "-t", first.URL, "more").outputs("first 3\n")
	sh.run("ask", "-t", "gone", "more").want(1, `no thread "gone"`)
	sh.run("ask", "-t", "", "more").want(2)
}

func TestAskTakesAPresetAModelAndFiles(t *testing.T) {
	sh, s := withServer(t, servertest.Channel+"presets: [{name: terse, system: Be terse.}]\n", echo)
	sh.write("notes.txt", "the attached words")
	sh.run("ask", "-a", "terse", "-m", "main/other", "-f", "notes.txt", "Read it").want(0, "the attached words")
	if got := s.Model.Requests()[0]; !strings.Contains(got.System, "Be terse.") || got.Model != "other" {
		t.Errorf("the model %q was told %q", got.Model, got.System)
	}

	sh.run("ask", "-a", "nobody", "Hi").want(1, `"nobody"`, "respool list agents")
	sh.run("ask", "-f", "missing.txt", "Hi").want(1, "there is no file missing.txt")
	sh.write("junk.bin", "\x00\x01\x02\xff")
	sh.run("ask", "-f", "junk.bin", "Hi").want(1, "junk.bin")
	if got := len(threadsOf(s)); got != 1 {
		t.Errorf("there are %d threads: a refused question left one behind", got)
	}
}

func TestAFailedAnswerIsAFailure(t *testing.T) {
	sh, _ := withServer(t, servertest.Channel, func(c *llmtest.Call) { c.Fail(http.StatusBadRequest, "no such model") })
	if r := sh.run("ask", "Hi").want(1, "failed", "no such model"); r.out != "" {
		t.Errorf("the output is %q", r.out)
	}
	if got := decode[answer](sh.run("ask", "--json", "Hi").want(1)); got.Status != thread.Failed {
		t.Errorf("got %+v", got)
	}
}

func TestARetriedAnswerIsPrintedOnce(t *testing.T) {
	seen := make(chan struct{})
	sh, _ := withServer(t, servertest.Channel, func(c *llmtest.Call) {
		if c.Text("One, two"); c.Number == 1 {
			c.Wait(seen)
			c.Cut()
		}
		c.Text(", three.")
	})
	p := sh.command("ask", "Count").start()
	p.prints("One, two")
	close(seen)
	p.wait().outputs("One, two, three.\n")
}

func TestARetryThatDiffersIsAnnouncedAndLeftOutOfJSON(t *testing.T) {
	seen := make(chan struct{})
	sh, _ := withServer(t, servertest.Channel, func(c *llmtest.Call) {
		if c.Number%2 == 1 {
			c.Text("It is four")
			c.Wait(seen)
			c.Cut()
		}
		c.Text("It is ", "five.")
	})
	p := sh.command("ask", "Count").start()
	p.prints("It is four")
	close(seen)
	p.wait().outputs("It is four\n\nIt is five.\n").want(0, "replaced by what follows")
	if got := decode[answer](sh.run("ask", "--json", "Count").want(0)); got.Text != "It is five." {
		t.Errorf("got %q", got.Text)
	}
}

func TestATableWidgetIsPrintedAsColumns(t *testing.T) {
	sh, _ := withServer(t, servertest.Channel, func(c *llmtest.Call) {
		if len(c.ToolResults()) == 0 {
			c.ToolCall("show_widget", `{"name": "table", "data": {"columns": ["Name", "KB"], "rows": [["日本語.go", 12], ["b", 3]]}}`)
		} else {
			c.Text("Those are all.")
		}
	})
	sh.run("ask", "-q", "Sizes").outputs("Name       KB\n日本語.go  12\nb          3\n\nThose are all.\n").lacks("✓", "Continue with")
}

func TestAModelCannotControlTheTerminal(t *testing.T) {
	sh, _ := withServer(t, servertest.Channel, llmtest.Say("a\x1b", "[2Jb\x1b]52;c;eA==\a\rc\u009b0m"))
	sh.run("ask", "--title", "x\u009b2J", "Hi").want(0, "a␛[2Jb").lacks("\x1b", "\a", "\r", "\u009b")
	for _, args := range [][]string{{"watch"}, {"watch", "--json"}, {"threads"}, {"threads", "--json"}, {"search", "2Jb"}} {
		sh.run(args...).want(0, "2J").lacks("\x1b", "\a", "\r", "\u009b")
	}
}

func TestWithNobodyToAskARunIsLeftWaiting(t *testing.T) {
	sh, s := withServer(t, withFolder, writer)
	waiting := decode[answer](sh.run("ask", "--json", "Write").want(3, "waits for a decision", "respool watch"))
	if waiting.Status != thread.Waiting || len(waiting.Approvals) != 1 || written(s) {
		t.Fatalf("got %+v, and the file is written: %t", waiting, written(s))
	}
	sh.run("watch", waiting.Thread, "--yes").want(0, "> Write", "The tool said")
	if !written(s) {
		t.Error("the allowed call did not run")
	}
}

func TestYesAndNoDecideWithoutAsking(t *testing.T) {
	sh, s := withServer(t, withFolder, writer)
	if sh.run("ask", "--no", "Write").want(0, "(denied)"); written(s) {
		t.Fatal("the denied call ran")
	}
	if r := sh.run("ask", "--yes", "Write").want(0, "✓"); !written(s) || strings.Contains(r.out, "✓") {
		t.Errorf("written: %t; the output is %q", written(s), r.out)
	}
	sh.run("ask", "--yes", "--no", "Write").want(2)
}

func TestAQuestionToABusyThreadWaitsItsTurn(t *testing.T) {
	release := make(chan struct{})
	sh, s := withServer(t, servertest.Channel, func(c *llmtest.Call) {
		c.Wait(release)
		echo(c)
	})
	id := s.NewThread(api.NewThread{})
	s.Send(id, "first")
	p := sh.command("ask", "-t", id, "second").start()
	p.prints("waits its turn")
	close(release)
	p.wait().outputs("You said: second\n")
}

func TestWatchFollowsTheServerThroughARestart(t *testing.T) {
	sh, s := withServer(t, withFolder, writer)
	id := s.NewThread(api.NewThread{})
	approval := s.Ask(id, "Write").Approvals[0].ID
	p := sh.command("watch").start()
	p.prints("Waiting for a decision")
	s.Restart()
	s.Post("/api/threads/"+id+"/approvals/"+approval, `{"allow": true}`).Want(http.StatusOK)
	if r := p.wait().want(0, "The tool said"); strings.Count(r.out, "> Write") != 1 {
		t.Errorf("the output is %q", r.out)
	}

	var seq int64
	for line := range strings.Lines(sh.run("watch", id, "--all", "--json").want(0).out) {
		var e thread.Event
		if err := json.Unmarshal([]byte(line), &e); err != nil || e.Seq != seq+1 {
			t.Fatalf("after event %d comes %q (%v)", seq, line, err)
		}
		seq = e.Seq
	}
	if want := s.Thread(id).Seq; seq != want {
		t.Errorf("it printed %d events of %d", seq, want)
	}
}

func TestSomeoneOverTheirLimitIsToldAtOnce(t *testing.T) {
	sh, s := withServer(t, servertest.Channel, func(c *llmtest.Call) {
		c.Text("Done.")
		c.Usage(50, 50)
	})
	ada := s.Member("Ada")
	s.Change(ada, api.PersonChange{DailyTokens: new(10)})
	sh = sh.with("RESPOOL_URL="+s.URL, "RESPOOL_TOKEN="+ada.Token.Token)
	sh.run("ask", "Hi").outputs("Done.\n")
	sh.run("ask", "Hi").want(1, "tokens").lacks("gave up")
	sh.run("stop").want(1, "admin")
}
