package opencode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

// ours marks where the rules that Respool has given a session begin. It names no real permission.
var ours = rule{"respool", "*", ask}

// guard makes the session ask before it changes or runs anything, which by default OpenCode does
// not, and then reads back whether that took. The server's config is left alone.
func (c *conn) guard(ctx context.Context) error {
	s, err := get[session](ctx, c.api, sessionPath(c.session, ""))
	if err != nil {
		return goneIfMissing(err)
	}
	profiles, err := get[[]profile](ctx, c.api, "/agent")
	if err != nil {
		return err
	}
	main, err := choose(profiles, c.mode, s.Agent)
	if err != nil {
		return err
	}
	own := s.Rules
	if i := slices.Index(own, ours); i >= 0 {
		own = own[:i]
	}
	wanted := append(rules{ours}, slices.Concat(main.Rules, own).asking()...)
	// A subagent does not inherit a session's "ask", so only one whose own rules ask may be started.
	for _, p := range profiles {
		if p.Rules.unasked("edit", "bash") != "" {
			wanted = append(wanted, rule{"task", p.Name, deny})
		}
	}
	wanted = append(wanted, c.board.rules()...)
	if !s.Rules.endsWith(wanted) {
		s, err = exchange[session](ctx, c.api, http.MethodPatch, sessionPath(c.session, ""), encode(map[string]rules{"permission": wanted}))
		if err != nil {
			return fmt.Errorf("make its session ask first: %w", err)
		}
	}
	c.profile, c.unguarded = main.Name, ""
	if len(main.Rules) == 0 && !c.vouched {
		c.unguarded = "its server does not tell its permissions"
	} else if p := slices.Concat(main.Rules, s.Rules).unasked("edit", "bash", "task", "any_other_tool"); p != "" {
		c.unguarded = "its server did not take Respool's rules for the session, and its own allow “" + p + "”"
	}
	return nil
}

// choose returns the agent that was configured, else the session's, else the server's default, which it lists first.
func choose(profiles []profile, configured, used string) (profile, error) {
	profiles = slices.DeleteFunc(slices.Clone(profiles), func(p profile) bool { return p.Mode == "subagent" || p.Hidden })
	i := slices.IndexFunc(profiles, func(p profile) bool { return p.Name == cmp.Or(configured, used) })
	switch {
	case i < 0 && configured != "":
		return profile{}, fmt.Errorf("its server has no agent named “%s”, which its mode asks for", configured)
	case len(profiles) == 0:
		return profile{}, errors.New("its server lists no agent")
	}
	return profiles[max(i, 0)], nil
}
