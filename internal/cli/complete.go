package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"respool/internal/api"
	"respool/internal/cli/screen"
	"respool/internal/eval"
)

const completionTimeout = 5 * time.Second

func suggestions[T any](items []T, describe func(T) (value, about string)) []cobra.Completion {
	out := make([]cobra.Completion, len(items))
	for i, item := range items {
		value, about := describe(item)
		out[i] = cobra.CompletionWithDesc(screen.Line(value), screen.Line(about))
	}
	return out
}

func suggestThreads(ctx context.Context, c *api.Client) []cobra.Completion {
	list, _ := c.Threads(ctx, api.ThreadFilter{Limit: 30})
	return suggestions(list.Threads, func(t api.ThreadSummary) (string, string) { return t.ID, t.Title })
}

func suggestAgents(ctx context.Context, c *api.Client) []cobra.Completion {
	list, _ := c.Agents(ctx)
	return suggestions(list.Agents, func(a api.Agent) (string, string) { return a.Name, a.Kind })
}

func suggestModels(ctx context.Context, c *api.Client) []cobra.Completion {
	list, _ := c.Models(ctx)
	return suggestions(list.Models, func(m api.Model) (string, string) { return m.ID, "" })
}

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	_ = cmd.RegisterFlagCompletionFunc(flag, complete) // it fails only for a flag that does not exist
}

func oneOf(values ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
}

func suggestCases(ctx context.Context, c *api.Client) []cobra.Completion {
	cases, _ := c.Cases(ctx)
	return suggestions(cases, func(c eval.Case) (string, string) { return c.Name, c.Category })
}

func suggestBenchmarks(ctx context.Context, c *api.Client) []cobra.Completion {
	benchmarks, _ := c.Benchmarks(ctx)
	return suggestions(benchmarks, func(b eval.Benchmark) (string, string) { return b.Name, screen.Count(len(b.CaseIDs), "case") })
}
