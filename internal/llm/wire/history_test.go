package wire_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"respool/internal/llm"
	"respool/internal/llm/wire"
	wt "respool/internal/llm/wiretest"
)

func withTools() wire.Rules { return wire.Rules{Origin: "here", Tools: wt.Ask().Tools} }

func thought(origin string) llm.Part {
	return llm.Part{Kind: llm.PartReasoning, Text: "from " + origin, Opaque: llm.Opaque{Origin: origin, Data: json.RawMessage(`{}`)}}
}

func said(text string) llm.Message { return llm.User(llm.Text(text)) }

// repaired describes a repaired history, a line for each message.
func repaired(rules wire.Rules, messages ...llm.Message) []string {
	var lines []string
	for _, m := range wire.Repair(messages, rules) {
		var parts []string
		for _, p := range m.Parts {
			switch p.Kind {
			case llm.PartToolCall:
				parts = append(parts, fmt.Sprintf("%s=%s%s", p.Call.ID, p.Call.Name, p.Call.Args))
			case llm.PartToolResult:
				parts = append(parts, p.Result.CallID+"→"+wire.ResultText(p.Result))
			default:
				parts = append(parts, p.Text+p.File.Name)
			}
		}
		lines = append(lines, string(m.Role)+": "+strings.Join(parts, " | "))
	}
	return lines
}

func TestOrphanedCallsGetAnInterruptedResult(t *testing.T) {
	wt.Equal(t, repaired(withTools(), said("go"), llm.Assistant(wt.Call("a", "{}"), wt.Call("b", "{}"), wt.Result("b", "ok")), said("stop")), []string{
		"user: go", "assistant: a=look{} | b=look{}",
		"user: a→Error: The call was interrupted. Whether it had any effect is unknown. | b→ok | stop",
	})
}

func TestResultsMoveUpToTheirCalls(t *testing.T) {
	wt.Equal(t, repaired(withTools(), said("go"), llm.Assistant(wt.Call("a", "{}")), said("hurry"), llm.User(wt.Result("a", "ok"))),
		[]string{"user: go", "assistant: a=look{}", "user: a→ok | hurry"})
}

func TestOneMessageWithManyToolRoundsIsSplit(t *testing.T) {
	run := llm.Assistant(thought("here"), wt.Call("a", "{}"), wt.Result("a", "1"), wt.Call("b", "{}"), wt.Result("b", "2"), llm.Text("Done"))
	wt.Equal(t, repaired(withTools(), said("go"), run, said("thanks")), []string{
		"user: go", "assistant: from here | a=look{}", "user: a→1", "assistant: b=look{}", "user: b→2", "assistant: Done", "user: thanks",
	})
}

func TestHistoryTrimmedBetweenACallAndItsResult(t *testing.T) {
	wt.Equal(t, repaired(withTools(), llm.User(wt.Result("lost", "9 files")), llm.Assistant(llm.Text("Nine.")), said("and?")),
		[]string{"user: [Result of an earlier tool call]\n9 files", "assistant: Nine.", "user: and?"})
}

func TestCutOffArgumentsAreReplayedAsValidJSONWithTheReason(t *testing.T) {
	cut := wt.Call("a", `{"poem":"The`)
	cut.Call.Invalid, cut.Call.Name = "It was cut off.", "multi tool.use"
	wt.Equal(t, repaired(withTools(), said("go"), llm.Assistant(cut)),
		[]string{"user: go", "assistant: a=multi_tool_use{}", "user: a→Error: It was cut off."})
}

func TestRolesAlternateFromUserToUser(t *testing.T) {
	wt.Equal(t, repaired(withTools(), llm.Assistant(llm.Text("Hello")), said("a"), llm.Assistant(), said("b"), llm.Assistant(llm.Text("c")), llm.Assistant(llm.Text("d"))),
		[]string{"user: (The conversation continues.)", "assistant: Hello", "user: a | b", "assistant: c | d", "user: Continue."})
}

func TestBlankBlocksAreLeftOutOrFilled(t *testing.T) {
	wt.Equal(t, repaired(withTools(), said("go"), llm.Assistant(llm.Text("\n"), wt.Call("a", ""), wt.Result("a", " "), llm.Text("")), said(" ")),
		[]string{"user: go", "assistant: a=look{}", "user: a→(no output)"})
}

