package handlers_test

import (
	"net/http"
	"strings"
	"testing"

	"respool/internal/api"
	"respool/internal/llm/llmtest"
	"respool/internal/server/servertest"
	"respool/internal/thread"
)

// holdFirst begins the first answer and finishes it on release. It echoes every other.
func holdFirst(release <-chan struct{}) llmtest.Script {
	return func(c *llmtest.Call) {
		if c.Number > 1 || c.IsTitle() {
			echo(c)
			return
		}
		c.Text("Half")
		c.Wait(release)
	}
}

func TestMessagesSentDuringARunWaitTheirTurn(t *testing.T) {
	release := make(chan struct{})
	s := servertest.Start(t, servertest.Channel, holdFirst(release))
	id := s.NewThread(api.NewThread{})
	s.Send(id, "A")
	s.Until(id, shows("Half"))
	b, c := s.Send(id, "B"), s.Send(id, "C")
	s.Send(id, "D")
	s.Submit("/t/"+id+"/edit?message="+b, "text", "B2", "queued", "1").Want(303)
	s.Submit("/t/" + id + "/queue/cancel?message=" + c).Want(303)
	wantOutline(t, s.Thread(id), "A | streaming(Half) | queued B2 | queued D")
	close(release)
	wantOutline(t, s.Settled(id), "A | done(Half) | B2 | done(Re: B2) | D | done(Re: D)")
	s.Submit("/t/"+id+"/edit?message="+b, "text", "Late", "queued", "1").Want(409, "no longer waiting")
}

func TestASteerIsHeardInTheSameAnswer(t *testing.T) {
	release := make(chan struct{})
	s := servertest.Start(t, servertest.Channel, holdFirst(release))
	id := s.NewThread(api.NewThread{})
	s.Send(id, "A")
	s.Until(id, shows("Half"))
	s.Submit("/t/" + id + "/queue/steer?message=" + s.Send(id, "Shorter")).Want(303)
	close(release)
	if got := s.Settled(id); len(got.Messages) != 2 || !strings.HasPrefix(servertest.Answer(got), "HalfRe: ") || !strings.HasSuffix(servertest.Answer(got), "Shorter") {
		t.Fatal(outline(got))
	}
}

func TestStopClosesTheProviderAndKeepsThePartial(t *testing.T) {
	closed := make(chan struct{})
	s := servertest.Start(t, servertest.Channel, func(c *llmtest.Call) {
		c.Text("Half")
		c.Hang()
		close(closed)
	})
	id := s.NewThread(api.NewThread{})
	s.Send(id, "A")
	s.Until(id, shows("Half"))
	s.Post("/api/threads/"+id+"/stop", "").Want(200)
	wantOutline(t, s.Thread(id), "A | stopped(Half)")
	<-closed
	s.Post("/api/threads/"+id+"/stop", "").Want(200)
}

func TestDeletingAThreadEndsItsRunAndItsStreams(t *testing.T) {
	closed := make(chan struct{})
	s := servertest.Start(t, servertest.Channel, func(c *llmtest.Call) {
		c.Text("Half")
		c.Hang()
		close(closed)
	})
	id := s.NewThread(api.NewThread{})
	s.Send(id, "A")
	s.Until(id, shows("Half"))
	events := s.Stream("/api/threads/" + id + "/events")
	s.Do(http.MethodDelete, "/api/threads/"+id, "", nil).Want(200)
	<-closed
	for ok := true; ok; {
		_, ok = events.Next()
	}
	s.Get("/api/threads/" + id).Want(404)
	if s.Log() != "" {
		t.Fatal(s.Log())
	}
}

func TestShutdownInterruptsTheAnswerAndKeepsTheQueue(t *testing.T) {
	s := servertest.Start(t, servertest.Channel, holdFirst(nil))
	id := s.NewThread(api.NewThread{})
	s.Send(id, "A")
	s.Until(id, shows("Half"))
	s.Send(id, "B")
	s.Restart()
	wantOutline(t, s.Settled(id), "A | interrupted(Half) | B | done(Re: B)")
}

