package voice_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"respool/internal/api"
	"respool/internal/thread"
)

func (r *rig) planMode(action string) {
	r.t.Helper()
	r.Post("/api/threads/"+r.id+"/plan", `{"action":"`+action+`"}`).Want(http.StatusOK)
}

func TestThePromptAndTheToolsComeFromTheWorkspace(t *testing.T) {
	r := newRig(t, withCoder(t))
	if err := os.WriteFile(filepath.Join(r.Folder, "cart.go"), []byte("package cart"), 0o600); err != nil {
		t.Fatal(err)
	}
	settings := r.dial().session.Settings()
	contains(t, settings.Instructions, `"shop"`, r.Folder, "cart.go", `"coder"`, "shell", "I'll run the tests", "confirm_plan")
	offered := settings.ToolNames()
	for name := range strings.FieldsSeq("send_task agent_status agent_history list_threads create_thread switch_thread read_board add_task add_note set_plan confirm_plan read_file") {
		if !slices.Contains(offered, name) {
			t.Errorf("no %s in %v", name, offered)
		}
	}

	response := r.say("What is in the cart?").Use("read_file", `{"path":"cart.go"}`)
	contains(t, response.Context.Last(), "package cart")
	response = response.Use("shell", `{"command":"touch made"}`)
	contains(t, response.Context.Last(), `no tool named "shell"`)
	response = response.Use("read_file", `{"path":`)
	contains(t, response.Context.Last(), "Error: ")
	r.end(response, "A package.")
}

func TestWithoutAnAgentTheVoiceKnowsWhyItCannotWork(t *testing.T) {
	settings := newRig(t).dial().session.Settings()
	contains(t, settings.Instructions, "No coding agent is connected")
	if offered := settings.ToolNames(); slices.Contains(offered, "send_task") || !slices.Contains(offered, "read_board") {
		t.Errorf("the tools are %v", offered)
	}
}

func TestALongTaskWaitsForATapAndIsReportedWhenItEnds(t *testing.T) {
	r := newRig(t, withCoder(t))
	r.planMode("off")
	r.dial().say("Ship it.").Call("send_task", `{"task":"Deploy the shop"}`).Done()
	asked := r.Until(r.id, func(t api.Thread) bool { return len(t.Approvals) == 1 })
	response := r.session.Response()
	contains(t, response.Context.Last(), "is pending")
	if !strings.Contains(response.Context.String(), "make deploy") { // a slow start puts the request after the tool's result
		response.Done()
		response = r.session.Response()
	}
	contains(t, response.Context.String(), `waits for a decision on the screen: "`, "make deploy")
	r.end(response, "I need your tap.")

	response = r.say("Yes, allow it.").Use("agent_status", `{}`)
	contains(t, response.Context.Last(), "coder is blocked")
	r.end(response, "Only a tap will do.")

	r.Post("/api/threads/"+r.id+"/approvals/"+asked.Approvals[0].ID, `{"allow":true}`).Want(http.StatusOK)
	response = r.session.Response()
	contains(t, response.Context.Last(), "completed", "Did this: Deploy the shop")
	r.end(response, "I have deployed it.")
	if n := len(r.Model.Requests()); n != 0 {
		t.Errorf("the thread's own model got %d requests", n)
	}
}

func TestAQuickTaskIsAnsweredAtOnce(t *testing.T) {
	r := newRig(t, withCoder(t))
	r.planMode("off")
	response := r.dial().say("Run the tests.").Use("send_task", `{"task":"Run the tests"}`)
	if strings.Contains(response.Context.Last(), "is pending") { // the agent took over five seconds to start
		response.Done()
		response = r.session.Response()
	}
	contains(t, response.Context.Last(), "Did this: Run the tests")
	r.end(response, "They pass.")
	r.Until(r.id, func(t api.Thread) bool { return t.Status == thread.Idle })
	if told := r.say("Thanks.").Context.String(); strings.Count(told, "Did this") != 1 {
		t.Errorf("the result was not told once:\n%s", told)
	}
}

func TestTheVoiceTakesTheCallToAnotherThread(t *testing.T) {
	r := newRig(t)
	other := r.NewThread(api.NewThread{Title: "Garden"})
	r.Ask(other, "About roses")
	response := r.dial().say("Go to the garden.").Use("list_threads", `{}`)
	contains(t, response.Context.Last(), other)
	response.Call("switch_thread", `{"id":"`+other+`"}`).Done()
	if to := r.page.Next("switch").Text; to != other {
		t.Fatalf("the page is sent to %q", to)
	}
	r.hangUp()
	first := r.id

	r.id = other
	knows(t, r.dial().say("Where were we?").Context, "user: About roses", "assistant: In writing.", "user: Where were we?")

	r.id = first
	if r.dial().exchange("Back again.", "Welcome."); r.page.Has("switch") {
		t.Error("an old switch was repeated")
	}
}

func TestAModelThatKeepsCallingToolsIsStopped(t *testing.T) {
	r := newRig(t).dial()
	response := r.say("Look.")
	for range 24 {
		response = response.Use("read_board", `{}`)
	}
	response.Call("read_board", `{}`).Done()
	r.shows("[failed]")
	r.exchange("Just answer.", "It is empty.")
}
