package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"respool/internal/cli/screen"
)

type exportFlags struct {
	format, output, benchmark string
	cases                     bool
}

func exportCommand(p Program) *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export [THREAD]",
		Short: "Export a thread, all threads, or test cases",
		Long: "Export a thread as jsonl (which import reads back without loss), markdown or html. Without THREAD, export a zip\n" +
			"of all threads. With --cases, export test cases as json, yaml or csv.",
		Example: `  respool export k3v7q2xw5m4hz6ab -o answer.md
  respool export -o everything.zip
  respool export --benchmark Regressions -o cases.yaml`,
		Args: atMost(1),
	}
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "`file` to write (default: standard output)")
	cmd.Flags().StringVar(&f.format, "format", "", "`name` of the format (default: by the file's extension, or else the first)")
	cmd.Flags().BoolVar(&f.cases, "cases", false, "export test cases")
	cmd.Flags().StringVarP(&f.benchmark, "benchmark", "b", "", "export the cases of the benchmark with this `name` or id")
	s := p.client(cmd, f.run)
	cmd.Flags().Lookup("json").Usage = "with --output, say as JSON what was written"
	cmd.ValidArgsFunction = s.completion(suggestThreads)
	completeFlag(cmd, "format", oneOf("jsonl", "markdown", "html", "json", "yaml", "csv"))
	completeFlag(cmd, "benchmark", s.completion(suggestBenchmarks))
	return cmd
}

// chooseFormat takes the flag, or else the output's extension, or else the first of formats.
func (f *exportFlags) chooseFormat(formats ...string) error {
	name := strings.ToLower(cmp.Or(f.format, strings.TrimPrefix(filepath.Ext(f.output), ".")))
	name = cmp.Or(map[string]string{"md": "markdown", "htm": "html", "yml": "yaml"}[name], name)
	switch {
	case slices.Contains(formats, name):
		f.format = name
	case name == "":
		f.format = formats[0]
	default:
		return usagef("the --format of this export can be %s, not %q", strings.Join(formats, ", "), name)
	}
	return nil
}

func (f *exportFlags) run(ctx context.Context, s *session, args []string) error {
	id, formats := threadID(strings.Join(args, "")), []string{"zip"}
	if f.cases = f.cases || f.benchmark != ""; f.cases && len(args) > 0 {
		return usagef("export a thread or test cases, not both")
	} else if f.cases {
		formats = []string{"json", "yaml", "csv"}
	} else if id != "" {
		formats = []string{"jsonl", "markdown", "html"}
	}
	if err := errors.Join(checkThreadArgument(args), f.chooseFormat(formats...)); err != nil {
		return err
	}
	if f.output == "-" {
		f.output = ""
	}
	if f.format == "zip" && f.output == "" && s.Out.Terminal() {
		return usagef("a zip cannot be shown; name a file, as in -o respool-%s.zip", time.Now().Format(time.DateOnly))
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	file, err := f.download(ctx, s, id)
	if err != nil {
		return err
	}
	defer file.Close()
	return f.deliver(s, file)
}

func (f *exportFlags) download(ctx context.Context, s *session, id string) (io.ReadCloser, error) {
	if !f.cases {
		file, err := s.server.Export(ctx, id, f.format)
		return file, noSuchThread(err, id)
	}
	if f.benchmark != "" {
		b, err := findBenchmark(ctx, s.server.Client, f.benchmark)
		if err != nil {
			return nil, err
		}
		id = b.ID
	}
	return s.server.ExportCases(ctx, id, f.format)
}

func (f *exportFlags) deliver(s *session, file io.Reader) error {
	switch {
	case f.output == "" && s.Out.Terminal():
		text, err := io.ReadAll(file)
		s.Out.Print(screen.Plain.Of(string(text)))
		s.Out.EndLine()
		return err
	case f.output == "":
		_, err := io.Copy(s.Out, file)
		return err
	}
	size, err := writeFile(f.output, file)
	if err != nil {
		return err
	} else if s.json {
		return screen.PrintJSON(s.Out, struct {
			File  string `json:"file"`
			Bytes int64  `json:"bytes"`
		}{f.output, size})
	}
	s.Err.Linef(screen.Plain, "Wrote %s (%s).", f.output, screen.Count(int(size), "byte"))
	return nil
}
