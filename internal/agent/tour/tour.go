// Package tour is a scripted agent that shows the product to a person who has no
// model yet. It calls nothing and runs nothing.
package tour

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"respool/internal/agent"
	"respool/internal/thread"
)

// How the tour is offered.
const (
	Title       = "Take the tour"
	Description = "A scripted look at what Respool does. No model needed."
)

// Agent implements agent.Agent.
type Agent struct {
	// Pause sets the pace. Nil waits in real time.
	Pause func(ctx context.Context, d time.Duration) error
}

type scene struct {
	keywords []string // each matches the start of a word
	play     func(*player)
}

// scenes are in the order of the tour.
var scenes = []scene{
	{[]string{"around", "start", "reload", "stop"}, welcome},
	{[]string{"step", "approv", "agent", "tool", "diff", "terminal"}, work},
	{[]string{"widget", "chart", "table", "question", "checklist"}, widgets},
	{[]string{"markdown", "code", "math", "reasoning"}, markdown},
}

const hint = "I am a script and cannot answer that, so here is the next part of the tour. " +
	"The words I know are **start**, **steps**, **widgets**, **markdown** and **next**."

// Hurried returns the tour at ten times its pace, for a test that nobody reads along with.
func (Agent) Hurried() agent.Agent {
	return Agent{Pause: func(ctx context.Context, d time.Duration) error { return sleep(ctx, d/10) }}
}

// Run implements agent.Agent.
func (a Agent) Run(ctx context.Context, turn agent.Turn, sink agent.Sink) error {
	index, understood, err := choose(turn)
	if err != nil {
		return err
	}
	p := &player{ctx: ctx, sink: sink, pause: a.Pause}
	if p.pause == nil {
		p.pause = sleep
	}
	if !understood {
		p.say(hint)
	}
	scenes[index].play(p)
	p.listen()
	return p.err
}

// choose finds the last message that named a scene, and moves on by one for each message since.
func choose(turn agent.Turn) (index int, understood bool, err error) {
	since := 0
	for m, err := range turn.Earlier {
		if err != nil {
			return 0, false, err
		}
		if m.Role != thread.RoleUser {
			continue
		}
		words := strings.FieldsFunc(strings.ToLower(m.Text), func(r rune) bool { return !unicode.IsLetter(r) })
		if i := named(words); i >= 0 {
			return (i + since) % len(scenes), understood || since == 0, nil
		}
		understood = understood || since == 0 && slices.Contains(words, "next")
		since++
	}
	return max(since-1, 0) % len(scenes), understood, nil
}

// named returns the scene of the first keyword among the words, or -1.
func named(words []string) int {
	for _, word := range words {
		for i, s := range scenes {
			if slices.ContainsFunc(s.keywords, func(key string) bool { return strings.HasPrefix(word, key) }) {
				return i
			}
		}
	}
	return -1
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
