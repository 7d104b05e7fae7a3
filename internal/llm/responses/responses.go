// Package responses speaks OpenAI's Responses API without state on the
// provider's side: nothing is stored there, and reasoning travels encrypted
// with the history.
package responses

import (
	"context"

	"respool/internal/llm"
	"respool/internal/llm/wire"
)

// New returns the model at an endpoint, by default OpenAI's.
func New(endpoint llm.Endpoint) *wire.Model {
	return wire.NewModel(endpoint, wire.API{Dialect: wire.OpenAI("openai-responses"), Models: wire.OpenAIModels, Send: send})
}

func send(ctx context.Context, a wire.Attempt) error {
	d := decoder{out: a.Out, origin: a.Origin}
	err := wire.Post(ctx, a.Client, "/responses", newRequest(a.Request, a.Origin, a.Plan), d.event)
	return wire.Outcome(d.complete, err)
}
