// Package openai speaks chat completions: OpenAI's own, Azure's, and those of
// the many servers and gateways that follow them more or less closely.
package openai

import (
	"context"
	"iter"

	"respool/internal/llm"
	"respool/internal/llm/wire"
)

// Model is a chat completions endpoint.
type Model struct {
	client    *wire.Client
	fallbacks wire.Fallbacks
}

// New returns the model at an endpoint, by default OpenAI's.
func New(endpoint llm.Endpoint) *Model {
	return &Model{client: wire.NewClient(endpoint, wire.OpenAI("openai"))}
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
			body := newRequest(req, origin, plan)
			d := decoder{out: out, origin: origin}
			if err := d.end(wire.Post(ctx, m.client, "/chat/completions", body, d.event)); err != nil {
				return err
			}
			warnIfTruncated(out, body)
			return nil
		})
	})
}
