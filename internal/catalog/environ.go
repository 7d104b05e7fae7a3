package catalog

import "strings"

func (c *Catalog) getenv(name string) string {
	for _, entry := range c.opts.Environ {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
