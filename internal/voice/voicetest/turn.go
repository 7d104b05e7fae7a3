package voicetest

import (
	"cmp"
	"slices"
	"time"
)

const (
	// A turn begins with a sample that is this loud, and ends after this many bytes without one.
	loud  = 300
	pause = 400 * bytesPerMS
)

// input is the person's side of a session.
type input struct {
	heard, buffer []byte
	// speaking is the id that the turn under way will have, and quiet the bytes since its last loud sample.
	speaking string
	quiet    int
	turns    queue[*Turn]
}

// Turn is something that the person has said. Its transcript comes only when the test gives it.
type Turn struct {
	Audio []byte

	s    *Session
	item *Item
}

// Turn waits for the person's next turn to end.
func (s *Session) Turn() *Turn {
	s.t.Helper()
	return next(s.monitor, &s.turns, "a turn")
}

// Heard waits until the session has had at least so much audio, and returns all of it.
func (s *Session) Heard(least time.Duration) (pcm []byte) {
	s.t.Helper()
	s.await("audio", func() bool {
		pcm = s.heard
		return len(pcm) >= size(least)
	})
	return pcm
}

// Partly sends a piece of the transcript.
func (t *Turn) Partly(text string) {
	t.s.change(func() {
		t.s.send(event{Type: "conversation.item.input_audio_transcription.delta", ItemID: t.item.ID, Delta: text})
	})
}

// Transcribe sends the whole transcript.
func (t *Turn) Transcribe(text string) {
	t.s.change(func() {
		t.item.Text = text
		t.s.send(event{Type: "conversation.item.input_audio_transcription.completed", ItemID: t.item.ID, Transcript: text})
	})
}

// Fail says that there will be no transcript.
func (t *Turn) Fail(message string) {
	t.s.change(func() {
		t.s.send(event{Type: "conversation.item.input_audio_transcription.failed", ItemID: t.item.ID, Error: &problem{Message: message}})
	})
}

func (s *Session) hear(pcm []byte) (broken string) {
	if len(pcm) == 0 || len(pcm)%2 != 0 {
		return "the audio is not whole samples"
	}
	s.heard, s.buffer = append(s.heard, pcm...), append(s.buffer, pcm...)
	switch {
	case s.settings.Audio.Input.Turns == nil:
	case slices.ContainsFunc(Samples(pcm), func(sample float64) bool { return sample > loud }):
		if s.quiet = 0; s.speaking == "" {
			s.speaking, s.buffer = s.id("item"), slices.Clone(pcm)
			s.send(event{Type: "input_audio_buffer.speech_started", ItemID: s.speaking})
		}
	case s.speaking != "":
		if s.quiet += len(pcm); s.quiet >= pause {
			s.send(event{Type: "input_audio_buffer.speech_stopped", ItemID: s.speaking})
			s.commit(s.speaking)
		}
	}
	return ""
}

// commitAsked gives the turn a new id, even if its start was announced under another.
func (s *Session) commitAsked(r request) {
	if len(s.buffer) < 100*bytesPerMS {
		s.refuse(r, "input_audio_buffer_commit_empty", "The buffer is too small.")
		return
	}
	s.commit("")
}

func (s *Session) commit(id string) {
	item := &Item{ID: cmp.Or(id, s.id("item")), Kind: "user"}
	s.items, s.turns = append(s.items, item), append(s.turns, &Turn{s.buffer, s, item})
	s.buffer, s.speaking = nil, ""
	s.send(event{Type: "input_audio_buffer.committed", ItemID: item.ID})
}