func TestOnlyOwnReasoningThatLedSomewhereIsKept(t *testing.T) {
	wt.Equal(t, repaired(withTools(), said("a"), llm.Assistant(thought("there"), thought(""), thought("here"), llm.Text("b")), said("c"), llm.Assistant(thought("here")), said("d")),
		[]string{"user: a", "assistant: from here | b", "user: c | d"})
}

func TestToolHistoryIsFlattenedWhenNoToolsAreOffered(t *testing.T) {
	result := wt.Result("a", "a door")
	result.Result.Images = []llm.File{{Name: "door.png", Data: []byte{1}}}
	wt.Equal(t, repaired(wire.Rules{Origin: "here"}, said("go"), llm.Assistant(thought("here"), wt.Call("a", `{"n":1}`), result)),
		[]string{"user: go", `assistant: [Called look with {"n":1}]`, "user: [Result of look]\na door | door.png"})
}

func TestAnyHistoryIsRepairedToAValidOne(t *testing.T) {
	id := rapid.SampledFrom([]string{"", "a", "b", "fn.look:0", "abcDEF123", strings.Repeat("x", 70)})
	part := rapid.OneOf(
		rapid.Map(rapid.SampledFrom([]string{"", " ", "words"}), llm.Text),
		rapid.Map(rapid.SampledFrom([]string{"", "here", "there"}), thought),
		rapid.Map(id, func(id string) llm.Part { return wt.Call(id, "{") }),
		rapid.Map(id, func(id string) llm.Part { return wt.Result(id, "") }),
	)
	message := rapid.Custom(func(t *rapid.T) llm.Message {
		return llm.Message{Role: rapid.SampledFrom([]llm.Role{llm.RoleUser, llm.RoleAssistant}).Draw(t, "role"), Parts: rapid.SliceOfN(part, 0, 5).Draw(t, "parts")}
	})
	rapid.Check(t, func(t *rapid.T) {
		history, rules := rapid.SliceOfN(message, 0, 7).Draw(t, "history"), withTools()
		rules.ShortIDs = rapid.Bool().Draw(t, "short ids")
		if rapid.Bool().Draw(t, "no tools") {
			rules.Tools = nil
		}
		before, first := fmt.Sprint(history), repaired(rules, history...)
		if err := validate(wire.Repair(history, rules), rules); err != nil {
			t.Fatalf("%v in %q", err, first)
		}
		if fmt.Sprint(history) != before || !slices.Equal(first, repaired(rules, history...)) {
			t.Fatal("repair changed its input, or is not deterministic")
		}
	})
}

func validate(history []llm.Message, rules wire.Rules) error {
	var open []string
	seen := map[string]bool{}
	for i, m := range history {
		if (m.Role == llm.RoleUser) != (i%2 == 0) || len(history)%2 == 0 || len(m.Parts) == 0 || m.Parts[len(m.Parts)-1].Kind == llm.PartReasoning {
			return fmt.Errorf("message %d is out of turn or says nothing", i)
		}
		for _, p := range m.Parts {
			ok := m.Role == llm.RoleAssistant || len(open) == 0
			switch id := p.Call.ID; p.Kind {
			case llm.PartToolCall:
				ok = m.Role == llm.RoleAssistant && rules.Tools != nil && wire.PlainID(id) && !seen[id] && json.Valid(p.Call.Args) && (!rules.ShortIDs || len(id) == 9)
				open, seen[id] = append(open, id), true
			case llm.PartToolResult:
				if ok = m.Role == llm.RoleUser && len(open) > 0 && open[0] == p.Result.CallID && p.Result.Text != ""; ok {
					open = open[1:]
				}
			case llm.PartReasoning:
				ok = m.Role == llm.RoleAssistant && p.Opaque.Origin == rules.Origin
			default:
				ok = ok && strings.TrimSpace(p.Text) != ""
			}
			if !ok {
				return fmt.Errorf("message %d has a bad %s", i, p.Kind)
			}
		}
		if m.Role == llm.RoleUser && len(open) > 0 {
			return fmt.Errorf("message %d leaves calls unanswered", i)
		}
	}
	return nil
}
