package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"respool/internal/cli/screen"
	"respool/internal/eval"
)

func listCommand(p Program) *cobra.Command {
	lists := map[string]func(context.Context, *session) error{
		"agents": listAgents, "models": listModels, "cases": listCases, "test-cases": listCases, "benchmarks": listBenchmarks,
	}
	cmd := &cobra.Command{
		Use:       "list agents|models|cases|benchmarks",
		Short:     "List agents and presets, models, test cases or benchmarks",
		Example:   "  respool list agents\n  respool list cases --json | jq -r '.testCases[].name'",
		Args:      atMost(1),
		ValidArgs: []string{"agents", "models", "cases", "benchmarks"},
	}
	p.client(cmd, func(ctx context.Context, s *session, args []string) error {
		list := lists[strings.Join(args, "")]
		if list == nil {
			return usagef("say what to list: %s", strings.Join(cmd.ValidArgs, ", "))
		}
		if err := s.connect(ctx); err != nil {
			return err
		}
		return list(ctx, s)
	})
	return cmd
}

func listAgents(ctx context.Context, s *session) error {
	list, err := s.server.Agents(ctx)
	if err != nil {
		return err
	}
	table := screen.Table{Heading: []string{"NAME", "KIND", "ABOUT"}}
	for _, a := range list.Agents {
		table.Add(screen.Plain.Of(a.Name), screen.Dim.Of(a.Kind), screen.Plain.Of(a.Description))
	}
	return printList(s, list, table, "There are no agents.")
}

func listModels(ctx context.Context, s *session) error {
	list, err := s.server.Models(ctx)
	if err != nil {
		return err
	}
	table := screen.Table{Heading: []string{"MODEL", "CONTEXT", "$ PER MILLION IN, OUT"}}
	for _, m := range list.Models {
		size, price, note := "-", "-", ""
		if m.ContextTokens > 0 {
			size = strconv.Itoa(m.ContextTokens)
		}
		if m.InputPrice != nil && m.OutputPrice != nil {
			price = fmt.Sprintf("%.4g, %.4g", *m.InputPrice, *m.OutputPrice)
		}
		if m.Default {
			note = "default"
		}
		table.Add(screen.Plain.Of(m.ID), screen.Dim.Of(size), screen.Dim.Of(price), screen.Green.Of(note))
	}
	for _, problem := range list.Problems {
		s.warn("channel " + problem.Channel + ": " + problem.Message)
	}
	return printList(s, list, table, `There are no models. "respool doctor" says why.`)
}

func listCases(ctx context.Context, s *session) error {
	cases, err := s.server.Cases(ctx)
	if err != nil {
		return err
	}
	table := screen.Table{Heading: []string{"ID", "NAME", "CATEGORY", "DIFFICULTY", "VERSION"}}
	for _, c := range cases {
		table.Add(screen.Dim.Of(c.ID), screen.Plain.Of(c.Name), screen.Plain.Of(c.Category), screen.Plain.Of(string(c.Difficulty)), screen.Dim.Of(strconv.Itoa(c.Version)))
	}
	return printList(s, map[string][]eval.Case{"testCases": cases}, table, `There are no cases. Add some with "respool import --cases FILE".`)
}

func listBenchmarks(ctx context.Context, s *session) error {
	benchmarks, err := s.server.Benchmarks(ctx)
	if err != nil {
		return err
	}
	table := screen.Table{Heading: []string{"ID", "NAME", "CASES", "CHANGED"}}
	for _, b := range benchmarks {
		table.Add(screen.Dim.Of(b.ID), screen.Plain.Of(b.Name), screen.Plain.Of(strconv.Itoa(len(b.CaseIDs))), screen.Dim.Of(date(b.UpdatedAt.UnixMilli())))
	}
	return printList(s, map[string][]eval.Benchmark{"benchmarks": benchmarks}, table, `There are no benchmarks. "respool benchmark -f FILE" makes one.`)
}
