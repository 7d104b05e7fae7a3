package voice_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"respool/internal/api"
	"respool/internal/server/servertest"
	"respool/internal/thread"
	"respool/internal/voice"
	"respool/internal/voice/realtime"
	"respool/internal/voice/voicetest"
)

const (
	readyPlan = `{"steps":["Mend the cart"],"ready":true}`
	noYes     = "has not spoken since the plan became ready"
	counts    = "It starts in five seconds"
)

func (r *rig) board() api.Board {
	r.t.Helper()
	return servertest.Decode[api.Board](r.Get("/api/threads/" + r.id + "/board").Want(http.StatusOK))
}

func (r *rig) wantPlan(state thread.PlanState) {
	r.t.Helper()
	if b := r.board(); b.Plan == nil || b.Plan.State != state {
		r.t.Fatalf("want a plan that is %s: %s", state, servertest.JSON(b))
	}
}

// proposed is a call in which the voice has asked whether to proceed.
func proposed(t *testing.T) *rig {
	t.Helper()
	r := newRig(t, withCoder(t)).dial()
	r.end(r.say("The cart is broken.").Use("set_plan", readyPlan), "Shall I?")
	return r
}

// confirm makes the model's call, and wants its result to hold a text.
func (r *rig) confirm(response *voicetest.Response, want string) *voicetest.Response {
	r.t.Helper()
	response = response.Use("confirm_plan", `{}`)
	contains(r.t, response.Context.Last(), want)
	return response
}

func TestTalkAloneRunsNothing(t *testing.T) {
	r := newRig(t, withCoder(t)).dial()
	response := r.say("It would be nice to mend the cart.").Use("send_task", `{"task":"Mend the cart"}`)
	contains(t, response.Context.Last(), "nothing runs until the person has agreed")
	response = r.confirm(response, "no plan that is ready")
	response = r.confirm(response.Use("set_plan", readyPlan), noYes)
	response = response.Use("send_task", `{"task":"Mend the cart"}`)
	contains(t, response.Context.Last(), "plan mode is on")
	r.end(response, "Shall I?")
	if r.wantPlan(thread.PlanReady); len(r.board().Requests) > 0 || r.page.Has("countdown") {
		t.Fatal("something was started")
	}
}

func TestOnlyWordsSpokenAfterThePlanAreAYes(t *testing.T) {
	r := proposed(t)

	r.Send(r.id, "yes")
	r.end(r.confirm(r.session.Response(), noYes), "That was typed.")

	r.end(r.confirm(r.say(""), noYes), "That was a cough.")

	r.page.Speak()
	r.session.Turn().Fail("Too noisy.")
	r.end(r.confirm(r.session.Response(), noYes), "That was lost.")

	changed := r.say("Yes.").Use("set_plan", `{"steps":["Delete the cart"],"ready":true}`)
	r.end(r.confirm(changed, noYes), "That was for the old plan.")

	r.exchange("Yes, maybe.", "Sure?")
	r.hangUp()
	r.dial().Send(r.id, "Go on")
	r.end(r.confirm(r.session.Response(), noYes), "That was another call.")
	r.wantPlan(thread.PlanReady)
}

func TestASpokenYesStartsThePlanAfterTheCountdown(t *testing.T) {
	r := proposed(t)
	r.page.Speak()
	yes := r.session.Turn()
	r.session.Response().Call("confirm_plan", `{}`).Done()
	r.Until(r.id, func(t api.Thread) bool { return strings.Contains(servertest.JSON(t), "Confirm the plan") })
	if r.page.Has("countdown") {
		t.Fatal("the countdown began before the transcript came")
	}
	yes.Transcribe("Yes, go ahead.")
	if ms := r.page.Next("countdown").MS; ms != 5000 {
		t.Fatalf("the countdown lasts %d ms", ms)
	}
	r.wantPlan(thread.PlanReady)
	r.session.Response().Reply("Starting.")

	response := r.session.Response()
	contains(t, response.Context.Last(), "Execute the plan:\n1. Mend the cart")
	r.wantPlan(thread.PlanExecuting)
	r.carryOut(response)
}

