//go:build unix

package handlers_test

import (
	"testing"

	"respool/internal/api"
	"respool/internal/eval"
	"respool/internal/server/servertest"
	"respool/internal/thread"
)

func TestTheToursAnswerBecomesATestThatPassesWithNoModel(t *testing.T) {
	s := servertest.Start(t, "", nil)
	id := s.NewThread(api.NewThread{Agent: thread.TourAgent})
	s.Ask(id, "Tests and evals")
	b := openTab(t, s, "/t/"+id)
	b.follow("Make this a test").Want(200, "No model is connected")
	b.press("Save").isAt("/evals/cases/")
	run := b.visit("/evals/runs/new?case=" + b.entry()).press("Start the run").awaitRun()
	if len(run.Trials) != 1 || run.Trials[0].Verdict != eval.Passed {
		t.Errorf("the trials are %+v", run.Trials)
	}
}
