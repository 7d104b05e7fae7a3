package handlers_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"respool/internal/api"
	"respool/internal/llm/llmtest"
	"respool/internal/server/servertest"
	"respool/internal/thread"
)

func TestAWorkspaceGetsAFolderAPresetAndAChoiceOfOnesOwn(t *testing.T) {
	s := servertest.Start(t, servertest.Channel+"presets: [{name: terse, system: Be terse., model: small}]", echo)
	dir := filepath.Join(s.Folder, "site")
	b := openTab(t, s, "/settings/workspaces/new").fill("name", "Personal", "preset", "terse", "ownModel", "main/scripted")
	b.press("Save").refuses("name", "Another workspace")
	b.fill("name", "Site", "dir", dir).press("Save").refuses("dir", "no such folder").holds("dir", dir, "preset", "terse", "ownModel", "main/scripted")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	b.press("Save").isAt("/new?workspace=")
	if got := firstRequest(t, s, api.NewThread{Workspace: "Site"}); got.System != "Be terse." || got.Model != "scripted" || !slices.Contains(got.Tools, "shell") {
		t.Errorf("sent %s", got.Body)
	}

	b.visit("/settings/workspaces").Want(200, "1 thread · preset terse · your choice: main/scripted")
	b.follow("Edit Site").holds("name", "Site", "dir", dir).fill("name", "Blog", "ownModel", "").press("Save").Want(200, "Saved “Blog”")
	if got := firstRequest(t, s, api.NewThread{Workspace: "Blog"}).Model; got != "small" {
		t.Errorf("without a choice of one's own: %s", got)
	}
	if err := os.Remove(dir); err != nil {
		t.Fatal(err)
	}
	b.visit("/settings/workspaces").Want(200, "no such folder")
}

func TestOnlyOnesOwnChoiceCanChangeInAWorkspaceOfTheFile(t *testing.T) {
	s := servertest.Start(t, servertest.Channel+"presets: [{name: terse, system: Be terse.}]\nworkspaces: [{name: demo}, {name: other}]", echo)
	b := openTab(t, s, "/settings/workspaces").follow("Edit demo")
	b.Want(200, "respool.yaml").Lacks("Delete…")
	s.Submit(b.path, "name", "renamed", "dir", s.Folder).Want(303)
	b.fill("ownPreset", "terse").press("Save").Want(200, "Saved “demo”").Lacks("renamed", s.Folder)
	if got := firstRequest(t, s, api.NewThread{}).System; got != "Be terse." {
		t.Errorf("system prompt %q", got)
	}
	s.Submit("/settings/workspaces/delete?name=demo").Want(409, "config file")
}

func TestDeletingAWorkspaceCountsItsThreadsEndsTheirRunsAndForgetsIt(t *testing.T) {
	asked, ended := make(chan struct{}), make(chan struct{})
	s := servertest.Start(t, servertest.Channel, func(c *llmtest.Call) {
		close(asked)
		c.Hang()
		close(ended)
	})
	s.Submit("/settings/workspaces/delete?name=Personal").Want(409, "only workspace")
	b := openTab(t, s, "/settings/workspaces/new").fill("name", "Doomed").press("Save")
	s.NewThread(api.NewThread{Workspace: "Doomed"})
	running := s.NewThread(api.NewThread{Workspace: "Doomed"})
	s.Send(running, "hello")
	<-asked

	b.visit("/t/"+running).visit("/settings/workspaces").follow("Edit Doomed").follow("Delete…").Want(200, "Its 2 threads will be erased")
	s.Thread(running)
	b.press("Delete").isAt("/new").Lacks("Doomed")
	<-ended
	s.Get("/api/threads/" + running).Want(404)
	b.visit("/settings/workspaces").follow("Edit Personal").Lacks("Delete…")
}

func TestARevokedRuleAsksAgain(t *testing.T) {
	s := servertest.Start(t, servertest.Channel+`workspaces: [{name: demo, dir: "${FOLDER}"}]`, func(c *llmtest.Call) {
		if c.IsTitle() || len(c.ToolResults()) > 0 {
			c.Text("Done")
			return
		}
		c.ToolCall("write_file", `{"path":"`+c.LastUser()+`","content":"x"}`)
	})
	b := openTab(t, s, "/settings/rules")
	b.Want(200, "Nothing is always allowed")
	id := s.NewThread(api.NewThread{})
	s.Post("/api/threads/"+id+"/approvals/"+s.Ask(id, "one").Approvals[0].ID, `{"allow":true,"always":true}`)
	s.Settled(id)
	if got := s.Ask(id, "two"); got.Status != thread.Idle {
		t.Fatalf("under the rule: %s", servertest.JSON(got))
	}

	rule := find(t, b.visit("/settings/rules").Want(200, ">demo</h3>").Body, `aria-label="(Revoke: [^"]+)"`)
	b.press(rule).Want(200, "Revoked “"+strings.TrimPrefix(rule, "Revoke: "), "Nothing is always allowed")
	if got := s.Ask(id, "three"); got.Status != thread.NeedsYou {
		t.Errorf("after it was revoked: %s", servertest.JSON(got))
	}
}
