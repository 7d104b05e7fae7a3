package tour_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"respool/internal/agent"
	"respool/internal/agent/agenttest"
	"respool/internal/agent/tour"
	"respool/internal/thread"
	"respool/views/widgets"
)

var instant = tour.Agent{Pause: func(ctx context.Context, _ time.Duration) error { return ctx.Err() }}

func turn(texts ...string) agent.Turn {
	var earlier []*thread.Message
	for _, text := range texts {
		earlier = append(earlier, agenttest.Answer("a", "Say next for widgets."), agenttest.User("u", text))
	}
	return agenttest.Turn(earlier...)
}

// play runs a scene to its end, each time from the log alone, and gives every request the decision.
func play(t *testing.T, decision thread.ApprovalDecision, texts ...string) *agenttest.Sink {
	t.Helper()
	sink := agenttest.NewSink("m", "u")
	for range 3 {
		sink = agenttest.Resume(sink.Events())
		err := instant.Run(t.Context(), turn(texts...), sink)
		if err == nil {
			return sink
		}
		open := sink.Snapshot().OpenApprovals()
		if !errors.Is(err, agent.ErrWaiting) || len(open) != 1 || open[0].Rule != nil {
			t.Fatalf("%v, with the approvals %+v", err, open)
		}
		decision.Approval = open[0].ID
		if err := sink.Emit(decision); err != nil {
			t.Fatal(err)
		}
	}
	t.Fatal("the scene never ends")
	return nil
}

var allow = thread.ApprovalDecision{Allow: true}

const welcome, work, charts, markdown = "Welcome to Respool", "mending a failing test", "the bakery", "Retrying with backoff"

func TestSceneFollowsFromTheMessages(t *testing.T) {
	for _, c := range []struct {
		texts []string
		scene string
		hint  bool
	}{
		{[]string{"Show me around."}, welcome, false},
		{[]string{"Show me how an agent's work and approvals look."}, work, false},
		{[]string{"Show me the widgets."}, charts, false},
		{[]string{"Show me markdown, code and maths."}, markdown, false},
		{[]string{"Hello"}, welcome, true},
		{[]string{""}, welcome, true},
		{[]string{"Hello", "Next!"}, work, false},
		{[]string{"start", "next", "Is it comfortable?"}, charts, true},
		{[]string{"maths", "next"}, "its recording is real", false},
		{[]string{"Tests and evals"}, "make it a test", false},
		{[]string{"Coding agents"}, "its to-do list", false},
		{[]string{"plan", "Execute the plan:\n1. Ask for help (task t1)", "next"}, "The **microphone**", false},
		{[]string{"voice", "next"}, welcome, false},
	} {
		text := play(t, allow, c.texts...).Snapshot().Markdown()
		if strings.Count(text, c.scene) != 1 || strings.Contains(text, "cannot answer that") != c.hint || !strings.Contains(text, "scripted") {
			t.Errorf("%q: want %q once, said to be scripted, and hint %t, in:\n%s", c.texts, c.scene, c.hint, text)
		}
	}
}

func TestEveryWidgetOfTheTourCanBeDrawn(t *testing.T) {
	seen := map[string]bool{}
	for _, c := range [][2]string{{"steps"}, {"coding"}, {"tests"}, {"replay"}, {"voice"}, {"widgets", "Bars"}, {"widgets", "A pie"}, {"widgets", "A scatter plot"}} {
		for _, e := range play(t, thread.ApprovalDecision{Allow: true, Answers: map[string][]string{"choice": {c[1]}}}, c[0]).Events() {
			var w *thread.Widget
			switch d := e.Data.(type) {
			case thread.ShowWidget:
				w = &d.Widget
			case thread.ToolResult:
				w = d.Widget
			case thread.ApprovalRequest:
				w = d.Widget
			default:
				continue
			}
			if w == nil {
				t.Fatalf("%s: %+v has no widget", c[0], e.Data)
			}
			if err := widgets.Check(*w); err != nil {
				t.Errorf("%s %s: %v", w.Name, w.Data, err)
			}
			seen[w.Name] = true
		}
	}
	if len(seen) != 8 {
		t.Errorf("the tour shows only %v", seen)
	}
}

func outline(m *thread.Message) (steps, shown []string) {
	for _, b := range m.Blocks {
		if b.Tool != nil {
			steps = append(steps, b.Tool.Name+" "+string(b.Tool.Status))
		} else if b.Widget != nil && b.Widget.Name != "guide" {
			shown = append(shown, string(b.Widget.Data))
		}
	}
	return steps, shown
}

