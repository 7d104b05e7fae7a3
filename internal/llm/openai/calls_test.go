package openai_test

import (
	"strings"
	"testing"

	"respool/internal/llm"
	wt "respool/internal/llm/wiretest"
)

func TestToolDeltasWithoutAnIndex(t *testing.T) {
	reply := replyOf(t,
		calls(`{"id":"x","function":{"name":"tide","arguments":"{\"port\":"}}`), calls(`{"function":{"arguments":"1}"}}`),
		calls(`{"id":"y","function":{"name":"wind","arguments":"{"}}`), calls(`{"function":{"arguments":"}"}}`))
	wt.Equal(t, reply.Calls(), []llm.ToolCall{call("x", "tide", `{"port":1}`), call("y", "wind", `{}`)})
}

func TestParallelCallsThatAllHaveIndexZero(t *testing.T) {
	reply := replyOf(t,
		calls(`{"index":0,"id":"x","function":{"name":"tide","arguments":"{\"port\":1}"}}`),
		calls(`{"index":0,"id":"y","function":{"name":"tide","arguments":"{\"port\""}}`), calls(`{"index":0,"function":{"arguments":":2}"}}`))
	wt.Equal(t, reply.Calls(), []llm.ToolCall{call("x", "tide", `{"port":1}`), call("y", "tide", `{"port":2}`)})
}

func TestInterleavedCallsWhoseIndexesStartAboveZero(t *testing.T) {
	reply := replyOf(t,
		calls(`{"index":1,"id":"x","function":{"name":"tide"}},{"index":4,"id":"y","function":{"name":"wind"}}`),
		calls(`{"index":4,"function":{"arguments":"{\"knots\":9}"}}`), calls(`{"index":1,"function":{"arguments":"{\"port\":1}"}}`))
	wt.Equal(t, reply.Calls(), []llm.ToolCall{call("x", "tide", `{"port":1}`), call("y", "wind", `{"knots":9}`)})
}

func TestContinuationsWithAnEmptyOrNullIDAndName(t *testing.T) {
	reply := replyOf(t,
		calls(`{"index":0,"id":"x","function":{"name":"tide","arguments":null}}`),
		calls(`{"index":0,"id":"","function":{"name":"","arguments":"{\"port\""}}`),
		calls(`{"index":0,"id":null,"function":{"name":null,"arguments":":1}"}}`),
		calls(`{"index":1,"id":"","function":{"name":"","arguments":""}}`))
	wt.Equal(t, reply.Calls(), []llm.ToolCall{call("x", "tide", `{"port":1}`)})
}

func TestMissingAndRepeatedIDsAreMinted(t *testing.T) {
	for _, id := range []string{``, `"id":"same",`} {
		got := replyOf(t,
			calls(`{`+id+`"function":{"name":"tide","arguments":"{\"port\":1}"}}`),
			calls(`{`+id+`"function":{"name":"tide","arguments":"{\"port\":2}"}}`)).Calls()
		if len(got) != 2 || got[0].ID == "" || got[1].ID == "" || got[0].ID == got[1].ID || string(got[1].Args) != `{"port":2}` {
			t.Errorf("got %+v", got)
		}
	}
}

func TestNameRepeatedOnEveryFragment(t *testing.T) {
	reply := replyOf(t,
		calls(`{"index":0,"id":"x","function":{"name":"tide","arguments":"{\"at\":"}}`),
		calls(`{"index":0,"function":{"name":"tide","arguments":"{\"h\":3}"}}`),
		calls(`{"index":0,"function":{"name":"tide","arguments":"}"}}`), calls(`{"index":0,"function":{"name":"tide","arguments":""}}`))
	wt.Equal(t, reply.Calls(), []llm.ToolCall{call("x", "tide", `{"at":{"h":3}}`)})
}

func TestBlankArgumentsBecomeAnEmptyObject(t *testing.T) {
	for _, args := range []string{``, `,"arguments":""`, `,"arguments":" "`, `,"arguments":"null"`} {
		sentBack(t, calls(`{"index":0,"id":"x","function":{"name":"look"`+args+`}}`)).
			Has(t, "messages.1.tool_calls.0.function.arguments", `"{}"`)
	}
}

func TestAnEmptyObjectBeforeTheRealArguments(t *testing.T) {
	reply := replyOf(t,
		calls(`{"index":0,"id":"x","function":{"name":"tide","arguments":"{}"}}`), calls(`{"index":0,"function":{"arguments":"{\"port\":1}"}}`))
	wt.Equal(t, reply.Calls(), []llm.ToolCall{call("x", "tide", `{"port":1}`)})
}

func TestArgumentsAsAnObjectGoBackAsAString(t *testing.T) {
	sentBack(t, calls(`{"index":0,"id":"x","function":{"name":"look","arguments":{"port":1}}}`)).
		Has(t, "messages.1.tool_calls.0.function.arguments", `"{\"port\":1}"`)
}

func TestFinishReasonStopAfterToolCalls(t *testing.T) {
	reply := replyOf(t, calls(`{"index":0,"id":"x","function":{"name":"tide","arguments":"{}"}}`), finish("stop"))
	wt.Equal(t, reply.Finish, llm.FinishToolCalls)
}

func TestBrokenArgumentsAreFlaggedWhateverTheFinishReason(t *testing.T) {
	for _, tc := range []struct{ args, finish, want string }{
		{`{"poem":"The sea`, "length", "cut off"},
		{`{"poem":"The sea`, "tool_calls", "cut off"},
		{``, "length", "cut off"},
		{`{'poem': 1}`, "tool_calls", "not a JSON object"},
		{`[1]`, "tool_calls", "not a JSON object"},
	} {
		got := replyOf(t, calls(`{"index":0,"id":"x","function":{"name":"look","arguments":`+wt.Quote(tc.args)+`}}`), finish(tc.finish)).Calls()[0]
		if !strings.Contains(got.Invalid, tc.want) || string(got.Args) != "{}" {
			t.Errorf("%q with %s: got %+v", tc.args, tc.finish, got)
		}
	}
}

func TestGeminiThoughtSignatureInADeltaOfItsOwn(t *testing.T) {
	sent := sentBack(t,
		calls(`{"id":"x","function":{"name":"look","arguments":"{}"}}`),
		calls(`{"extra_content":{"google":{"thought_signature":"c2ln"}}}`),
		calls(`{"id":"y","function":{"name":"look","arguments":"{}"}}`))
	sent.Has(t, "messages.1.tool_calls.0.extra_content", `{"google":{"thought_signature":"c2ln"}}`)
	sent.Has(t, "messages.1.tool_calls.1", `{"id":"y","type":"function","function":{"name":"look","arguments":"{}"}}`)
}

func TestAnUnusualIDGoesBackToItsOwnModelUnchanged(t *testing.T) {
	sent := sentBack(t, calls(`{"index":0,"id":"functions.look:0","function":{"name":"look","arguments":"{}"}}`))
	sent.Has(t, "messages.1.tool_calls.0.id", `"functions.look:0"`)
	sent.Has(t, "messages.2.tool_call_id", `"functions.look:0"`)
}
