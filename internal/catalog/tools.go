package catalog

import (
	"slices"
	"strings"

	"respool/internal/tool"
)

// tools lists what a thread may call: what its workspace allows, narrowed by its preset.
func (c *Catalog) tools(p plan) []tool.Tool {
	tools := slices.Clone(c.opts.Tools)
	return slices.DeleteFunc(tools, func(t tool.Tool) bool { return !allows(p.preset.Tools, t.Spec().Name) })
}

// allows reads a preset's list of tools, where nil is all and "server__*" is those of an MCP server.
func allows(list []string, name string) bool {
	return list == nil || slices.ContainsFunc(list, func(entry string) bool {
		server, wildcard := strings.CutSuffix(entry, "__*")
		return entry == name || wildcard && strings.HasPrefix(name, server+"__")
	})
}
