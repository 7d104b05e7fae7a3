//go:build unix

package handlers_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"respool/internal/api"
	"respool/internal/llm/llmtest"
	"respool/internal/server/servertest"
)

func TestWhileTheEvalStorageIsDownThePagesSaySoAndKeepWhatWasTyped(t *testing.T) {
	dir, folder := filepath.Join(t.TempDir(), "evals"), t.TempDir()
	pointAt := func(target string) {
		if err := os.Symlink(target, dir+".new"); err != nil {
			t.Fatal(err)
		}
		if err := os.Rename(dir+".new", dir); err != nil {
			t.Fatal(err)
		}
	}
	pointAt(folder)
	s := startEvals(t, servertest.Channel+fmt.Sprintf("evals: {storage: file, dir: %q}", dir), llmtest.Say("Still here."))
	putCase(s.Client, "c", portCase())
	run := openTab(t, s, "/evals/runs/new?case=c").press("Start the run")
	run.awaitRun()
	editor := openTab(t, s, "/evals/cases/c/edit").fill("name", "Typed meanwhile")
	benchmark := openTab(t, s, "/evals/benchmarks/new?case=c").fill("name", "Set")
	starter := openTab(t, s, "/evals/runs/new?case=c").fill("repeats", "2")

	pointAt(os.DevNull)
	for _, path := range []string{"/evals", "/evals/cases/c", "/evals/cases/new", "/evals/import", "/evals/export", "/evals/benchmarks", "/evals/runs", run.path, "/evals/reports/r", "/evals/compare?run=r"} {
		s.Get(path).Want(503, "Evals cannot be reached", "Chat is not affected", "Try again", `id="side"`)
	}
	until := run.pageStream()
	until("Chat is not affected")
	for _, form := range []*tab{editor.press("Save"), benchmark.press("Save"), starter.press("Start the run")} {
		form.Want(503, "Chat is not affected")
	}
	if answer := servertest.Answer(s.Ask(s.NewThread(api.NewThread{}), "Hello")); answer != "Still here." {
		t.Errorf("chat answered %q", answer)
	}

	pointAt(folder)
	until("Run again")
	editor.press("Save").Want(200, "Saved as version 2.", "Typed meanwhile", "Recorded tool results")
	benchmark.press("Save").Want(200, "Set", "1 case")
	if got := starter.press("Start the run").awaitRun(); len(got.Trials) != 2 {
		t.Errorf("the run has %d trials", len(got.Trials))
	}
}