func TestTheButtonStartsThePlanToo(t *testing.T) {
	r := proposed(t)
	r.planMode("execute")
	r.carryOut(r.session.Response())
}

// carryOut does the plan's one task, after which talk runs nothing again.
func (r *rig) carryOut(response *voicetest.Response) {
	r.t.Helper()
	contains(r.t, response.Instructions, "approved a plan")
	response = response.Use("send_task", `{"task":"Mend the cart"}`)
	if strings.Contains(response.Context.Last(), "is pending") { // the agent took over five seconds to start
		response.Done()
		response = r.session.Response()
	}
	contains(r.t, response.Context.Last(), "Did this: Mend the cart")
	r.end(response.Use("update_task", `{"status":"done","id":"`+r.board().Tasks[0].ID+`"}`), "Mended.")
	r.Until(r.id, func(api.Thread) bool { return r.board().Plan == nil })
	contains(r.t, r.say("And the till.").Use("send_task", `{"task":"Mend the till"}`).Context.Last(), "nothing runs")
}

func TestACountdownIsCancelledAndItsYesIsUsedUp(t *testing.T) {
	r := proposed(t)
	begin := func() {
		t.Helper()
		r.confirm(r.say("Yes."), counts).Done()
		r.page.Next("countdown")
	}
	cancelled := func() {
		t.Helper()
		if ms := r.page.Next("countdown").MS; ms != 0 {
			t.Fatalf("the countdown goes on for %d ms", ms)
		}
		r.wantPlan(thread.PlanReady)
	}

	begin()
	r.page.Send(voice.Command{Type: "cancel"})
	cancelled()
	response := r.session.Response()
	contains(t, response.Context.Last(), "The countdown was cancelled")
	r.end(r.confirm(response, noYes), "Cancelled.")

	begin()
	response = r.say("Wait!")
	cancelled()
	r.end(response, "Waiting.")

	begin()
	r.Send(r.id, "no")
	cancelled()
	r.end(r.session.Response(), "Not then.")

	begin()
	r.Submit("/t/"+r.id+"/plan/steps", "step", "Mend the till").Want(http.StatusSeeOther)
	cancelled()

	begin()
	r.hangUp()
	r.wantPlan(thread.PlanReady)
}

func TestACancelInTimeCountsEvenIfTheServerReadsItLate(t *testing.T) {
	r := proposed(t)
	r.page.Pause()
	response := r.confirm(r.say("Yes."), counts)
	over := time.After(time.Duration(r.page.Next("countdown").MS) * time.Millisecond)
	response.Reply("Starting.")
	r.page.State("speaking")

	r.WhileWritesWait(r.id, func() {
		r.page.Play(200 * time.Millisecond) // the call stalls on logging these words
		r.page.Microphone(make([]byte, 1000*realtime.BytesPerMS))
		r.page.Send(voice.Command{Type: "cancel"})
		<-over
	})
	contains(t, r.session.Response().Context.Last(), "The countdown was cancelled")
	r.wantPlan(thread.PlanReady)
}

func TestPlanModeThatACallTurnedOnEndsWithItsPlan(t *testing.T) {
	r := proposed(t)
	r.planMode("discard")
	r.Until(r.id, func(api.Thread) bool { return r.board().Plan == nil })
	r.end(r.say("Another idea.").Use("set_plan", readyPlan), "Shall I now?")
	r.wantPlan(thread.PlanReady)
}

func TestAYesDoesNotCoverStepsThatWereEditedAfterIt(t *testing.T) {
	r := proposed(t)
	response := r.say("Yes.")
	r.Submit("/t/"+r.id+"/plan/steps", "step", "Delete the cart").Want(http.StatusSeeOther)
	r.end(r.confirm(response, noYes), "It has changed. Shall I?")
	r.confirm(r.say("Yes, that too."), counts)
}
