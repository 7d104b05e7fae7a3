package files

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"respool/internal/thread"
	"respool/internal/tool"
)

// changeTool is what write_file and edit_file share: work out the new text, show
// it as a diff, and save it only if that diff still holds.
type changeTool struct {
	folder folder
	spec   tool.Spec
	verb   string
	parse  func(json.RawMessage) (path string, apply rewrite, err error)
}

// rewrite gives a file's new text.
type rewrite func(old version) (string, error)

// change is a rewrite that has been worked out and not yet saved.
type change struct {
	at   *place
	old  version
	text string
	diff tool.Diff
}

func (t changeTool) Spec() tool.Spec { return t.spec }

func (t changeTool) Label(args json.RawMessage) tool.Label {
	path, _, _ := t.parse(args)
	return tool.Label{Title: tool.Title(t.verb, cmp.Or(path, "a file"))}
}

func (t changeTool) Ask(_ context.Context, args json.RawMessage, rules []thread.Rule) (*tool.Ask, error) {
	c, err := t.prepare(args)
	if err != nil {
		return nil, err
	}
	defer c.at.close()
	verb := t.verb
	if !c.old.exists() {
		verb = "Create"
	}
	ask := &tool.Ask{Title: tool.Title(verb, c.at.name), Widget: c.diff.Widget()}
	// Git runs what its hooks and config name, so a write there is as good as a command.
	if slices.Contains(strings.Split(strings.ToLower(c.at.name), "/"), ".git") {
		return ask, nil
	}
	ask.Rule = &thread.Rule{Tool: t.spec.Name}
	if tool.Covered(rules, *ask.Rule) {
		return nil, nil
	}
	return ask, nil
}

func (t changeTool) Run(ctx context.Context, call tool.Call) (tool.Result, error) {
	c, err := t.prepare(call.Args)
	if err != nil {
		return tool.Result{}, err
	}
	defer c.at.close()
	if call.Shown != nil {
		if shown, err := tool.Decode[tool.Diff](call.Shown.Data); err != nil || shown != c.diff {
			return tool.Result{}, fmt.Errorf("%s has changed since this was approved, so nothing was written; read it again", c.at.name)
		}
	}
	if err := ctx.Err(); err != nil {
		return tool.Result{}, err
	}
	if err := c.at.save(c.old, c.text); err != nil {
		return tool.Result{}, err
	}
	return tool.Result{Output: c.summary(), Widget: c.diff.Widget()}, nil
}

// prepare works out the change. The caller closes its place.
func (t changeTool) prepare(args json.RawMessage) (_ *change, err error) {
	path, apply, err := t.parse(args)
	if err != nil {
		return nil, err
	}
	if path == "" || strings.HasSuffix(path, "/") {
		return nil, errors.New("path must name a file")
	}
	at, err := t.folder.locate(path)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			at.close()
		}
	}()
	old, err := at.load()
	if err != nil {
		return nil, err
	}
	text, err := apply(old)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", at.name, err)
	case len(text) > maxChangeSize:
		return nil, fmt.Errorf("%s: %w", at.name, errTooLarge)
	case old.exists() && text == old.text:
		return nil, fmt.Errorf("%s already has that content, so there is nothing to change", at.name)
	}
	return &change{at: at, old: old, text: text, diff: tool.Diff{Path: at.name, Patch: patch(at.name, old, text)}}, nil
}

func patch(name string, old version, text string) string {
	from, to := printable("a/"+name), printable("b/"+name)
	if !old.exists() {
		from = "/dev/null"
	}
	// A new empty file has no hunks.
	return cmp.Or(udiff.Unified(from, to, old.text, text), "--- "+from+"\n+++ "+to+"\n")
}

func (c *change) summary() string {
	verb := "Changed"
	if !c.old.exists() {
		verb = "Created"
	}
	_, hunks, _ := strings.Cut(c.diff.Patch, "\n@@")
	return fmt.Sprintf("%s %s (lines: +%d -%d).", verb, c.at.name, strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-"))
}
