package handlers_test

import (
	"fmt"
	"testing"

	"respool/internal/api"
	"respool/internal/server/servertest"
)

func TestAPresetKeepsEveryFieldAndShapesAnswers(t *testing.T) {
	s := servertest.Start(t, servertest.Channel+`workspaces: [{name: w, dir: "${FOLDER}"}]`, echo)
	b := openTab(t, s, "/settings/presets")
	b.Want(200, "No presets yet")
	fields := []string{"channel", "main", "model", "other", "maxTokens", "500", "reasoningEffort", "high",
		"context.maxMessages", "10", "context.maxTokens", "9000", "context.summarize", "no", "allow", "some"}
	b.follow("Add preset").fill(fields...).fill("name", oddName, "system", "One\n</textarea>two", "tools", "read_file", "tools", "fetch_url")
	for typed, why := range map[string]string{"warm": "Enter a number", "3": "between 0 and 2", "NaN": "between 0 and 2", "1,000": "Enter a number"} {
		b.fill("temperature", typed).press("Save").refuses("temperature", why).holds("temperature", typed)
	}
	b.fill("temperature", "0").press("Save").follow("Edit " + oddName).press("Save").follow("Edit " + oddName)
	b.holds(fields...).holds("temperature", "0", "tools", "read_file,fetch_url")

	got := firstRequest(t, s, api.NewThread{Preset: oddName})
	if sent := fmt.Sprintln(got.System, got.Model, *got.Temperature, got.MaxTokens, got.ReasoningEffort, got.Tools); sent != "One\n</textarea>two other 0 500 high [read_file fetch_url]\n" {
		t.Errorf("sent %s", sent)
	}
	b.fill("allow", "all").press("Save")
	if got := firstRequest(t, s, api.NewThread{Preset: oddName}).Tools; len(got) < 7 {
		t.Errorf("with all tools: %v", got)
	}
	b.follow("Edit "+oddName).fill("allow", "some").press("Save").Want(200, "No tools")
	if got := firstRequest(t, s, api.NewThread{Preset: oddName}).Tools; len(got) != 0 {
		t.Errorf("with none ticked: %v", got)
	}
	b.follow("Edit "+oddName).follow("Delete…").press("Delete").Want(200, "No presets yet")
}

func TestSavingAPresetKeepsToolsThatAreNotOnOfferNow(t *testing.T) {
	s := servertest.Start(t, "", echo)
	s.Submit("/settings/presets/new", "name", "p", "allow", "some", "tools", "away__*", "tools", "away2__tool").Want(303)
	openTab(t, s, "/settings/presets").follow("Edit p").press("Save").follow("Edit p").holds("tools", "away__*,away2__tool")
}
