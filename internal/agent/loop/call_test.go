package loop_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"respool/internal/agent"
	"respool/internal/agent/agenttest"
	"respool/internal/llm"
	"respool/internal/llm/llmtest"
	"respool/internal/thread"
)

func TestAnswerIsRecordedWithSettingsUsageAndCost(t *testing.T) {
	for _, noStream := range []bool{false, true} {
		c := newChat(t, func(c *llmtest.Call) {
			c.Reasoning("Let me ", "see.")
			c.Text("Hi ", "there.")
			c.Usage(1000, 200)
		})
		c.System, c.Temperature, c.MaxTokens, c.ReasoningEffort, c.NoStream = "Be brief.", new(0.2), 2000, "low", noStream
		c.Info = map[string]llm.ModelInfo{"main": {ContextTokens: 10_000, InputPrice: new(3.0), OutputPrice: new(15.0)}}
		m := c.finish()

		wantList(t, texts(m, thread.BlockReasoning), "Let me see.")
		wantList(t, texts(m, thread.BlockText), "Hi there.")
		if want := (thread.ModelStart{Channel: "main", Model: "main-model", ContextTokens: 8000, System: "Be brief."}); m.Calls[0].ModelStart != want {
			t.Errorf("the call began with %+v", m.Calls[0].ModelStart)
		}
		if u := m.Usage; u.Input != 1000 || u.Output != 200 || math.Abs(u.Cost-0.006) > 1e-9 || u.Unpriced != 0 {
			t.Errorf("usage is %+v", u)
		}
		r := c.lastRequest()
		if r.System != "Be brief." || *r.Temperature != 0.2 || r.MaxTokens != 2000 || r.ReasoningEffort != "low" || r.Stream == noStream {
			t.Errorf("the request was %s", r.Body)
		}
	}
}

func TestCostWithoutPricesIsUnknown(t *testing.T) {
	m := newChat(t, func(c *llmtest.Call) { c.Text("Hi"); c.Usage(10, 2) }).finish()
	if m.Usage != (thread.Total{Input: 10, Output: 2, Unpriced: 1}) {
		t.Errorf("usage is %+v", m.Usage)
	}
}

func TestAnyChunkingGivesTheSameMessage(t *testing.T) {
	const thought, answer = "Zoë asks for 2 < 3 🧵", "Yes: `<think>` is **text**, 漢字 too."
	for _, whole := range []string{"<think>" + thought + "</think>" + answer, thought + "</think>" + answer} {
		c := newChat(t, func(c *llmtest.Call) {
			random := rand.New(rand.NewPCG(uint64(c.Number), 1))
			for runes := []rune(whole); len(runes) > 0; {
				n := min(1+random.IntN(c.Number), len(runes))
				c.Text(string(runes[:n]))
				runes = runes[n:]
			}
		})
		for range 40 {
			m := c.finish()
			if steps := m.Steps(); len(steps) != 1 || steps[0].Thought.Text != thought || m.Markdown() != answer {
				t.Fatalf("chunking %d gave %q and %q", c.lastRequest().Number, texts(m, thread.BlockReasoning), texts(m, thread.BlockText))
			}
			c.ask(thread.Done, "Again")
		}
	}
}

func TestNoTextShowsTwiceAcrossRetries(t *testing.T) {
	c := newChat(t, func(c *llmtest.Call) {
		switch c.Number {
		case 1:
			c.Text("One two")
			c.Cut()
		case 2:
			c.Text("\n")
			c.Fail(http.StatusBadGateway, "down")
		default:
			c.Text("One", " two three")
		}
	})
	c.Chain.Attempts, c.System = 2, "Count."
	var seen []string
	c.sink.OnEmit = func([]thread.Event) { seen = append(seen, c.sink.Snapshot().Markdown()) }
	m := c.finish()

	wantList(t, slices.Compact(seen), "", "One two", "One", "One two three")
	wantList(t, told(c.lastRequest()), "user: Hello")
	if len(m.Calls) != 3 || m.Calls[1].Fail == nil || m.Calls[2].System != "" {
		t.Errorf("%d attempts, the last %+v", len(m.Calls), m.LastCall())
	}
}

func TestCallsOfAFailedAttemptNeverRun(t *testing.T) {
	do := &probe{name: "do"}
	c := newChat(t, func(c *llmtest.Call) {
		switch c.Number {
		case 1:
			c.Text("Lost")
			c.ToolCall("do", args("first"))
			c.Cut()
		case 2:
			c.ToolCall("do", args("second"))
		default:
			c.Text("Done.")
		}
	}, do)
	c.Chain.Attempts = 1
	wantList(t, texts(c.finish(), thread.BlockText), "Done.")
	wantList(t, do.words(), "second")
}

func TestLastPartialStaysWhenEveryAttemptFails(t *testing.T) {
	c := newChat(t, func(c *llmtest.Call) { c.Text("Half an"); c.Cut() })
	c.addChannel("backup", func(c *llmtest.Call) { c.Fail(http.StatusServiceUnavailable, "overloaded") })
	err := c.run()
	if _, cut := errors.AsType[agent.Cut](err); !cut {
		t.Fatalf("got %v, want a cut", err)
	}
	wantIn(t, err.Error(), "backup", "overloaded")
	if m := c.sink.Snapshot(); m.Markdown() != "Half an" || m.Calls[0].Fail.Next != "backup" || m.Calls[0].Fail.RetryAt != 0 {
		t.Errorf("left %q after %+v", m.Markdown(), m.Calls[0].Fail)
	}
}

