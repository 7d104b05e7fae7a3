package voice_test

import (
	"net/http"
	"testing"
	"time"

	"respool/internal/api"
	"respool/internal/voice"
	"respool/internal/voice/voicetest"
)

const counting = "one two six ten red tan sky sea oak elm"

// counts has the voice count for ten seconds, and the page play three and a half of them.
func (r *rig) counts() {
	r.t.Helper()
	r.page.Pause()
	r.say("Count.").Say(counting, 10*time.Second).Done()
	r.Until(r.id, func(t api.Thread) bool { return t.Usage != nil }) // all of it has come, so its pace is known
	for range 7 {
		r.page.Play(500 * time.Millisecond)
	}
	r.shows("one two six ten")
}

func (r *rig) wantTruncated(c voicetest.Conversation, ms int) {
	r.t.Helper()
	if item := c[1]; !item.Truncated || item.MS != ms {
		r.t.Fatalf("the model keeps %+v, want %d ms of it", item, ms)
	}
}

func TestSpeakingOverTheVoiceTruncatesWhatWasNotHeard(t *testing.T) {
	r := newRig(t).dial()
	r.counts()
	response := r.say("Enough.")
	r.page.Next("flush")
	r.wantTruncated(response.Context, 3500)

	r.page.Send(voice.Command{Type: "played", Bytes: 1 << 20}) // a report that crossed the flush
	r.page.Resume()
	r.end(response, "Very well.")
	r.reads("user: Count.", "voice: one two six ten [stopped]", "user: Enough.", "voice: Very well. [done]")
}

func TestTypingAndStopInterruptToo(t *testing.T) {
	for name, interrupt := range map[string]func(*rig){
		"typing": func(r *rig) { r.Send(r.id, "Enough.") },
		"stop": func(r *rig) {
			r.Post("/api/threads/"+r.id+"/stop", "").Want(http.StatusOK)
			r.page.State("listening")
			r.page.Speak()
			r.session.Turn().Transcribe("Enough.")
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t).dial()
			r.counts()
			interrupt(r)
			r.page.Next("flush")
			r.page.Resume()
			response := r.session.Response()
			r.wantTruncated(response.Context, 3500)
			r.end(response, "Very well.")
			r.reads("user: Count.", "voice: one two six ten [stopped]", "user: Enough.", "voice: Very well. [done]")
		})
	}
}

func TestSpeechThatWasNeverPlayedIsForgottenWhole(t *testing.T) {
	r := newRig(t).dial()
	r.page.Pause()
	first := r.say("What is").Outrun().Say("Sent, not played.", time.Second)
	r.page.State("speaking")
	r.page.Speak()
	r.session.Turn().Transcribe("the time?")
	r.page.Next("flush")
	sent := len(r.page.Audio())
	first.Say("Sent after the cancellation.", time.Second).Call("add_note", `{"text":"Unwanted"}`).Done()

	response := r.session.Response()
	knows(t, response.Context, "user: What is", "user: the time?", `call: add_note {"text":"Unwanted"}`, "result: This call was not made, because the response was cut off.")
	if len(r.page.Audio()) != sent {
		t.Error("audio came after the flush")
	}
	r.page.Resume()
	r.end(response, "Noon.")
	r.Get("/t/"+r.id).Want(http.StatusOK, "What is", "the time?").Lacks("Sent", "Unwanted", "Stopped")
}

func TestAPageCannotClaimToHavePlayedMoreThanItWasSent(t *testing.T) {
	r := newRig(t).dial()
	r.page.Pause()
	r.say("Count.").Say(counting, 10*time.Second).Done()
	r.page.Play(2 * time.Second)
	r.page.Send(voice.Command{Type: "played", Bytes: 1 << 30})
	if item := r.say("Enough.").Context[1]; item.MS < 2000 || item.MS > 4000 {
		t.Fatalf("the model keeps %d ms", item.MS)
	}
}
