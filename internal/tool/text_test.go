package tool_test

import (
	"strings"
	"testing"

	"respool/internal/tool"
)

func TestCutsKeepCharactersWhole(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{tool.Head("a€b", 3), "a"},
		{tool.Head("a€b", 4), "a€"},
		{tool.Tail("a€b", 3), "b"},
		{tool.Tail("a€b", 9), "a€b"},
		{tool.Title("Run", "a\n\tb", ""), "Run a b"},
		{tool.Title(strings.Repeat("€", 40)), strings.Repeat("€", 33) + "…"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
