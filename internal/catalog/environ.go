package catalog

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"respool/internal/redact"
)

func (c *Catalog) getenv(name string) string {
	for _, entry := range c.opts.Environ {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Masker masks every key and token that the settings hold. It is the same one until they change.
func (c *Catalog) Masker() *redact.Masker { return c.current.Load().masker }

// knownSecrets lists every key and token that the settings hold.
func (c *Catalog) knownSecrets(s *snapshot) []string {
	cfg := c.opts.Config
	known := append(slices.Clone(c.opts.Secrets), c.opts.SecretKey, cfg.Database, cfg.Evals.OpenSearch.Password)
	channels := slices.Clone(cfg.EnvChannels)
	for _, ch := range s.channels {
		channels = append(channels, ch.Channel)
	}
	for _, ch := range channels {
		known = append(append(known, ch.APIKey), c.likelySecrets(ch.BaseURL, ch.Headers)...)
	}
	for _, a := range slices.Concat(cfg.Agents, s.runnableAgents()) {
		known = slices.Concat(known, c.likelySecrets(a.URL, a.Headers), c.likelySecrets("", a.Env))
	}
	for _, srv := range s.servers {
		known = append(known, c.likelySecrets(srv.URL, *serverAccess(&srv.MCPServer).values)...)
	}
	known = append(append(known, s.voice.APIKey), c.likelySecrets(s.voice.URL, nil)...)
	slices.Sort(known)
	return slices.DeleteFunc(known, func(secret string) bool { return secret == "" })
}

// likelySecrets picks what may be a token from an address and from headers or variables.
// These also hold settings such as PATH or DEBUG=1, which must not take a command's own with them.
func (c *Catalog) likelySecrets(address string, values map[string]string) []string {
	var found []string
	if u, err := url.Parse(address); err == nil {
		password, _ := u.User.Password()
		found = append(found, password)
		for _, given := range u.Query() {
			found = append(found, given...)
		}
	}
	for _, value := range values {
		found = append(found, strings.Fields(value)...) // "Bearer TOKEN"
	}
	essentials := c.getenv("PATH") + c.getenv("HOME") + c.getenv("LANG")
	return slices.DeleteFunc(found, func(value string) bool {
		return len(value) < minToken || filepath.IsAbs(value) || strings.Contains(essentials, value)
	})
}

const minToken = 8
