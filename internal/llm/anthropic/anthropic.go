// Package anthropic speaks Anthropic's Messages API.
package anthropic

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"strings"

	"respool/internal/llm"
	"respool/internal/llm/wire"
)

const apiVersion = "2023-06-01"

// Model is a Messages API endpoint.
type Model struct {
	client    *wire.Client
	fallbacks wire.Fallbacks
}

// New returns the model at an endpoint, by default Anthropic's. The base URL
// has no /v1; one that was typed is dropped.
func New(endpoint llm.Endpoint) *Model {
	return &Model{client: wire.NewClient(endpoint, wire.Dialect{
		Kind:       "anthropic",
		DefaultURL: "https://api.anthropic.com",
		Bases:      func(typed *url.URL) []string { return []string{strings.TrimSuffix(typed.Path, "/v1")} },
		Sign: func(r *http.Request, key string) {
			r.Header.Set("Anthropic-Version", apiVersion)
			if key != "" {
				r.Header.Set("X-Api-Key", key)
			}
		},
	})}
}

// BaseURL implements llm.BaseURLReporter.
func (m *Model) BaseURL() string { return m.client.BaseURL() }

// Stream implements llm.Model.
func (m *Model) Stream(ctx context.Context, req llm.Request) iter.Seq2[llm.Event, error] {
	origin := m.client.Origin(req.Model)
	return wire.Stream(ctx, m.client.Secrets, func(ctx context.Context, out *wire.Output) error {
		return m.fallbacks.Try(req.Model, out, func(plan *wire.Plan) error {
			d := decoder{out: out, origin: origin}
			return d.end(wire.Post(ctx, m.client, "/v1/messages", newRequest(req, origin, plan), d.event))
		})
	})
}
