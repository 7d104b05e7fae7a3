//go:build heavy

package acp_test

import (
	"testing"

	"respool/internal/agent/external/externaltest"
	"respool/internal/config"
	"respool/internal/llm/llmtest"
)

func TestRealOpenCode(t *testing.T) {
	externaltest.Scenario(t, func(model *llmtest.Server, _ string) config.Agent {
		return config.Agent{Name: "OpenCode", Kind: "acp", Command: externaltest.OpenCode(t), Args: []string{"acp"}, Env: externaltest.OpenCodeEnv(t, model.URL)}
	}).PlanMode()
}

func TestRealClaudeCode(t *testing.T) {
	externaltest.Scenario(t, func(model *llmtest.Server, _ string) config.Agent {
		adapter := externaltest.Installed(t, "@agentclientprotocol/claude-agent-acp/dist/index.js")
		return config.Agent{Name: "Claude Code", Kind: "acp", Command: adapter, Env: externaltest.ClaudeEnv(t, model.Origin)}
	}).PlanMode()
}
