package opencode

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"respool/internal/agent/external"
)

// board is a thread's MCP endpoint. The server shares MCP servers among the sessions of a folder, so
// each has a name of its own, is hidden from other threads' sessions, and is connected only during a turn.
type board struct{ name, url, token string }

func newBoard(session, url, token string) board {
	sum := sha256.Sum256([]byte(session))
	return board{fmt.Sprintf("%s-%x", external.BoardServer, sum[:4]), url, token}
}

func (b board) rules() rules {
	return rules{{external.BoardServer + "-????????_*", "*", deny}, {b.name + "_*", "*", allow}}
}

// plainName gives one of the board's tools the name that it has for other agents.
func (b board) plainName(tool string) string {
	if rest, ok := strings.CutPrefix(tool, b.name+"_"); ok {
		return external.BoardServer + "_" + rest
	}
	return tool
}

func (b board) connect(ctx context.Context, api *client) error {
	type server struct {
		Type    string            `json:"type"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
		OAuth   bool              `json:"oauth"`
	}
	type state struct {
		Status string `json:"status"`
		Error  string `json:"error"`
	}
	states, err := post[map[string]state](ctx, api, "/mcp", struct {
		Name   string `json:"name"`
		Config server `json:"config"`
	}{b.name, server{Type: "remote", URL: b.url, Headers: map[string]string{"Authorization": "Bearer " + b.token}}})
	if s := states[b.name]; err == nil && s.Status != "connected" {
		err = errors.New(cmp.Or(s.Error, s.Status, "no reason was given"))
	}
	return err
}

func (b board) disconnect(ctx context.Context, api *client) error {
	_, err := post[ignored](ctx, api, "/mcp/"+b.name+"/disconnect", struct{}{})
	return err
}
