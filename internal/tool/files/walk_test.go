package files_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"respool/internal/tool"
	"respool/internal/tool/tooltest"
)

func project(t *testing.T) workspace {
	return newWorkspace(t, map[string]string{
		"main.go":             "package main\r\n// TODO: one\r\n",
		"src/deep/er/a.go":    "// todo: two\n",
		"src/notes.md":        "TODO: three",
		"logo.bin":            "\x00TODO",
		".git/config":         "TODO",
		"node_modules/m/a.js": "TODO",
	})
}

func TestList(t *testing.T) {
	w := project(t)
	must(t, os.Mkdir(w.path(".git/empty"), 0o755))
	for args, want := range map[string]string{
		`{}`:                                   ".git/\nlogo.bin\nmain.go\nnode_modules/\nsrc/\nsrc/deep/\nsrc/notes.md\n",
		`{"path":"src","depth":1}`:             "src/deep/\nsrc/notes.md\n",
		`{"glob":"*.{go,js}"}`:                 "main.go\nsrc/deep/er/a.go\n",
		`{"path":"src","glob":"deep/**/*.go"}`: "src/deep/er/a.go\n",
		`{"path":"node_modules"}`:              "node_modules/m/\nnode_modules/m/a.js\n",
		`{"path":".git/empty"}`:                "No files found.",
	} {
		equal(t, tooltest.Run(t, w.list, args).Output, want)
	}
	tooltest.Refused(t, w.list, `{"glob":"[a"}`, "not a valid glob")
	tooltest.Refused(t, w.list, `{"path":"main.go"}`, "not a folder")
}

func TestALongListStillShowsTheTopLevel(t *testing.T) {
	w := newWorkspace(t, map[string]string{"z.txt": ""})
	for i := range 1100 {
		w.put(t, fmt.Sprintf("a/%d", i), "")
	}
	out := tooltest.Run(t, w.list, `{}`).Output
	equal(t, strings.Count(out, "\n"), 1001)
	equal(t, strings.Contains(out, "\nz.txt\n[The list is incomplete."), true)
}

func TestSearch(t *testing.T) {
	w := project(t)
	for args, want := range map[string]string{
		`{"pattern":"TODO"}`: "main.go:2:// TODO: one\nsrc/notes.md:1:TODO: three\n",
		`{"pattern":"one$"}`: "main.go:2:// TODO: one\n",
		`{"pattern":"todo","ignore_case":true,"glob":"*.go"}`: "main.go:2:// TODO: one\nsrc/deep/er/a.go:1:// todo: two\n",
		`{"pattern":"TODO","path":".git/config"}`:             ".git/config:1:TODO\n",
		`{"pattern":"absent"}`:                                "No matches.\n",
	} {
		equal(t, tooltest.Run(t, w.search, args).Output, want)
	}
	tooltest.Refused(t, w.search, `{"pattern":"f("}`, "backslash")
	tooltest.Refused(t, w.search, `{"pattern":""}`, "pattern is empty")
	tooltest.Refused(t, w.search, `{"pattern":"x","path":"missing"}`, "missing: ")
}

func TestSearchIsBoundedAndSaysSo(t *testing.T) {
	padding := strings.Repeat("x", 100_000)
	w := newWorkspace(t, map[string]string{
		"many":   strings.Repeat("hit\n", 500),
		"min.js": padding + "needle" + padding,
		"big":    strings.Repeat(padding+"\n", 90) + "needle\n",
	})
	many := tooltest.Run(t, w.search, `{"pattern":"hit","path":"many"}`).Output
	equal(t, strings.Count(many, ":hit\n"), 200)
	equal(t, strings.Contains(many, "stopped early"), true)

	wide := tooltest.Run(t, w.search, `{"pattern":"needle"}`).Output
	if len(wide) > 1000 || !strings.Contains(wide, "xneedlex") || !strings.Contains(wide, "over 8 MB: 1.") {
		t.Errorf("got %q", tool.Head(wide, 1000))
	}
	equal(t, tooltest.Run(t, w.search, `{"pattern":"needle","path":"big"}`).Output, "big:91:needle\n")
}

func TestStopEndsAWalk(t *testing.T) {
	w := project(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, each := range []tool.Tool{w.list, w.search} {
		_, err := each.Run(ctx, tool.Call{Args: json.RawMessage(`{"pattern":"x"}`)})
		equal(t, errors.Is(err, context.Canceled), true)
	}
}