func TestFailureWithoutAnAnswerIsNoCut(t *testing.T) {
	for want, script := range map[string]llmtest.Script{
		"empty":   llmtest.Say(" \n"),
		"bad key": func(c *llmtest.Call) { c.Fail(http.StatusUnauthorized, "bad key") },
	} {
		err := newChat(t, script).run()
		if _, cut := errors.AsType[agent.Cut](err); err == nil || cut {
			t.Fatalf("%s: got %#v", want, err)
		}
		wantIn(t, err.Error(), "main", want)
	}
}

func TestABadKeyIsNamedOnceWhenTheBackupAnswers(t *testing.T) {
	c := newChat(t, func(c *llmtest.Call) { c.Fail(http.StatusUnauthorized, "no such key") }, &probe{name: "do"})
	c.addChannel("backup", func(c *llmtest.Call) {
		if c.Number == 1 {
			c.ToolCall("do", args("it"))
		} else {
			c.Text("Done.")
		}
	})
	m := c.finish()
	wantList(t, texts(m, thread.BlockText), "Done.")
	wantList(t, texts(m, thread.BlockNotice),
		"The channel “main” could not be used, so the next one was tried. The provider refused the API key (HTTP 401): no such key")
}

func TestAChannelThatTookOverKeepsTheAnswerUntilItFailsToo(t *testing.T) {
	c := newChat(t, func(c *llmtest.Call) {
		if c.Number == 1 {
			c.Fail(http.StatusServiceUnavailable, "down")
		} else {
			c.Text("Done.")
		}
	}, &probe{name: "do"})
	c.addChannel("backup", func(c *llmtest.Call) {
		if c.Number < 3 {
			c.ToolCall("do", args(strings.Repeat("x", c.Number)))
		} else {
			c.Fail(http.StatusServiceUnavailable, "down")
		}
	})
	var tried []string
	for _, call := range c.finish().Calls {
		tried = append(tried, call.Channel)
	}
	wantList(t, tried, "main", "backup", "backup", "backup", "main")
}

func TestALastingFailureSaysWhatToDo(t *testing.T) {
	for status, want := range map[int]string{
		http.StatusUnauthorized: "no such thing. Check the channel's key",
		http.StatusNotFound:     "no such thing. Choose another model",
	} {
		err := newChat(t, func(c *llmtest.Call) { c.Fail(status, "no such thing") }).run()
		if err == nil {
			t.Fatalf("%d: no error", status)
		}
		wantIn(t, err.Error(), want)
	}
}

func TestStopEndsTheWaitForARetry(t *testing.T) {
	c := newChat(t, func(c *llmtest.Call) {
		c.RetryAfter(time.Minute)
		c.Fail(http.StatusTooManyRequests, "slow down")
	})
	c.Chain.Attempts = 1
	on(c, func(thread.ModelFail) { c.stop() })
	if err := c.run(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if fail := c.sink.Snapshot().LastCall().Fail; fail.RetryAt <= time.Now().UnixMilli() || !strings.Contains(fail.Error, "slow down") {
		t.Errorf("the failure is %+v", fail)
	}
}

func TestEarlyEndingGetsANotice(t *testing.T) {
	for finish, want := range map[string]string{"length": "token limit", "content_filter": "content filter"} {
		m := newChat(t, func(c *llmtest.Call) { c.Text("So"); c.Finish(finish) }).finish()
		wantIn(t, strings.Join(texts(m, thread.BlockNotice), ""), want)
	}
}

func TestSteerMakesTheLoopCallAgain(t *testing.T) {
	var c *chat
	c = newChat(t, func(call *llmtest.Call) {
		if call.Number == 1 {
			c.emit(thread.Steer{Text: "In French"})
		}
		call.Text("Reply")
	})
	c.finish()
	wantList(t, told(c.lastRequest()), "user: Hello", "assistant: Reply", "user: In French")
}

func TestSteerDuringAFailedAttemptIsHeardByTheRetry(t *testing.T) {
	var c *chat
	c = newChat(t, func(call *llmtest.Call) {
		if call.Number == 1 {
			c.emit(thread.Steer{Text: "In French"})
			call.Cut()
		}
		call.Text("Salut")
	})
	c.Chain.Attempts = 1
	wantList(t, texts(c.finish(), thread.BlockText), "Salut")
	wantIn(t, c.lastRequest().LastUser(), "Hello", "In French")
}

// erased is the sink of a thread that was deleted just after a write: reading it brings nothing new.
type erased struct {
	agent.Sink
	last *thread.Message
}

func (e erased) Message() (*thread.Message, error) { return e.last, nil }

func TestAThreadDeletedAsACallBeginsEndsItsRunQuietly(t *testing.T) {
	c := newChat(t, llmtest.Say("Hi"))
	c.finish()
	c.ask(thread.Done, "Again")
	on(c, func(thread.ModelStart) { c.stop() })
	if err := c.Run(c.ctx, agenttest.Turn(c.earlier...), erased{c.sink, c.sink.Snapshot()}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
