package wire

import (
	"cmp"

	"respool/internal/llm"
)

// ClaudeThinking is how Claude is asked to reason, directly or through Bedrock.
type ClaudeThinking struct {
	Thinking *Thinking     `json:"thinking,omitempty"`
	Output   *OutputConfig `json:"output_config,omitempty"`
}

// Thinking is Claude's "thinking" field.
type Thinking struct {
	Type    string `json:"type"`
	Budget  int    `json:"budget_tokens,omitempty"`
	Display string `json:"display,omitempty"`
}

// OutputConfig is Claude's "output_config" field.
type OutputConfig struct {
	Effort string `json:"effort"`
}

// ClaudeMaxTokens is the output limit to ask for when one is needed and the
// request has none.
const ClaudeMaxTokens = 32000

// ClaudeThinking translates a reasoning effort. Newer models take the effort
// itself, older ones only a budget of tokens below maxTokens.
func (p *Plan) ClaudeThinking(req llm.Request, maxTokens int) ClaudeThinking {
	effort := req.ReasoningEffort
	// A tool round that another model began has no thinking to continue from.
	if effort == "" || p.Uses(Fallback{Name: "mid-round", Signs: []string{"expected `thinking`", "start with a thinking block"}, Once: true}) {
		return ClaudeThinking{}
	}
	var c ClaudeThinking
	switch {
	case effort == "none":
		c.Thinking = &Thinking{Type: "disabled"}
	case needsBudget(req.Model):
		c.Thinking = budget(effort, maxTokens)
	default:
		c = ClaudeThinking{&Thinking{Type: "adaptive"}, &OutputConfig{effort}}
		if effort == "minimal" {
			c.Output.Effort = "low"
		}
		// Some models show no reasoning unless asked.
		if !p.Uses(Fallback{Name: "no display", Signs: []string{"display"}}) {
			c.Thinking.Display = "summarized"
		}
		if p.Uses(Fallback{Name: "budget " + effort, Signs: []string{"adaptive", "output_config", "effort"}}) {
			c = ClaudeThinking{Thinking: budget(effort, maxTokens)}
		}
	}
	if p.Effort(req, "thinking", "effort") == "" {
		return ClaudeThinking{}
	}
	return c
}

func needsBudget(model string) bool {
	return Mentions(model, "claude-3", "-4-0", "-4-1", "-4-5", "-4-2025")
}

func budget(effort string, maxTokens int) *Thinking {
	const least, most = 1024, 24000
	tokens := cmp.Or(map[string]int{"minimal": least, "low": 2048, "medium": 8192, "high": 16384}[effort], most)
	return &Thinking{Type: "enabled", Budget: max(least, min(tokens, maxTokens*3/4))}
}
