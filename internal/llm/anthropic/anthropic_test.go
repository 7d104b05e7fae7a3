package anthropic_test

import (
	"net/http"
	"testing"

	"respool/internal/llm"
	"respool/internal/llm/anthropic"
	wt "respool/internal/llm/wiretest"
)

func whole(content string) http.HandlerFunc {
	return wt.JSON(http.StatusOK, `{"type":"message","content":[`+content+`],"stop_reason":"end_turn"}`)
}

func fine() http.HandlerFunc { return whole(`{"type":"text","text":"fine"}`) }

func refuse(message string) http.HandlerFunc {
	return wt.JSON(http.StatusBadRequest, `{"type":"error","error":{"type":"invalid_request_error","message":`+wt.Quote(message)+`}}`)
}

func serve(t *testing.T, replies ...http.HandlerFunc) (llm.Model, *wt.Server) {
	server := wt.Serve(t, replies...)
	return anthropic.New(llm.Endpoint{BaseURL: server.URL}), server
}

func TestRequestShape(t *testing.T) {
	model, server := serve(t, fine())
	wt.Answer(t, model, wt.Everything("m"))
	wt.Equal(t, server.Last().Header.Get("Anthropic-Version"), "2023-06-01")
	server.Last().Has(t, "", `{
		"model":"m","stream":true,"temperature":0.5,"max_tokens":4000,
		"thinking":{"type":"adaptive","display":"summarized"},"output_config":{"effort":"low"},
		"system":[{"type":"text","text":"Be brief.","cache_control":{"type":"ephemeral"}}],
		"tools":[{"name":"look","description":"Looks.","input_schema":{"type":"object","maxProperties":2}}],
		"messages":[
			{"role":"user","content":[
				{"type":"text","text":"What is here?"},
				{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AQI="}},
				{"type":"document","title":"floor_plan.pdf","source":{"type":"base64","media_type":"application/pdf","data":"AwQ="},"cache_control":{"type":"ephemeral"}}]},
			{"role":"assistant","content":[
				{"type":"text","text":"Looking."},
				{"type":"tool_use","id":"c1","name":"look","input":{"room":9007199254740993}}]},
			{"role":"user","content":[
				{"type":"tool_result","tool_use_id":"c1","is_error":true,"cache_control":{"type":"ephemeral"},"content":[
					{"type":"text","text":"no such room"},
					{"type":"image","source":{"type":"base64","media_type":"image/jpeg","data":"BQY="}}]}]}]}`)
}

func TestBaseURLWithOrWithoutV1(t *testing.T) {
	server := wt.Serve(t, fine())
	for _, typed := range []string{"/gate", "/gate/v1/", "/gate/v1/messages"} {
		model := anthropic.New(llm.Endpoint{BaseURL: server.URL + typed})
		wt.Answer(t, model, wt.Ask())
		wt.Equal(t, []string{server.Last().Target, model.BaseURL()}, []string{"/gate/v1/messages", server.URL + "/gate"})
	}
}

func TestSignedThinkingGoesBackExactlyAndInOrder(t *testing.T) {
	const signed = `{"type":"thinking","thinking":" first\n","signature":"czE="},
		{"type":"redacted_thinking","data":"cmVk"},
		{"type":"thinking","thinking":"","signature":"czI="},
		{"type":"tool_use","id":"a","name":"look","input":{}},
		{"type":"thinking","thinking":"between","signature":"czM="},
		{"type":"tool_use","id":"b","name":"look","input":{"n":1}}`
	model, server := serve(t, whole(`{"type":"thinking","thinking":"unsigned","signature":""},`+signed), fine())
	wt.Answer(t, model, wt.Continue(wt.Ask(), wt.Answer(t, model, wt.Ask())))
	server.Last().Has(t, "messages.1.content", "["+signed+"]")
}

