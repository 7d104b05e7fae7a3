package openai_test

import (
	"testing"

	"respool/internal/llm"
	wt "respool/internal/llm/wiretest"
)

func TestReasoningUnderEitherNameIsShownOnce(t *testing.T) {
	reply := replyOf(t, delta(`"reasoning":"one "`), delta(`"reasoning_content":"two "`),
		delta(`"reasoning":"three","reasoning_content":"three"`), delta(`"reasoning":null,"content":"Go."`))
	wt.Equal(t, []string{reply.Reasoning(), reply.Text()}, []string{"one two three", "Go."})
}

func TestReasoningGoesBackInTheFieldItCameIn(t *testing.T) {
	for _, field := range []string{"reasoning", "reasoning_content"} {
		sentBack(t, delta(`"`+field+`":"check it"`), calls(`{"index":0,"id":"x","function":{"name":"look","arguments":"{}"}}`)).
			Has(t, "messages.1", `{"role":"assistant","content":"","`+field+`":"check it",
				"tool_calls":[{"id":"x","type":"function","function":{"name":"look","arguments":"{}"}}]}`)
	}
}

func TestThinkTagsAreTakenOutOfTheText(t *testing.T) {
	events := []string{text("<thi"), text("nk>six sevens</th"), text("ink>\n\n42")}
	reply := replyOf(t, events...)
	wt.Equal(t, []string{reply.Reasoning(), reply.Text()}, []string{"six sevens", "42"})
	sentBack(t, events...).Has(t, "messages.1", `{"role":"assistant","content":"42"}`)
}

func TestACloserIsOnlyTextOnceReasoningHasComeInItsOwnField(t *testing.T) {
	reply := replyOf(t, delta(`"reasoning":"tags"`), text("It ends with </think>, you see."))
	wt.Equal(t, []string{reply.Reasoning(), reply.Text()}, []string{"tags", "It ends with </think>, you see."})
}

func TestContentAsAnArrayOfParts(t *testing.T) {
	events := []string{
		delta(`"content":null`),
		delta(`"content":[{"type":"thinking","thinking":[{"type":"text","text":"9 by 9"}]},{"type":"text","text":"8"}]`), text("1"),
	}
	reply := replyOf(t, events...)
	wt.Equal(t, []string{reply.Reasoning(), reply.Text()}, []string{"9 by 9", "81"})
	sentBack(t, events...).Has(t, "messages.1.content",
		`[{"type":"thinking","thinking":[{"type":"text","text":"9 by 9"}]},{"type":"text","text":"81"}]`)
}

func TestReasoningDetailsAreShownOnceAndGoBackReassembled(t *testing.T) {
	events := []string{
		delta(`"reasoning":"say \"","reasoning_details":[{"type":"reasoning.text","text":"say \"","index":0,"format":"f1","signature":null}]`),
		delta(`"reasoning_details":[{"type":"reasoning.text","text":"ah\"","index":0,"format":"f1"}]`),
		delta(`"reasoning_details":[{"type":"reasoning.text","text":"","signature":"c2ln","index":0}]`),
		text("Looking."),
		calls(`{"index":0,"id":"tool.look:7","function":{"name":"look","arguments":"{}"}}`),
		delta(`"reasoning_details":[{"type":"reasoning.encrypted","data":"ZW5j","id":"tool.look:7","index":1}]`),
	}
	wt.Equal(t, replyOf(t, events...).Reasoning(), `say "ah"`)
	sentBack(t, events...).Has(t, "messages.1", `{"role":"assistant","content":"Looking.",
		"reasoning_details":[
			{"type":"reasoning.text","text":"say \"ah\"","index":0,"format":"f1","signature":"c2ln"},
			{"type":"reasoning.encrypted","data":"ZW5j","id":"tool.look:7","index":1}],
		"tool_calls":[{"id":"tool.look:7","type":"function","function":{"name":"look","arguments":"{}"}}]}`)
}

func TestReasoningIsStrippedForAServerThatRefusesIt(t *testing.T) {
	model, server := serve(t, wt.Events(delta(`"reasoning":"hm"`), text("Yes."), done),
		refuse("'messages.1': property 'reasoning' is unsupported"), fine())
	next := wt.Continue(wt.Ask(), wt.Answer(t, model, wt.Ask()))
	for range 2 {
		wt.Equal(t, wt.Answer(t, model, next).Notices, nil)
		server.Last().Has(t, "messages.1", `{"role":"assistant","content":"Yes."}`)
	}
	wt.Equal(t, len(server.Requests()), 4)
}

func TestADemandForReasoningKeepsWhatThereIs(t *testing.T) {
	model, server := serve(t, wt.Events(delta(`"reasoning_content":"hm"`), text("Yes."), done),
		refuse("The reasoning_content in the thinking mode must be passed back."), fine())
	next := wt.Continue(wt.Ask(), wt.Answer(t, model, wt.Ask()))
	wt.Answer(t, model, wt.Continue(next, llm.Reply{Parts: []llm.Part{llm.Text("By another model.")}}))
	server.Last().Has(t, "messages.1.reasoning_content", `"hm"`)
	server.Last().Has(t, "messages.3.reasoning_content", `" "`)
}
