package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"respool/internal/api"
	"respool/internal/cli/screen"
	"respool/internal/eval"
)

const evalExits = "The exit status is 0 if everything passed, 1 if a case failed, and 2 on an error. Ctrl-C cancels the run."

func benchmarkCommand(p Program) *cobra.Command {
	var f evalFlags
	var file string
	cmd := &cobra.Command{
		Use:   "benchmark [NAME|ID]",
		Short: "Run a benchmark, or a file of test cases",
		Long: "Run a benchmark against one or several agents. With --file, its cases are first stored in the benchmark\n" +
			"NAME, which by default is called after the file, and only they are run.\n" + evalExits,
		Example: `  respool benchmark Regressions
  respool benchmark -f cases.yaml -a reviewer -a coder --concurrency 4
  respool benchmark -f cases.csv --junit report.xml`,
		Args: atMost(1),
	}
	cmd.Flags().StringVarP(&file, "file", "f", "", "JSON, YAML or CSV `file` of cases")
	s := f.client(p, cmd, func(ctx context.Context, s *session, name string) (eval.Request, error) {
		if file == "" && name == "" {
			return eval.Request{}, usagef("name a benchmark, or a file of cases with --file")
		} else if file != "" {
			return f.requestFile(ctx, s, file, name)
		}
		if err := s.connect(ctx); err != nil {
			return eval.Request{}, err
		}
		b, err := findBenchmark(ctx, s.server.Client, name)
		f.title = b.Name
		return eval.Request{BenchmarkID: b.ID}, err
	})
	cmd.ValidArgsFunction = s.completion(suggestBenchmarks)
	return cmd
}

func (f *evalFlags) requestFile(ctx context.Context, s *session, file, name string) (eval.Request, error) {
	if err := checkInputs(file); err != nil {
		return eval.Request{}, err
	}
	if err := s.connect(ctx); err != nil {
		return eval.Request{}, err
	}
	if file == "-" {
		name = cmp.Or(name, "Standard input")
	}
	imported, err := s.importCases(ctx, file, cmp.Or(name, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), "cases"))
	if err != nil {
		return eval.Request{}, err
	}
	s.Err.Println(screen.Dim.Of(screen.Line(describeImport(imported))))
	f.title = imported.Benchmark.Name
	request := eval.Request{BenchmarkID: imported.Benchmark.ID}
	for _, c := range imported.Cases {
		request.CaseIDs = append(request.CaseIDs, c.ID)
	}
	return request, nil
}

func runCommand(p Program) *cobra.Command {
	f := evalFlags{detailed: true}
	cmd := &cobra.Command{
		Use:     "run NAME|ID",
		Short:   "Run one test case, and show how it was judged",
		Long:    "Run one stored test case, and show the answer, the checks and the judge's scores.\n" + evalExits,
		Example: "  respool run \"Finds the cause of an outage\"\n  respool run k3v7q2xw5m4hz6ab -a coder --repeats 5 --json",
		Args:    atMost(1),
	}
	s := f.client(p, cmd, func(ctx context.Context, s *session, name string) (eval.Request, error) {
		if name == "" {
			return eval.Request{}, usagef("name the case to run")
		}
		if err := s.connect(ctx); err != nil {
			return eval.Request{}, err
		}
		cases, err := s.server.Cases(ctx)
		if err != nil {
			return eval.Request{}, err
		}
		c, err := pick(cases, "case", name, func(c eval.Case) (string, string) { return c.ID, c.Name })
		f.title = c.Name
		return eval.Request{CaseIDs: []string{c.ID}}, err
	})
	cmd.ValidArgsFunction = s.completion(suggestCases)
	return cmd
}

func findBenchmark(ctx context.Context, c *api.Client, name string) (eval.Benchmark, error) {
	benchmarks, err := c.Benchmarks(ctx)
	if err != nil {
		return eval.Benchmark{}, err
	}
	return pick(benchmarks, "benchmark", name, func(b eval.Benchmark) (string, string) { return b.ID, b.Name })
}

// pick finds the one item with that id, or else that name, or else that name in another letter case.
func pick[T any](items []T, noun, wanted string, identify func(T) (id, name string)) (none T, err error) {
	for _, matches := range []func(id, name string) bool{
		func(id, _ string) bool { return id == wanted },
		func(_, name string) bool { return name == wanted },
		func(_, name string) bool { return strings.EqualFold(name, wanted) },
	} {
		found := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !matches(identify(item)) })
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			ids := make([]string, len(found))
			for i, item := range found {
				ids[i], _ = identify(item)
			}
			return none, fmt.Errorf("%s are called %q; name one by its id: %s", screen.Count(len(found), noun), wanted, strings.Join(ids, ", "))
		}
	}
	return none, fmt.Errorf("there is no %s %q; \"respool list %ss\" lists them", noun, wanted, noun)
}