func TestAStaleSignatureIsLeftOutOfThatRequestOnly(t *testing.T) {
	model, server := serve(t, whole(`{"type":"thinking","thinking":"hm","signature":"czE="},{"type":"text","text":"Yes."}`),
		refuse("messages.1.content.0: Invalid `signature` in `thinking` block"), fine())
	req := wt.Ask()
	req.ReasoningEffort = "high"
	next := wt.Continue(req, wt.Answer(t, model, req))
	wt.Answer(t, model, next)
	server.Last().Has(t, "messages.1.content", `[{"type":"text","text":"Yes."}]`)
	server.Last().Has(t, "thinking.type", `"adaptive"`)
	wt.Answer(t, model, next)
	server.Last().Has(t, "messages.1.content.0.signature", `"czE="`)
}

func TestThinkingIsAskedForInTheWayTheModelTakes(t *testing.T) {
	for name, tc := range map[string]struct {
		model, effort string
		limit         int
		refusals      []string
		want          string
		notices       int
	}{
		"not asked":           {model: "m"},
		"switched off":        {model: "m", effort: "none", want: `{"type":"disabled"}`},
		"known older model":   {model: "claude-haiku-4-5", effort: "medium", want: `{"type":"enabled","budget_tokens":8192}`},
		"budget under limit":  {model: "claude-haiku-4-5", effort: "high", limit: 2000, want: `{"type":"enabled","budget_tokens":1500}`},
		"adaptive refused":    {model: "m", effort: "low", refusals: []string{"adaptive thinking is not supported"}, want: `{"type":"enabled","budget_tokens":2048}`},
		"display refused":     {model: "m", effort: "low", refusals: []string{"thinking.adaptive.display: Extra inputs"}, want: `{"type":"adaptive"}`},
		"cannot think":        {model: "m", effort: "low", refusals: []string{"no adaptive here", "no thinking here"}, notices: 1},
		"cannot stop":         {model: "m", effort: "none", refusals: []string{"thinking.type.disabled is not supported"}, notices: 1},
		"another model began": {model: "m", effort: "low", refusals: []string{"Expected `thinking` or `redacted_thinking`, but found `tool_use`"}},
	} {
		t.Run(name, func(t *testing.T) {
			var replies []http.HandlerFunc
			for _, refusal := range tc.refusals {
				replies = append(replies, refuse(refusal))
			}
			model, server := serve(t, append(replies, fine())...)
			req := wt.Ask()
			req.Model, req.ReasoningEffort, req.MaxTokens = tc.model, tc.effort, tc.limit
			wt.Equal(t, len(wt.Answer(t, model, req).Notices), tc.notices)
			server.Last().Has(t, "thinking", tc.want)
		})
	}
}

func TestTheRequiredTokenLimitComesDownForAnOlderModel(t *testing.T) {
	model, server := serve(t, refuse("max_tokens: 32000 > 4096"), refuse("max_tokens: 8192 > 4096"), fine())
	wt.Answer(t, model, wt.Ask())
	for i, want := range []string{"32000", "8192", "4096"} {
		server.Requests()[i].Has(t, "max_tokens", want)
	}
}

func TestCachingIsDroppedForAServerThatRefusesIt(t *testing.T) {
	model, server := serve(t, refuse("unknown field cache_control"), fine())
	wt.Answer(t, model, wt.Ask())
	server.Requests()[0].Has(t, "tools.0.cache_control.type", `"ephemeral"`)
	server.Last().Has(t, "tools.0", `{"name":"look","input_schema":{"type":"object","properties":{}}}`)
	server.Last().Has(t, "messages.0.content", `[{"type":"text","text":"hi"}]`)
}

func TestModelsAreReadFromEveryPage(t *testing.T) {
	model, server := serve(t,
		wt.JSON(http.StatusOK, `{"has_more":true,"last_id":"new","data":[{"id":"new","max_input_tokens":1000000,
			"capabilities":{"image_input":{"supported":true},"pdf_input":{"supported":false}}}]}`),
		wt.JSON(http.StatusOK, `{"has_more":false,"data":[{"id":"old","capabilities":null}]}`))
	models, err := model.Models(t.Context())
	wt.Equal(t, err, nil)
	wt.Equal(t, models, []llm.ModelInfo{{ID: "new", ContextTokens: 1000000, Images: llm.Supported, PDF: llm.Unsupported}, {ID: "old"}})
	wt.Equal(t, server.Last().Target, "/v1/models?after_id=new&limit=1000")
}
