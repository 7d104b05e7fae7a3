package voice_test

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"respool/internal/api"
	"respool/internal/server/servertest"
	"respool/internal/voice/voicetest"
)

func TestDictationCountsWhatIsReportedOrElseAnEstimate(t *testing.T) {
	r := unset(t)
	r.save("dictationChannel", "speech")
	ada := r.Member("Ada").API
	dictate := func() servertest.Reply {
		wav := append(voicetest.WAV(voicetest.Tone(440, time.Second))[:44:44], make([]byte, 5*32000)...)
		return ada.Do(http.MethodPost, "/api/transcriptions", "audio/wav", bytes.NewReader(wav))
	}
	r.provider.Dictate("Twelve signs")
	dictate().Want(http.StatusOK)
	ada.Get("/api/usage").Want(http.StatusOK, `"model":"speech/gpt-transcribe","input":50,"output":3,`, `"calls":1`)

	r.provider.ReportForDictation(1000, 20)
	dictate().Want(http.StatusOK)
	r.provider.Refuse(http.StatusUnauthorized, "Wrong key")
	dictate().Want(http.StatusServiceUnavailable)
	ada.Get("/api/usage").Want(http.StatusOK, `"input":1050,"output":23,`, `"calls":2`)
}

func TestASpokenAnswerThatIsHungUpOnCounts(t *testing.T) {
	r := newRig(t)
	r.dial().exchange("Hello.", "That was 110 tokens.")
	words := strings.Repeat("abc ", 49) + "last"
	r.say("Go on.").Say(words, 100*time.Millisecond)
	r.shows("last")
	r.hangUp()
	used := servertest.Decode[api.UsageList](r.Get("/api/usage").Want(http.StatusOK)).Usage
	i := slices.IndexFunc(used, func(u api.DailyUsage) bool { return strings.HasPrefix(u.Model, "voice/") })
	if i < 0 || used[i].Calls != 2 || used[i].Input < 100+110 || used[i].Output != 10+50 {
		t.Errorf("got %+v", used)
	}
}
