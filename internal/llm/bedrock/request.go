package bedrock

import (
	"cmp"
	"math"

	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"

	"respool/internal/llm"
	"respool/internal/llm/wire"
)

func newRequest(req llm.Request, origin string, plan *wire.Plan) (*bedrockruntime.ConverseInput, error) {
	input := &bedrockruntime.ConverseInput{ModelId: &req.Model, InferenceConfig: &types.InferenceConfiguration{}}
	if temperature := plan.Temperature(req); temperature != nil {
		input.InferenceConfig.Temperature = new(float32(*temperature))
	}
	if req.MaxTokens > 0 {
		input.InferenceConfig.MaxTokens = new(int32(min(req.MaxTokens, math.MaxInt32)))
	}

	rules := wire.Rules{Origin: origin, Tools: plan.Tools(req), ShortIDs: wire.Mentions(req.Model, "mistral")}
	var err error
	if input.ToolConfig, err = toolConfig(rules.Tools); err != nil {
		return nil, err
	}
	history := wire.Repair(req.Messages, rules)
	if system := plan.System(req, history); system != "" {
		input.System = []types.SystemContentBlock{&types.SystemContentBlockMemberText{Value: system}}
	}
	w := messageWriter{plan: plan, flagsErrors: isClaude(req.Model) || isNova(req.Model)}
	if input.Messages, err = w.messages(history); err != nil {
		return nil, err
	}
	if err := askForReasoning(input, req, plan); err != nil {
		return nil, err
	}
	if isClaude(req.Model) && !plan.Uses(wire.Fallback{Name: "no cache", Signs: []string{"cachepoint", "caching"}}) {
		markForCache(input)
	}
	return input, nil
}

func toolConfig(tools []llm.Tool) (*types.ToolConfiguration, error) {
	var config *types.ToolConfiguration
	for _, tool := range tools {
		schema, err := documentOf(wire.Schema(tool))
		if err != nil {
			return nil, err
		}
		spec := types.ToolSpecification{Name: &tool.Name, InputSchema: &types.ToolInputSchemaMemberJson{Value: schema}}
		if tool.Description != "" {
			spec.Description = &tool.Description
		}
		config = cmp.Or(config, &types.ToolConfiguration{})
		config.Tools = append(config.Tools, &types.ToolMemberToolSpec{Value: spec})
	}
	return config, nil
}

// effortFields ask models other than Claude to reason. Converse has no common
// field for it.
type effortFields struct {
	Effort string         `json:"reasoning_effort,omitempty"`
	Nova   *novaReasoning `json:"reasoningConfig,omitempty"`
}

type novaReasoning struct {
	Type   string `json:"type"`
	Effort string `json:"maxReasoningEffort"`
}

func askForReasoning(input *bedrockruntime.ConverseInput, req llm.Request, plan *wire.Plan) (err error) {
	if isClaude(req.Model) {
		limit := cmp.Or(req.MaxTokens, wire.ClaudeMaxTokens)
		fields := plan.ClaudeThinking(req, limit)
		if fields.Thinking == nil {
			return nil
		}
		if fields.Thinking.Budget > 0 && req.MaxTokens == 0 {
			input.InferenceConfig.MaxTokens = new(int32(wire.ClaudeMaxTokens))
		}
		input.AdditionalModelRequestFields, err = documentOf(fields)
		return err
	}
	switch effort := plan.Effort(req, "reasoning", "effort"); {
	case effort == "" || effort == "none":
	case isNova(req.Model):
		input.AdditionalModelRequestFields, err = documentOf(effortFields{Nova: &novaReasoning{"enabled", effort}})
	default:
		input.AdditionalModelRequestFields, err = documentOf(effortFields{Effort: effort})
	}
	return err
}

func markForCache(input *bedrockruntime.ConverseInput) {
	point := types.CachePointBlock{Type: types.CachePointTypeDefault}
	if len(input.System) > 0 {
		input.System = append(input.System, &types.SystemContentBlockMemberCachePoint{Value: point})
	}
	last := &input.Messages[len(input.Messages)-1]
	last.Content = append(last.Content, &types.ContentBlockMemberCachePoint{Value: point})
}
