// Package conformance_test holds every adapter to the same behaviour.
package conformance_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"respool/internal/llm"
	"respool/internal/llm/anthropic"
	"respool/internal/llm/bedrock"
	"respool/internal/llm/openai"
	"respool/internal/llm/responses"
	wt "respool/internal/llm/wiretest"
)

func TestMain(m *testing.M) { wt.RunSeeded(m) }

const key = "dummy-key-4471"

// script is a reply in no dialect: reasoning, text and calls of "look", each in
// chunks, and always 100 tokens in, of which 60 cached, and 25 out.
type script struct {
	reasoning []string
	text      []string
	calls     [][]string
	atLimit   bool
}

func callID(i int) string { return fmt.Sprint("call", i) }

func whole(chunks []string) string { return wt.Quote(strings.Join(chunks, "")) }

func (s script) reason(limit, tools, stop string) string {
	switch {
	case s.atLimit:
		return limit
	case len(s.calls) > 0:
		return tools
	}
	return stop
}

// dialect writes scripts as one provider would.
type dialect struct {
	name    string
	connect func(llm.Endpoint) llm.Model
	frame   func(events ...string) string
	// body is the events of a reply and ending those that complete it.
	body, ending func(script) []string
	whole        func(script) string
	overloaded   string
	keepAlive    string
	keyHeader    string
	models       string
}

func dialects() []dialect {
	return []dialect{
		{
			name: "openai", connect: func(e llm.Endpoint) llm.Model { return openai.New(e) },
			frame: wt.Frame, body: chatBody, ending: chatEnding, whole: chatWhole, keyHeader: "Authorization", keepAlive: ": wait\n\n",
			overloaded: `{"error":{"code":503,"message":"Busy now"}}`, models: `{"data":[{"id":"m"}]}`,
		},
		{
			name: "openai-responses", connect: func(e llm.Endpoint) llm.Model { return responses.New(e) },
			frame: wt.Frame, body: responsesBody, whole: responsesWhole, keyHeader: "Authorization", keepAlive: wt.Frame(`{"type":"keepalive"}`),
			ending: func(s script) []string {
				return []string{`{"type":"response.` + s.reason("incomplete", "completed", "completed") + `","response":` + responsesWhole(s) + `}`}
			},
			overloaded: `{"type":"response.failed","response":{"status":"failed","error":{"code":"server_error","message":"Busy now"}}}`,
			models:     `{"data":[{"id":"m"}]}`,
		},
		{
			name: "anthropic", connect: func(e llm.Endpoint) llm.Model { return anthropic.New(e) },
			frame: wt.Frame, body: messagesBody, ending: messagesEnding, whole: messagesWhole, keyHeader: "X-Api-Key", keepAlive: wt.Frame(`{"type":"ping"}`),
			overloaded: `{"type":"error","error":{"type":"overloaded_error","message":"Busy now"}}`, models: `{"data":[{"id":"m"}]}`,
		},
		{
			name: "bedrock", connect: func(e llm.Endpoint) llm.Model { return bedrock.New(e) },
			frame: wt.AWSFrame, body: converseBody, ending: converseEnding, whole: converseWhole, keyHeader: "Authorization",
			keepAlive:  wt.AWSFrame(`{"messageStart":{"role":"assistant"}}`),
			overloaded: `{"serviceUnavailableException":{"message":"Busy now"}}`,
			models:     `{"modelSummaries":[{"modelId":"m","inferenceTypesSupported":["ON_DEMAND"]}]}`,
		},
	}
}

func forEach(t *testing.T, test func(*testing.T, dialect)) {
	wt.IsolateAWS(t)
	for _, d := range dialects() {
		t.Run(d.name, func(t *testing.T) { test(t, d) })
	}
}

func (d dialect) at(url string) llm.Model {
	return d.connect(llm.Endpoint{BaseURL: url, APIKey: key, Region: "eu-west-1", Headers: map[string]string{"X-Team": "harbour-crew"}})
}

func (d dialect) serve(t *testing.T, replies ...http.HandlerFunc) (llm.Model, *wt.Server) {
	server := wt.Serve(t, replies...)
	return d.at(server.URL), server
}

func (d dialect) bytes(s script) string { return d.frame(append(d.body(s), d.ending(s)...)...) }

func (d dialect) stream(s script) http.HandlerFunc { return wt.Stream(d.bytes(s)) }

func (d dialect) fine() http.HandlerFunc { return d.stream(script{text: []string{"fine"}}) }

func refuse(status int, message string, headers ...string) http.HandlerFunc {
	return wt.Reply(status, `{"error":{"message":`+wt.Quote(message)+`}}`, headers...)
}
