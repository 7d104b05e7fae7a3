package voice_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"respool/internal/voice/voicetest"
)

func TestANewSessionIsToldTheConversation(t *testing.T) {
	for name, lose := range map[string]func(*rig){
		"dropped": func(r *rig) { r.session.Drop() },
		"expired": func(r *rig) {
			r.session.Fail("session_expired", "Your session hit the maximum duration of 60 minutes.")
		},
		"down for a while": func(r *rig) {
			r.provider.Refuse(http.StatusServiceUnavailable, "Busy.")
			r.session.Drop()
			r.provider.Refused(2)
			r.page.State("reconnecting")
			r.provider.Refuse(0, "")
		},
		"page lost": func(r *rig) {
			r.page.HangUp()
			r.page = r.ring()
		},
		"server restarted": func(r *rig) {
			r.Restart()
			if r.page.Closed(); r.page.Has("end") {
				r.t.Error("the page was told not to call again")
			}
			r.page = r.ring()
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t).dial()
			r.end(r.say("What is on the board?").Use("read_board", `{}`), "Nothing.")
			lose(r)
			r.session = r.provider.Session()
			told := r.say("Sure?").Context
			knows(t, told, "user: What is on the board?", "call: read_board {}", "result: "+told[2].Text, "assistant: Nothing.", "user: Sure?")
		})
	}
}

func TestASessionIsRenewedBeforeItExpires(t *testing.T) {
	r := newRig(t)
	r.provider.SetLifetime(4 * time.Second)
	r.dial().provider.SetLifetime(time.Hour)
	r.exchange("Remember the number seven.", "I will.")
	r.session.Closed()
	r.session = r.provider.Session()
	knows(t, r.say("Which was it?").Context, "user: Remember the number seven.", "assistant: I will.", "user: Which was it?")
}

func TestAnAnswerThatWasCutOffIsTakenUpAgain(t *testing.T) {
	r := newRig(t).dial()
	r.counts()
	r.session.Drop()
	r.page.Next("flush")
	r.page.Resume()
	r.session = r.provider.Session()
	response := r.session.Response()
	knows(t, response.Context, "user: Count.", "assistant: one two six ten")
	r.end(response, "red tan")
	r.reads("user: Count.", "voice: one two six ten [interrupted]", "voice: red tan [done]")
}

func TestWordsLostWithASessionAreAskedForAgain(t *testing.T) {
	r := newRig(t).dial()
	r.page.Speak()
	r.session.Turn().Partly("Please")
	r.shows("user: Please")
	r.session.Drop()
	contains(t, r.page.Next("notice").Text, "Say them again")
	r.session = r.provider.Session()
	r.exchange("Please hurry.", "I am.")
}

func TestASecondPageTakesTheCallOver(t *testing.T) {
	r := newRig(t).dial()
	r.exchange("At the desk.", "Good.")
	first := r.page
	r.dial()
	contains(t, first.Next("end").Text, "moved to another tab or device")
	knows(t, r.say("On the phone.").Context, "user: At the desk.", "assistant: Good.", "user: On the phone.")
}

func TestClearingTheContextBeginsAnEmptySession(t *testing.T) {
	r := newRig(t).dial()
	r.exchange("A secret.", "Kept.")
	r.Submit("/t/" + r.id + "/clear").Want(http.StatusSeeOther)
	r.session = r.provider.Session()
	knows(t, r.say("Anew.").Context, "user: Anew.")
}

func TestAProvidersRefusalSaysWhatToDo(t *testing.T) {
	for want, refuse := range map[string]func(*voicetest.Provider){
		"refused the key. It said: “Wrong key":    func(p *voicetest.Provider) { p.Refuse(http.StatusUnauthorized, "Wrong key "+voicetest.Key) },
		"limit has been reached":                  func(p *voicetest.Provider) { p.Refuse(http.StatusTooManyRequests, "No credit.") },
		"a fault of its own (HTTP 502). Try":      func(p *voicetest.Provider) { p.Refuse(http.StatusBadGateway, "") },
		"It answered HTTP 404. Check the address": func(p *voicetest.Provider) { p.Refuse(http.StatusNotFound, "") },
		"“No such voice”. Check the address":      func(p *voicetest.Provider) { p.Reject("No such voice.") },
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t)
			refuse(r.provider)
			said := r.ring().Next("end").Text
			if contains(t, said, want); strings.Contains(said+r.Log(), voicetest.Key) {
				t.Errorf("the key got out: %s", said)
			}
		})
	}
}

func TestAKeyThatIsRefusedOnReconnectingEndsTheCall(t *testing.T) {
	r := newRig(t).dial()
	r.provider.Refuse(http.StatusUnauthorized, "The key was revoked.")
	r.session.Drop()
	contains(t, r.page.Next("end").Text, "The key was revoked")
	r.page.Closed()
}

func TestErrorsInACallLeaveItOpen(t *testing.T) {
	r := newRig(t).dial()
	r.session.Fail("odd", "Something odd with "+voicetest.Key)
	if said := r.page.Next("notice").Text; !strings.Contains(said, "Something odd") || strings.Contains(said, voicetest.Key) {
		t.Errorf("the notice is %q", said)
	}
	r.say("Hello?").Fail("Overloaded.")
	contains(t, r.page.Next("notice").Text, "Overloaded", "Say it again")
	r.shows("[failed]")
	r.exchange("Hello again.", "Here I am.")
}

func TestDeletingTheThreadEndsItsCall(t *testing.T) {
	r := newRig(t).dial()
	r.Do(http.MethodDelete, "/api/threads/"+r.id, "", nil)
	contains(t, r.page.Next("end").Text, "has been deleted")
	r.session.Closed()
}