func TestAFaultIsReadableAndRetryMakesASibling(t *testing.T) {
	for name, c := range map[string]struct {
		fault llmtest.Script
		want  string
	}{
		"error": {func(c *llmtest.Call) { c.Fail(500, "It broke") }, "failed()"},
		"cut":   {func(c *llmtest.Call) { c.Text("Half"); c.Cut() }, "interrupted(Half)"},
		"empty": {func(*llmtest.Call) {}, "failed()"},
	} {
		t.Run(name, func(t *testing.T) {
			s := servertest.Start(t, strings.Replace(servertest.Channel, "retryAttempts: 1", "retryAttempts: 0", 1), func(call *llmtest.Call) {
				if call.Number == 1 {
					c.fault(call)
				} else {
					echo(call)
				}
			})
			id := s.NewThread(api.NewThread{})
			got := s.Ask(id, "A")
			wantOutline(t, got, "A | "+c.want)
			broken := lastOf(got)
			if broken.Error == nil {
				t.Fatal("no error is given")
			}
			s.Get("/t/"+id).Want(200, "Retry").Lacks(`data-message="` + broken.ID + `" aria-busy`)

			s.Post("/api/threads/"+id+"/retry", servertest.JSON(api.Retry{Message: broken.ID})).Want(202)
			wantOutline(t, s.Settled(id), "A | done(Re: A)")
			wantOutline(t, servertest.Decode[api.Thread](s.Get("/api/threads/"+id+"?leaf="+broken.ID)), "A | "+c.want)
			s.Get("/t/"+id).Want(200, "2/2")
		})
	}
}

func TestWithNoModelTheMessageIsKeptAndTheAnswerSaysWhy(t *testing.T) {
	s := servertest.Start(t, "", nil)
	s.Get("/new").Want(200, "Connect a model", "Ollama")
	got := s.Ask(s.NewThread(api.NewThread{}), "Anyone there?")
	wantOutline(t, got, "Anyone there? | failed()")
	if !strings.Contains(strings.ToLower(*lastOf(got).Error), "model") {
		t.Fatal(*lastOf(got).Error)
	}
}

func TestEditingBranchesAndClearingHidesWhatCameBefore(t *testing.T) {
	s := servertest.Start(t, servertest.Channel, echo)
	id := s.NewThread(api.NewThread{})
	first := s.Ask(id, "A").Messages[0].ID
	s.Submit("/t/"+id+"/edit?message="+first, "text", "A2", "nonce", "n").Want(303)
	wantOutline(t, s.Settled(id), "A2 | done(Re: A2)")

	s.Submit("/t/"+id+"/messages?leaf="+first, "text", "B", "nonce", "n").Want(303)
	s.Settled(id)
	s.Post("/api/threads/"+id+"/clear", "").Want(200)
	wantOutline(t, s.Ask(id, "C"), "A | done(Re: A) | B | done(Re: B) | divider | C | done(Re: C)")
	for i, want := range []int{1, 1, 3, 1} {
		if got := len(s.Model.Requests()[i].Messages); got != want {
			t.Errorf("request %d has %d messages, want %d", i, got, want)
		}
	}
}

func TestTheModelsTitleReplacesTheFirstWordsButNotAPersons(t *testing.T) {
	asked, release := make(chan struct{}, 2), make(chan struct{})
	s := servertest.Start(t, servertest.Channel, func(c *llmtest.Call) {
		if c.IsTitle() {
			asked <- struct{}{}
			c.Wait(release)
		}
		c.Text("Garden plans")
	})
	renamed, plain := s.NewThread(api.NewThread{}), s.NewThread(api.NewThread{})
	for _, id := range []string{renamed, plain} {
		if got := s.Ask(id, "What grows\nin the shade of a north wall, in clay soil that stays wet all winter?").Title; got != "What grows in the shade of a north wall, in clay soil that…" {
			t.Fatalf("title %q", got)
		}
		<-asked
	}
	s.Submit("/t/"+renamed+"/rename", "title", " Mine ").Want(303)
	s.Submit("/t/"+renamed+"/rename", "title", " ").Want(400)
	close(release)
	s.Until(plain, func(t api.Thread) bool { return t.Title == "Garden plans" })
	s.Restart()
	if got := s.Thread(renamed); got.Title != "Mine" || got.Status != thread.Idle {
		t.Fatalf("%+v", got.ThreadSummary)
	}
}
