// Package responses speaks OpenAI's Responses API without state on the
// provider's side: nothing is stored there, and reasoning travels encrypted
// with the history.
package responses

import (
	"context"
	"iter"

	"respool/internal/llm"
	"respool/internal/llm/wire"
)

// Model is a Responses API endpoint.
type Model struct {
	client    *wire.Client
	fallbacks wire.Fallbacks
}

// New returns the model at an endpoint, by default OpenAI's.
func New(endpoint llm.Endpoint) *Model {
	return &Model{client: wire.NewClient(endpoint, wire.OpenAI("openai-responses"))}
}

// BaseURL implements llm.BaseURLReporter.
func (m *Model) BaseURL() string { return m.client.BaseURL() }

// Models implements llm.Model.
func (m *Model) Models(ctx context.Context) ([]llm.ModelInfo, error) {
	return m.client.OpenAIModels(ctx)
}

// Stream implements llm.Model.
func (m *Model) Stream(ctx context.Context, req llm.Request) iter.Seq2[llm.Event, error] {
	origin := m.client.Origin(req.Model)
	return wire.Stream(ctx, m.client.Secrets, func(ctx context.Context, out *wire.Output) error {
		return m.fallbacks.Try(req.Model, out, func(plan *wire.Plan) error {
			d := decoder{out: out, origin: origin}
			err := wire.Post(ctx, m.client, "/responses", newRequest(req, origin, plan), d.event)
			return wire.Outcome(d.complete, err)
		})
	})
}
