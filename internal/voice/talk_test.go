package voice_test

import (
	"bytes"
	"testing"
	"time"

	"respool/internal/voice/voicetest"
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
