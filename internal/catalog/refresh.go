package catalog

import (
	"context"

	"respool/store"
)

// Refresh reads the stored settings again if another node has changed them.
func (c *Catalog) Refresh(ctx context.Context) error {
	version, err := c.store.EntriesVersion(ctx)
	if err != nil || version == c.current.Load().version {
		return err
	}
	c.editing.Lock()
	defer c.editing.Unlock()
	if version == c.current.Load().version {
		return nil
	}
	return c.reload(context.WithoutCancel(ctx))
}

// follow refreshes for what no request asks about: runs, open pages and MCP servers.
func (c *Catalog) follow() {
	changed := c.store.Wakes.Watch(store.TopicSettings)
	defer changed.Close()
	for c.ctx.Err() == nil {
		if err := c.Refresh(c.ctx); err != nil && c.ctx.Err() == nil {
			c.log.Warn("cannot read the settings that another node may have changed", "error", err)
		}
		select {
		case <-changed.C:
		case <-c.ctx.Done():
		}
	}
}
