package catalog

import "respool/internal/config"

// access is the secrets of an MCP server or an outside agent: the headers of one with a URL, or else its variables.
type access struct {
	values      *map[string]string
	field       string // what a config file calls them
	destination string
}

func accessOf(command, address string, env, headers *map[string]string) access {
	if address != "" {
		return access{headers, "headers", origin(address)}
	}
	return access{env, "env", "the command " + command}
}

func serverAccess(s *config.MCPServer) access { return accessOf(s.Command, s.URL, &s.Env, &s.Headers) }

func agentAccess(a *config.Agent) access { return accessOf(a.Command, a.URL, &a.Env, &a.Headers) }

func (a access) bound() bound { return bound{secrets{Values: *a.values}, a.destination} }

// sealAccess encrypts what a form gave. Values that it left blank come from its draft, or from the entry that it replaces.
func (c *Catalog) sealAccess(typed access, draft string, old entry) ([]byte, error) {
	full, err := fill(typed.bound(), false, typed.field, c.drafts.get(draft), old.secrets)
	if err != nil {
		return nil, err
	}
	return c.sealer.seal(full, typed.destination)
}

// openAccess puts stored values in place, and reports whether they could be read.
func (c *Catalog) openAccess(a access, sealed []byte) bool {
	plain, ok := c.sealer.open(sealed, a.destination)
	if ok {
		*a.values = plain.Values
	}
	return ok
}
