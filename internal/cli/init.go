package cli

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"respool/internal/cli/screen"
)

var (
	//go:embed starter/respool.yaml
	starterConfig []byte
	//go:embed starter/cases.yaml
	starterCases []byte
)

func initCommand(p Program) *cobra.Command {
	var force, asJSON bool
	cmd := &cobra.Command{
		Use:     "init [FOLDER]",
		Short:   "Write a config file and test cases to start from",
		Long:    "Write respool.yaml and cases.yaml to start from. A file that is there already is kept.",
		Example: "  respool init\n  respool init evals --force",
		Args:    atMost(1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := filepath.Clean(strings.Join(args, ""))
			result, err := writeStarters(dir, force)
			if err != nil {
				return err
			}
			out := screen.New(p.Stdout, p.Stderr, p.Getenv).Out
			if asJSON {
				return screen.PrintJSON(out, result)
			}
			for _, name := range result.Written {
				out.Linef(screen.Plain, "Wrote %s", name)
			}
			for _, name := range result.Kept {
				out.Linef(screen.Yellow, "Kept %s, which exists already; --force replaces it", name)
			}
			out.Linef(screen.Plain, "\nName a model in respool.yaml or set OPENAI_API_KEY or ANTHROPIC_API_KEY, and then, in that folder:\n"+
				"  respool doctor\n  respool benchmark -f cases.yaml")
			return out.Failure()
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace files that exist")
	addJSONFlag(cmd, &asJSON)
	return cmd
}

type initResult struct {
	Written []string `json:"written"`
	Kept    []string `json:"kept"`
}

func writeStarters(dir string, force bool) (initResult, error) {
	result := initResult{Written: []string{}, Kept: []string{}}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return result, err
	}
	for _, file := range []struct {
		name    string
		content []byte
	}{{defaultConfigFile, starterConfig}, {"cases.yaml", starterCases}} {
		name := filepath.Join(dir, file.name)
		if _, err := os.Lstat(name); err == nil && !force {
			result.Kept = append(result.Kept, name)
			continue
		}
		if _, err := writeFile(name, bytes.NewReader(file.content)); err != nil {
			return result, err
		}
		result.Written = append(result.Written, name)
	}
	return result, nil
}
