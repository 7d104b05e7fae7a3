package conformance_test

import (
	"fmt"
	"strings"

	wt "respool/internal/llm/wiretest"
)

// This file writes a script in each provider's events and as its whole reply.

// each fills a format's one verb with each chunk in turn.
func each(format string, chunks []string) []string {
	var events []string
	for _, chunk := range chunks {
		events = append(events, fmt.Sprintf(format, wt.Quote(chunk)))
	}
	return events
}

func list(items []string) string { return "[" + strings.Join(items, ",") + "]" }

const chatUsage = `"usage":{"prompt_tokens":100,"completion_tokens":25,"prompt_tokens_details":{"cached_tokens":60}}`

func chatBody(s script) []string {
	events := each(`{"choices":[{"delta":{"reasoning_content":%s}}]}`, s.reasoning)
	events = append(events, each(`{"choices":[{"delta":{"content":%s}}]}`, s.text)...)
	for i, args := range s.calls {
		head := fmt.Sprintf(`{"choices":[{"delta":{"tool_calls":[{"index":%d,`, i)
		events = append(events, head+`"id":"`+callID(i)+`","function":{"name":"look"}}]}}]}`)
		events = append(events, each(head+`"function":{"arguments":%s}}]}}]}`, args)...)
	}
	return events
}

func chatEnding(s script) []string {
	return []string{`{"choices":[{"finish_reason":"` + s.reason("length", "tool_calls", "stop") + `"}]}`, `{` + chatUsage + `}`, "[DONE]"}
}

func chatWhole(s script) string {
	var calls []string
	for i, args := range s.calls {
		calls = append(calls, fmt.Sprintf(`{"id":%q,"function":{"name":"look","arguments":%s}}`, callID(i), whole(args)))
	}
	return fmt.Sprintf(`{"choices":[{"message":{"reasoning_content":%s,"content":%s,"tool_calls":%s},"finish_reason":%q}],%s}`,
		whole(s.reasoning), whole(s.text), list(calls), s.reason("length", "tool_calls", "stop"), chatUsage)
}

func responsesItems(s script) (items []string, deltas [][]string) {
	if s.reasoning != nil {
		items = append(items, `{"type":"reasoning","id":"rs_1","encrypted_content":"c2ln","summary":[{"type":"summary_text","text":`+whole(s.reasoning)+`}]}`)
		deltas = append(deltas, each(`{"type":"response.reasoning_summary_text.delta","delta":%s}`, s.reasoning))
	}
	if s.text != nil {
		items = append(items, `{"type":"message","role":"assistant","content":[{"type":"output_text","text":`+whole(s.text)+`}]}`)
		deltas = append(deltas, each(`{"type":"response.output_text.delta","delta":%s}`, s.text))
	}
	for i, args := range s.calls {
		items = append(items, fmt.Sprintf(`{"type":"function_call","id":"fc_%d","call_id":%q,"name":"look","arguments":%s}`, i, callID(i), whole(args)))
		deltas = append(deltas, each(`{"type":"response.function_call_arguments.delta","delta":%s}`, args))
	}
	return items, deltas
}

func responsesBody(s script) []string {
	events := []string{`{"type":"response.created","response":{"status":"in_progress","error":null}}`}
	items, deltas := responsesItems(s)
	for i, item := range items {
		events = append(append(events, deltas[i]...), `{"type":"response.output_item.done","item":`+item+`}`)
	}
	return events
}

func responsesWhole(s script) string {
	items, _ := responsesItems(s)
	return fmt.Sprintf(`{"output":%s,"error":null,"incomplete_details":%s,"usage":{"input_tokens":100,"output_tokens":25,"input_tokens_details":{"cached_tokens":60}}}`,
		list(items), s.reason(`{"reason":"max_output_tokens"}`, "null", "null"))
}

const messagesUsage = `"usage":{"input_tokens":30,"cache_creation_input_tokens":10,"cache_read_input_tokens":60,"output_tokens":`

