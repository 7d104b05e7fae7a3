package anthropic

import (
	"context"
	"net/url"

	"respool/internal/llm"
	"respool/internal/llm/wire"
)

type capability struct {
	Supported *bool `json:"supported"`
}

type modelPage struct {
	Data []struct {
		ID             string `json:"id"`
		MaxInputTokens int    `json:"max_input_tokens"`
		Capabilities   struct {
			Images capability `json:"image_input"`
			PDF    capability `json:"pdf_input"`
		} `json:"capabilities"`
	} `json:"data"`
	HasMore bool   `json:"has_more"`
	LastID  string `json:"last_id"`
}

// Models implements llm.Model. The order is the provider's, newest first.
func (m *Model) Models(ctx context.Context) ([]llm.ModelInfo, error) {
	const maxPages = 20
	var models []llm.ModelInfo
	query := url.Values{"limit": {"1000"}}
	for range maxPages {
		data, err := m.client.Get(ctx, "/v1/models?"+query.Encode())
		if err != nil {
			return nil, m.client.Secrets.Clean(ctx, err)
		}
		var page modelPage
		if wire.Decode(data, &page) != nil || page.Data == nil {
			return nil, m.client.Secrets.Clean(ctx, wire.NotAModelList(data))
		}
		for _, model := range page.Data {
			models = append(models, llm.ModelInfo{
				ID:            model.ID,
				ContextTokens: model.MaxInputTokens,
				Images:        llm.SupportOf(model.Capabilities.Images.Supported),
				PDF:           llm.SupportOf(model.Capabilities.PDF.Supported),
			})
		}
		if !page.HasMore || page.LastID == query.Get("after_id") {
			break
		}
		query.Set("after_id", page.LastID)
	}
	return models, nil
}
