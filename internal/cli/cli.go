// Package cli is the respool command line. It turns arguments, variables and the config file into calls.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
)

// Program is what the command line takes from the process around it.
type Program struct {
	Version        string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	// Serve runs the server until its context ends.
	Serve func(context.Context, ServeOptions) error
	// FolderCommands work on the data folder itself, which no command of this package does.
	FolderCommands []FolderCommand
}

// Main runs the command that args name (without the program's own name) and returns the exit status: 0, 1 for a
// failure or 2 for a mistake in the command line.
func Main(ctx context.Context, args []string, p Program) int {
	stdout, stderr, version := p.Stdout, p.Stderr, p.Version
	root := serveCommand(p)
	root.Use = "respool"
	root.Long = "Respool is a self-hosted workspace for talking to AI models from any browser.\n" +
		"Without a command, it starts the server."
	root.Args = noCommand
	root.Version = version
	root.SetVersionTemplate("respool {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SuggestionsMinimumDistance = 2
	root.CompletionOptions.HiddenDefaultCmd = true
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	root.AddCommand(serveCommand(p), versionCommand(version))
	for _, c := range p.FolderCommands {
		root.AddCommand(c.command(p))
	}

	// Given nil, cobra would read the process's own arguments.
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	line := strings.ReplaceAll(strings.TrimSpace(err.Error()), "\n", "; ")
	if errors.As(err, new(usageError)) {
		fmt.Fprintf(stderr, "respool: %s (see \"%s --help\")\n", line, cmd.CommandPath())
		return 2
	}
	fmt.Fprintf(stderr, "respool: %s\n", line)
	return 1
}

// usageError marks a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func noCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return usagef("unknown command %q; did you mean %q?", args[0], near[0])
	}
	return usagef("unknown command %q", args[0])
}

func noArguments(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usagef("unexpected argument %q", args[0])
	}
	return nil
}

func versionCommand(version string) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "respool", version)
			return err
		},
	}
}
