//go:build unix

package handlers_test

import (
	"slices"
	"testing"

	"respool/internal/api"
)

func TestAFinishedPlansStepsBecomeTheOutcomes(t *testing.T) {
	const offer = "Make the finished plan a test"
	s := startEvals(t, withFolder+`presets: [{name: careful, plan: true}]`, callLines)
	id := s.NewThread(api.NewThread{Preset: "careful", Title: "Release"})
	plan := "/api/threads/" + id + "/plan"
	s.Ask(id, `set_plan {"steps":["Dropped"],"ready":true}`)
	s.Post(plan, `{"action":"discard"}`).Want(200)
	s.Get("/t/" + id).Want(200).Lacks(offer)

	s.Ask(id, `set_plan {"steps":["Write it","Check it"],"ready":true}`)
	s.Post(plan, `{"action":"execute"}`).Want(200)
	s.Post(approvalPath(s.Settled(id), 0), `{"allow":true}`).Want(200)
	s.Settled(id)
	b := openTab(t, s, "/t/"+id)
	s.Ask(id, `list_files {"path":"."}`)
	s.Get("/t/" + id).Want(200).Lacks(offer)

	b.follow(offer).Want(200, "These are the steps of the plan.").Lacks("data-now")
	got := storedCase(s.Client, b.press("Save").isAt("/evals/cases/").entry())
	if got.Name != "Release" || !slices.Equal(got.ExpectedOutcomes, []string{"Write it", "Check it"}) || got.Recorded[0].Tool != "write_file" {
		t.Errorf("stored %+v", got)
	}
}
