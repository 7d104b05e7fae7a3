package archive

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"respool/internal/thread"
)

// finishSession delivers a session with its subagents' work among its steps.
// A subagent whose call cannot be found becomes a thread of its own.
func (d *document) finishSession(s *session) error {
	spawned := map[string]*tree{} // by the id of the call, or else by its prompt
	if d.bundle != nil {
		for _, name := range d.bundle.agents[d.name] {
			if err := d.readAgent(s, name); damaged(err) {
				d.fail(name, errDamaged)
			} else if err != nil {
				return err
			}
			meta := readSmall[struct{ ToolUseID string }](d.bundle.entries[strings.TrimSuffix(name, ".jsonl")+".meta.json"])
			spawned[meta.ToolUseID] = s.agents[name]
		}
	}
	s.main.title = s.title()
	label := cmp.Or(s.main.title, d.name, "Claude Code session")
	if s.tooLong() {
		return d.deliver(label, Conversation{}, errTooLong)
	}
	for _, side := range s.sides {
		spawned[side.prompt()] = side
	}
	delete(spawned, "")
	for _, n := range s.main.nodes {
		n.pieces = nest(n.pieces, spawned, 0)
	}
	for _, t := range append([]*tree{s.main}, s.sides...) {
		if len(t.nodes) == 0 {
			continue
		}
		if t != s.main {
			t.title = "Subagent: " + thread.OneLine(t.prompt(), 60)
		}
		if err := d.deliver(label, t.conversation(), nil); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) readAgent(s *session, name string) error {
	file, err := d.bundle.entries[name].Open()
	if err != nil {
		return errDamaged
	}
	defer file.Close()
	for v, err := range values(file) {
		if err = cmp.Or(err, d.ctx.Err()); err != nil {
			return err
		}
		if _, err = inspect(v); err == nil {
			err = s.add(v.data, name)
		}
		if err != nil && !errors.Is(err, errCut) {
			d.fail(where(name, v.line), err)
		}
	}
	return nil
}

func (t *tree) prompt() string {
	if i := slices.IndexFunc(t.nodes, func(n *node) bool { return n.role == thread.RoleUser }); i >= 0 {
		return t.nodes[i].text
	}
	return ""
}

// maxAgentDepth bounds how deep subagents are nested. Deeper ones become threads.
const maxAgentDepth = 8

// nest puts each subagent's pieces after the call that spawned it, and empties its tree.
func nest(pieces []piece, spawned map[string]*tree, depth int) []piece {
	if len(spawned) == 0 || depth == maxAgentDepth {
		return pieces
	}
	var out []piece
	for _, p := range pieces {
		out = append(out, p)
		call, ok := p.data.(thread.ToolCall)
		if !ok {
			continue
		}
		args, _ := decode[struct{ Prompt string }](call.Args) // most calls have none
		if side := cmp.Or(spawned[call.Call], spawned[strings.TrimSpace(args.Prompt)]); side != nil {
			out = append(out, nest(side.takeWork(), spawned, depth+1)...)
		}
	}
	return out
}

// takeWork returns a subagent's steps. What it said becomes thought, as only its parent heard it.
func (t *tree) takeWork() (work []piece) {
	for _, n := range t.nodes {
		for _, p := range n.pieces {
			switch d := p.data.(type) {
			case thread.TextDelta:
				p.data = thread.ReasoningDelta(d)
			case thread.ToolCall:
				d.Title = "Subagent · " + d.Title
				p.data = d
			case thread.ReasoningDelta, thread.ToolResult:
			default:
				continue
			}
			p.from, p.subagent = n.at, true
			work = append(work, p)
		}
	}
	t.nodes = nil
	return work
}
