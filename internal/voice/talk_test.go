package voice_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"respool/internal/llm/llmtest"
	"respool/internal/server/servertest"
	"respool/internal/voice"
	"respool/internal/voice/voicetest"
	"respool/store"
)

func TestAudioGoesBothWaysUnchangedAndBothSidesAreLogged(t *testing.T) {
	r := newRig(t).dial()
	spoken := voicetest.Tone(440, time.Second)
	r.page.Microphone(spoken)
	r.page.State("hearing")
	if !bytes.Equal(r.session.Heard(time.Second), spoken) {
		t.Fatal("the microphone's audio was changed")
	}
	response := r.say("What is a spool?")
	r.page.State("thinking")
	r.page.Pause()
	response.Say("A reel for thread.", 5*time.Second).Done()
	r.page.State("speaking")
	r.page.Resume()

	got := r.reads("user: What is a spool?", "voice: A reel for thread. [done]")
	r.page.State("listening")
	if !bytes.Equal(r.page.Audio(), voicetest.Tone(voicetest.Pitch, 5*time.Second)) {
		t.Error("the model's audio was changed")
	}
	if got.Messages[0].Source != "voice" {
		t.Errorf("the turn's source is %q", got.Messages[0].Source)
	}
}

func TestLateTranscriptsKeepTheSpokenOrder(t *testing.T) {
	r := newRig(t).dial()
	r.page.Speak()
	first := r.session.Turn()
	r.session.Response().Reply("Paris.")
	r.shows("voice: Paris.")
	r.page.State("listening")
	r.page.Speak()
	second := r.session.Turn()
	r.session.Response().Reply("Rome.")
	r.shows("voice: Rome.")

	second.Transcribe("And of Italy?")
	first.Partly("The capitol ")
	first.Partly("of")
	r.shows("user: The capitol of\nvoice: Paris.")
	first.Transcribe("The capital of France?")
	got := r.reads("user: The capital of France?", "voice: Paris. [done]", "user: And of Italy?", "voice: Rome. [done]")
	if got.Title != "The capital of France?" && got.Title != "And of Italy?" {
		t.Errorf("the title is %q", got.Title)
	}
}

func TestTranscriptsAreSearchedReplayedAndSharedAndAudioIsNotStored(t *testing.T) {
	r := newRig(t).dial()
	r.exchange("Where is the <b>bobbin</b>?", "Under the thimble.")
	r.page.HangUp()
	for _, word := range []string{"bobbin", "thimble"} {
		r.Get("/api/search?q="+word).Want(http.StatusOK, r.id)
	}
	share := servertest.Decode[struct{ URL string }](r.Post("/api/threads/"+r.id+"/shares", `{}`).Want(http.StatusCreated))
	both := []string{"Where is the &lt;b&gt;bobbin", "Under the thimble."}
	r.Stranger().Get(strings.TrimPrefix(share.URL, r.URL)).Want(http.StatusOK, both...)
	r.Get("/t/"+r.id).Want(http.StatusOK, both...).Lacks(voicetest.Key)
	r.Get(fmt.Sprintf("/t/%s/replay?at=%d", r.id, r.Thread(r.id).Seq)).Want(http.StatusOK, both...)

	files, _ := filepath.Glob(filepath.Join(r.Data, "*.db*"))
	var stored []byte
	for _, name := range files {
		data, _ := os.ReadFile(name)
		stored = append(stored, data...)
	}
	if !bytes.Contains(stored, []byte("bobbin")) {
		t.Fatalf("the transcript is not in %v", files)
	}
	for _, hertz := range []float64{440, voicetest.Pitch} {
		if pcm := voicetest.Tone(hertz, time.Millisecond); bytes.Contains(stored, pcm) || bytes.Contains(stored, base64.StdEncoding.AppendEncode(nil, pcm)) {
			t.Errorf("the audio of %v Hz was stored", hertz)
		}
	}
}

func TestAThreadIsStoredWithItsFirstTurn(t *testing.T) {
	r := newRig(t)
	workspace := r.Thread(r.id).Workspace
	r.id = store.NewID()
	r.dial("workspace=" + workspace)
	r.Get("/api/threads/" + r.id).Want(http.StatusNotFound)
	response := r.say("Hello there.")
	r.page.Next("stored")
	r.end(response, "Hello.")
	if got := r.reads("user: Hello there.", "voice: Hello. [done]"); got.Title != "Hello there." {
		t.Errorf("the title is %q", got.Title)
	}
}