func messagesBody(s script) []string {
	events := []string{`{"type":"message_start","message":{` + messagesUsage + `1}}}`}
	block := func(start string, deltas ...string) {
		events = append(events, `{"type":"content_block_start","content_block":`+start+`}`)
		for _, delta := range deltas {
			events = append(events, `{"type":"content_block_delta","delta":`+delta+`}`)
		}
		events = append(events, `{"type":"content_block_stop"}`)
	}
	if s.reasoning != nil {
		block(`{"type":"thinking","thinking":""}`,
			append(each(`{"type":"thinking_delta","thinking":%s}`, s.reasoning), `{"type":"signature_delta","signature":"c2ln"}`)...)
	}
	if s.text != nil {
		block(`{"type":"text","text":""}`, each(`{"type":"text_delta","text":%s}`, s.text)...)
	}
	for i, args := range s.calls {
		block(`{"type":"tool_use","id":"`+callID(i)+`","name":"look","input":{}}`, each(`{"type":"input_json_delta","partial_json":%s}`, args)...)
	}
	return events
}

func messagesEnding(s script) []string {
	return []string{
		`{"type":"message_delta","delta":{"stop_reason":"` + s.reason("max_tokens", "tool_use", "end_turn") + `"},"usage":{"output_tokens":25}}`,
		`{"type":"message_stop"}`,
	}
}

// blocks is a whole reply's content, from a format for each kind of block.
func blocks(s script, reasoning, text, call string) string {
	var content []string
	if s.reasoning != nil {
		content = append(content, fmt.Sprintf(reasoning, whole(s.reasoning)))
	}
	if s.text != nil {
		content = append(content, fmt.Sprintf(text, whole(s.text)))
	}
	for i, args := range s.calls {
		input := strings.Join(args, "")
		if input == "" {
			input = "{}"
		}
		content = append(content, fmt.Sprintf(call, callID(i), input))
	}
	return list(content)
}

func messagesWhole(s script) string {
	content := blocks(s, `{"type":"thinking","thinking":%s,"signature":"c2ln"}`, `{"type":"text","text":%s}`, `{"type":"tool_use","id":%q,"name":"look","input":%s}`)
	return fmt.Sprintf(`{"type":"message","content":%s,"stop_reason":%q,%s25}}`, content, s.reason("max_tokens", "tool_use", "end_turn"), messagesUsage)
}

const converseUsage = `"usage":{"inputTokens":30,"cacheWriteInputTokens":10,"cacheReadInputTokens":60,"outputTokens":25}`

func converseBody(s script) []string {
	events := []string{`{"messageStart":{"role":"assistant"}}`}
	block := func(deltas ...string) {
		for _, delta := range deltas {
			events = append(events, `{"contentBlockDelta":{"delta":`+delta+`}}`)
		}
		events = append(events, `{"contentBlockStop":{}}`)
	}
	if s.reasoning != nil {
		block(append(each(`{"reasoningContent":{"text":%s}}`, s.reasoning), `{"reasoningContent":{"signature":"c2ln"}}`)...)
	}
	if s.text != nil {
		block(each(`{"text":%s}`, s.text)...)
	}
	for i, args := range s.calls {
		events = append(events, `{"contentBlockStart":{"start":{"toolUse":{"toolUseId":"`+callID(i)+`","name":"look"}}}}`)
		block(each(`{"toolUse":{"input":%s}}`, args)...)
	}
	return events
}

func converseEnding(s script) []string {
	return []string{`{"messageStop":{"stopReason":"` + s.reason("max_tokens", "tool_use", "end_turn") + `"}}`, `{"metadata":{` + converseUsage + `}}`}
}

func converseWhole(s script) string {
	content := blocks(s, `{"reasoningContent":{"reasoningText":{"text":%s,"signature":"c2ln"}}}`, `{"text":%s}`, `{"toolUse":{"toolUseId":%q,"name":"look","input":%s}}`)
	return fmt.Sprintf(`{"output":{"message":{"role":"assistant","content":%s}},"stopReason":%q,%s}`, content, s.reason("max_tokens", "tool_use", "end_turn"), converseUsage)
}
