package voice_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"respool/internal/api"
	"respool/internal/llm/llmtest"
	"respool/internal/server/servertest"
	"respool/internal/thread"
	"respool/internal/voice/voicetest"
)

// rig is a server with a thread, and a call in it once dial has been called.
type rig struct {
	*servertest.Server
	t        *testing.T
	provider *voicetest.Provider
	id       string
	page     *voicetest.Page
	session  *voicetest.Session
}

// newRig has a model that answers "In writing." outside a call.
func newRig(t *testing.T, config ...string) *rig {
	t.Helper()
	return newRigWith(t, llmtest.Say("In writing."), config...)
}

func newRigWith(t *testing.T, model llmtest.Script, config ...string) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{t: t, provider: voicetest.New(t)}
	r.Server = servertest.Start(t, servertest.Channel+r.provider.Config()+strings.Join(config, "\n"), model)
	r.id = r.NewThread(api.NewThread{})
	return r
}

func (r *rig) ring(query ...string) *voicetest.Page {
	r.t.Helper()
	return voicetest.Dial(r.t, r.URL+"/t/"+r.id+"/voice/call?"+strings.Join(query, "&"), r.Header, nil)
}

func (r *rig) dial(query ...string) *rig {
	r.t.Helper()
	r.page = r.ring(query...)
	r.session = r.provider.Session()
	r.page.State("listening")
	return r
}

func (r *rig) hangUp() {
	r.t.Helper()
	r.page.HangUp()
	r.session.Closed()
	r.Settled(r.id)
}

// say speaks a turn, and returns the response that it is due.
func (r *rig) say(text string) *voicetest.Response {
	r.t.Helper()
	r.page.Speak()
	r.session.Turn().Transcribe(text)
	return r.session.Response()
}

// exchange is a turn and its answer, heard to the end.
func (r *rig) exchange(said, answer string) {
	r.t.Helper()
	r.end(r.say(said), answer)
}

// end finishes an answer, and waits until all of it has been heard.
func (r *rig) end(response *voicetest.Response, answer string) {
	r.t.Helper()
	response.Reply(answer)
	r.shows(answer + " [done]")
}

// lines are the thread's messages, such as "user: Hello" and "voice: Hello. [done]".
func lines(t api.Thread) (all []string) {
	for _, m := range t.Messages {
		switch {
		case m.Answer != nil:
			var texts []string
			for _, p := range m.Parts {
				if p.Type == "answer" {
					texts = append(texts, strings.TrimSpace(p.Text))
				}
			}
			all = append(all, fmt.Sprintf("%s: %s [%s]", m.Source, strings.Join(texts, " "), m.Status))
		case m.Text != nil:
			all = append(all, string(m.Role)+": "+*m.Text)
		}
	}
	return all
}

// shows waits until the thread holds a text.
func (r *rig) shows(text string) api.Thread {
	r.t.Helper()
	return r.Until(r.id, func(t api.Thread) bool { return strings.Contains(strings.Join(lines(t), "\n"), text) })
}

// reads waits until the thread is idle, and wants these lines.
func (r *rig) reads(want ...string) api.Thread {
	r.t.Helper()
	t := r.Until(r.id, func(t api.Thread) bool { return t.Status == thread.Idle })
	if got := lines(t); !slices.Equal(got, want) {
		r.t.Fatalf("the thread reads\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	return t
}

func contains(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Fatalf("no %q in\n%s", text, got)
		}
	}
}

func knows(t *testing.T, got voicetest.Conversation, want ...string) {
	t.Helper()
	if got.String() != strings.Join(want, "\n") {
		t.Fatalf("the model knows\n%s\nwant\n%s", got, strings.Join(want, "\n"))
	}
}