func TestWorkFollowsTheDecision(t *testing.T) {
	steps, shown := outline(play(t, allow, "steps").Snapshot())
	if !slices.Equal(steps, []string{"shell failed", "read_file done", "edit_file done", "shell done"}) || len(shown) != 1 || strings.Count(shown[0], `"done"`) != 4 {
		t.Errorf("allowed: %q, %q", steps, shown)
	}
	steps, shown = outline(play(t, thread.ApprovalDecision{}, "steps").Snapshot())
	if !slices.Equal(steps, []string{"shell failed", "read_file done", "edit_file denied"}) || len(shown) != 1 || !strings.Contains(shown[0], `"failed"`) {
		t.Errorf("denied: %q, %q", steps, shown)
	}
}

func TestAnswerIsShownAndChoosesTheChart(t *testing.T) {
	_, shown := outline(play(t, thread.ApprovalDecision{Allow: true, Answers: map[string][]string{"choice": {"A pie"}}}, "widgets").Snapshot())
	if len(shown) != 4 || !strings.Contains(shown[2], `"answers":{"choice":["A pie"]}`) || !strings.Contains(shown[3], `"type":"pie"`) {
		t.Errorf("answered: %q", shown)
	}
	if _, shown = outline(play(t, thread.ApprovalDecision{}, "widgets").Snapshot()); len(shown) != 3 || !strings.Contains(shown[2], `"type":"bar"`) {
		t.Errorf("skipped: %q", shown)
	}
}

func TestEachGuideLeadsToTheNextPart(t *testing.T) {
	text := "start"
	for part := 1; text != "Next: "; part++ {
		blocks := play(t, allow, text).Snapshot().Blocks
		var guide struct {
			Part, Of int
			Next     string
		}
		if err := json.Unmarshal(blocks[len(blocks)-1].Widget.Data, &guide); err != nil || guide.Part != part || (guide.Next == "") != (part == guide.Of) {
			t.Fatalf("%q led to %+v, not to part %d: %v", text, guide, part, err)
		}
		text = "Next: " + guide.Next
	}
}

func TestPlanIsLeftForThePersonToExecute(t *testing.T) {
	board := thread.FoldBoard(play(t, allow, "plan").Events())
	if !board.Plan.Locked() || board.Plan.State != thread.PlanReady || len(board.Plan.Steps) == 0 {
		t.Fatalf("proposed: %+v", board.Plan)
	}
	board.Apply(thread.Event{Data: thread.TaskSet{ID: "t1", Title: "My own step (2)", Planned: true}})
	board.Apply(thread.Event{Data: thread.PlanSet{State: thread.PlanExecuting}})
	for _, e := range play(t, allow, "Execute the plan:\n1. My own step (2) (task t1)").Events() {
		board.Apply(e)
	}
	if !board.PlanFinished() || len(board.Tasks) != 1 || !board.Plan.On {
		t.Errorf("executed: %+v", board)
	}
}

func TestDelegatedTourLeavesThePlanAndTheWayOnToTheCoordinator(t *testing.T) {
	sink := agenttest.Resume([]thread.Event{{Seq: 1, Message: "m", Data: thread.RunStart{Request: "r1"}}})
	if err := instant.Run(t.Context(), turn("plan"), sink); err != nil {
		t.Fatal(err)
	}
	blocks := sink.Snapshot().Blocks
	if plan := thread.FoldBoard(sink.Events()).Plan; plan.On || len(plan.Steps) > 0 || blocks[len(blocks)-1].Widget != nil {
		t.Errorf("the plan is %+v, and the last block %+v", plan, blocks[len(blocks)-1])
	}
}

func TestSteerIsAcknowledgedOnceAndRepeatsNothing(t *testing.T) {
	for text, want := range map[string]error{"start": nil, "steps": agent.ErrWaiting} {
		sink := agenttest.NewSink("m", "u")
		run := func() int {
			if err := instant.Run(t.Context(), turn(text), sink); !errors.Is(err, want) {
				t.Fatalf("%s: got %v, want %v", text, err, want)
			}
			return len(sink.Events())
		}
		before := run()
		if err := sink.Emit(thread.Steer{Text: "faster"}); err != nil {
			t.Fatal(err)
		}
		run()
		if added := sink.Events()[before+1 : run()]; len(added) != 1 || !strings.Contains(added[0].Data.(thread.Notice).Text, "Heard “faster”") {
			t.Errorf("%s: the steer led to %+v", text, added)
		}
	}
}

func TestStopEndsTheSceneAtOnce(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	sink := agenttest.NewSink("m", "u")
	sink.OnEmit = func([]thread.Event) { cancel() }
	if err := (tour.Agent{}).Run(ctx, turn("start"), sink); !errors.Is(err, context.Canceled) || len(sink.Events()) != 3 {
		t.Errorf("got %v after %d events", err, len(sink.Events()))
	}
}
