package cli_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"respool/internal/cli"
)

type env map[string]string

type outcome struct {
	status         int
	stdout, stderr string
	served         *cli.ServeOptions
}

// inFolder moves the test into a new folder that holds files, and returns its path.
func inFolder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func run(t *testing.T, line string, e env, serveErr error) outcome {
	t.Helper()
	home := t.TempDir()
	getenv := func(name string) string {
		if name == "HOME" || name == "USERPROFILE" || name == "LOCALAPPDATA" {
			return home
		}
		return e[name]
	}
	var o outcome
	var stdout, stderr strings.Builder
	o.status = cli.Main(t.Context(), strings.Fields(line), cli.Program{
		Version: "1.2.3", Stdout: &stdout, Stderr: &stderr, Getenv: getenv,
		Serve: func(_ context.Context, options cli.ServeOptions) error {
			o.served = &options
			return serveErr
		},
		FolderCommands: []cli.FolderCommand{{
			Command: &cobra.Command{Use: "where FILE", Args: cobra.ExactArgs(1)},
			Run: func(cmd *cobra.Command, args []string, f cli.Folder) error {
				cmd.Print(args[0], " ", f.DataDir, " ", f.Config.Server.Port)
				return nil
			},
		}},
	})
	o.stdout, o.stderr = stdout.String(), stderr.String()
	return o
}

func serve(t *testing.T, line string, e env) cli.ServeOptions {
	t.Helper()
	o := run(t, line, e, nil)
	if o.status != 0 || o.served == nil {
		t.Fatalf("%q did not serve: %+v", line, o)
	}
	return *o.served
}

func TestRespoolAloneServesOnLoopback(t *testing.T) {
	inFolder(t, nil)
	for _, line := range []string{"", "serve"} {
		got := serve(t, line, nil)
		if got.Host != "127.0.0.1" || got.Port != 4001 || got.NoBrowser || got.Token != "" || filepath.Base(got.DataDir) != "respool" {
			t.Errorf("%q: got %+v", line, got)
		}
	}
}

func TestAFlagBeatsAVariableBeatsTheFile(t *testing.T) {
	inFolder(t, map[string]string{"respool.yaml": "server: {port: 1}", "other.yaml": "server: {port: 2}"})
	for _, test := range []struct {
		line string
		env  env
		want int
	}{
		{"", nil, 1},
		{"", env{"RESPOOL_CONFIG": "other.yaml"}, 2},
		{"--config other.yaml", env{"RESPOOL_CONFIG": "gone.yaml"}, 2},
		{"", env{"RESPOOL_PORT": "3"}, 3},
		{"--port 0", env{"RESPOOL_PORT": "3"}, 0},
		{"serve --port 4001", env{"RESPOOL_PORT": "junk"}, 4001},
		{"--port 5 serve", nil, 5},
	} {
		if got := serve(t, test.line, test.env).Port; got != test.want {
			t.Errorf("%+v: got port %d", test, got)
		}
	}
}

func TestEveryFlagHasAVariable(t *testing.T) {
	dir := inFolder(t, nil)
	for _, got := range []cli.ServeOptions{
		serve(t, "--host [::1] --data here --no-browser", env{"RESPOOL_TOKEN": "t"}),
		serve(t, "", env{"RESPOOL_HOST": "::1", "RESPOOL_DATA": "here", "RESPOOL_NO_BROWSER": "1", "RESPOOL_TOKEN": "t\n"}),
	} {
		if got.Host != "::1" || got.DataDir != filepath.Join(dir, "here") || !got.NoBrowser || got.Token != "t" {
			t.Errorf("got %+v", got)
		}
	}
}

func TestAFolderCommandGetsTheFolderAndTheConfig(t *testing.T) {
	dir := inFolder(t, map[string]string{"other.yaml": "server: {port: 2}"})
	if o := run(t, "where x --config other.yaml", env{"RESPOOL_DATA": "here"}, nil); o.status != 0 || o.stdout != "x "+filepath.Join(dir, "here")+" 2" {
		t.Errorf("got %+v", o)
	}
	if o := run(t, "where", nil, nil); o.status != 2 {
		t.Errorf("without its argument: got %+v", o)
	}
}

func TestVersionAndHelpDoNotServe(t *testing.T) {
	for line, want := range map[string]string{"version": "respool 1.2.3\n", "--version": "respool version 1.2.3\n", "--help": "RESPOOL_PORT", "help serve": "--no-browser"} {
		if o := run(t, line, nil, nil); o.status != 0 || o.served != nil || !strings.Contains(o.stdout, want) {
			t.Errorf("%q: got %+v", line, o)
		}
	}
}

func TestAMistakeIsOneLineAndAStatus(t *testing.T) {
	inFolder(t, map[string]string{"bad.yaml": "server:\n  prot: 1"})
	for _, test := range []struct {
		line   string
		env    env
		status int
		want   string
	}{
		{"srve", nil, 2, `did you mean "serve"?`},
		{"serve now", nil, 2, `unexpected argument "now" (see "respool serve --help")`},
		{"serve --prot 1", nil, 2, "unknown flag: --prot"},
		{"--port x", nil, 2, "--port"},
		{"--port 70000", nil, 2, "between 0 and 65535"},
		{"--host=", nil, 2, "the host must be"},
		{"--host localhost:80", nil, 2, "no scheme or port"},
		{"", env{"RESPOOL_PORT": "x"}, 2, "RESPOOL_PORT must be a whole number"},
		{"--config gone.yaml", nil, 1, "gone.yaml does not exist"},
		{"--config bad.yaml", nil, 1, "bad.yaml, line 2: "},
	} {
		o := run(t, test.line, test.env, nil)
		if o.status != test.status || o.served != nil || o.stdout != "" || !strings.Contains(o.stderr, test.want) || strings.Count(o.stderr, "\n") != 1 {
			t.Errorf("%+v: got %+v", test, o)
		}
	}
}

func TestAServerFailureIsOneLine(t *testing.T) {
	inFolder(t, nil)
	o := run(t, "", nil, errors.Join(errors.New("disk full"), errors.New("close failed")))
	if o.status != 1 || o.stderr != "respool: disk full; close failed\n" {
		t.Errorf("got %+v", o)
	}
}

func TestConfigWarningsArePrintedAndTheServerStarts(t *testing.T) {
	inFolder(t, map[string]string{"respool.yaml": `channels: [{name: a, kind: openai, apiKey: "${KEY}"}]`})
	o := run(t, "", nil, nil)
	if o.served == nil || o.stderr != "respool: warning: respool.yaml, line 1: channels[0].apiKey: the variable KEY is not set\n" {
		t.Errorf("got %+v", o)
	}
}