func TestATypedMessageIsAnsweredAloudAndTheThreadGoesOnInWriting(t *testing.T) {
	r := newRig(t)
	r.Ask(r.id, "Before the call")
	r.dial().Send(r.id, "Typed in it")
	response := r.session.Response()
	knows(t, response.Context, "user: Before the call", "assistant: In writing.", "user: Typed in it")
	r.end(response, "Aloud.")
	r.end(r.say("Note that.").Use("add_note", `{"text":"Buy thread"}`), "Noted.")
	r.page.Speak()
	r.session.Turn().Transcribe("")
	r.session.Response().Done()
	r.Settled(r.id)
	r.hangUp()

	if got := servertest.Answer(r.Ask(r.id, "After it")); got != "In writing." {
		t.Fatalf("the answer is %q", got)
	}
	requests := r.Model.Requests()
	var told []string
	for _, m := range requests[len(requests)-1].Messages {
		if m.Role == "user" && m.Text == "" {
			t.Error("a noise became an empty message")
		}
		told = append(told, m.Text)
	}
	contains(t, strings.Join(told, "\n"), "Typed in it", "Aloud.", "Note that.", "Noted.", "After it")
}

func TestAMessageThatAHungUpCallNeverAnsweredGoesToTheThreadsModel(t *testing.T) {
	r := newRig(t).dial()
	r.Send(r.id, "Still there?")
	r.session.Response()
	r.page.HangUp()
	r.shows("In writing. [done]")
}

func TestACallWaitsForAnAnswerThatIsBeingWritten(t *testing.T) {
	release := make(chan struct{})
	r := newRigWith(t, func(c *llmtest.Call) {
		if c.Text("Slow"); !c.IsTitle() && c.Wait(release) {
			c.Text("ly.")
		}
	})
	r.Send(r.id, "Take your time")
	r.shows("Slow")
	r.dial().page.Speak()
	r.session.Turn().Transcribe("And then?")
	r.page.State("waiting")
	close(release)
	response := r.session.Response()
	contains(t, response.Context.String(), "user: Take your time", "assistant: Slowly.", "user: And then?")
	r.end(response, "Then this.")
	r.reads("user: Take your time", ": Slowly. [done]", "user: And then?", "voice: Then this. [done]")
}

func TestPushToTalkSendsOnlyWhatIsSaidWhileTheButtonIsHeld(t *testing.T) {
	r := newRig(t).dial("manual=1")
	hold := func(pcm []byte) {
		r.page.Send(voice.Command{Type: "press"})
		r.page.Microphone(pcm)
		r.page.Send(voice.Command{Type: "release"})
	}
	r.page.Speak()
	hold(voicetest.Tone(880, 40*time.Millisecond)) // a slip of the finger
	held := append(voicetest.Tone(660, 200*time.Millisecond), voicetest.Tone(0, time.Second)...)
	hold(held)
	turn := r.session.Turn()
	if !bytes.Equal(turn.Audio, held) {
		t.Fatalf("the turn has %d bytes, want the %d that were held", len(turn.Audio), len(held))
	}
	turn.Transcribe("Held.")
	r.end(r.session.Response(), "Heard.")

	r.page.Send(voice.Command{Type: "hands-free"})
	r.exchange("Free.", "Heard too.")

	r.page.Microphone(voicetest.Tone(440, 200*time.Millisecond))
	r.page.State("hearing")
	r.page.Send(voice.Command{Type: "manual"})
	r.session.Turn().Transcribe("Cut short.")
	r.end(r.session.Response(), "Heard as well.")
	r.shows("user: Cut short.")
}

func TestAFailedTranscriptIsStillAnswered(t *testing.T) {
	r := newRig(t).dial()
	r.page.Speak()
	turn := r.session.Turn()
	turn.Partly("Half a")
	turn.Fail("No such model.")
	contains(t, r.page.Next("notice").Text, "No such model", "transcription model in Settings")
	r.end(r.session.Response(), "I heard you.")
	r.Get("/t/"+r.id).Want(http.StatusOK, "Half a", "the transcript is incomplete")
}

func TestTheLastWordsBeforeHangingUpAreWrittenDown(t *testing.T) {
	r := newRig(t).dial()
	first, last := voicetest.Tone(440, 40*time.Millisecond), voicetest.Tone(440, 4*time.Second)
	r.page.Microphone(first)
	r.page.State("hearing")
	r.page.Microphone(last) // much of it is still on its way through the server
	r.page.HangUp()
	turn := r.session.Turn()
	if len(turn.Audio) != len(first)+len(last) {
		t.Fatalf("the turn has %d bytes, want the %d that were said", len(turn.Audio), len(first)+len(last))
	}
	turn.Transcribe("Remember the milk.")
	r.session.Closed()
	r.shows("user: Remember the milk.")
}
