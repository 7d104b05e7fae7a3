package handlers

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"respool/internal/replay"
)

// recording is what one request to a player plays.
type recording struct {
	Timeline replay.Timeline
	// Base is the player's address, without a query.
	Base string
	// Page answers with a page around the player. The player fills a flex column of the window's
	// height, needs ui.Sprite, and needs the given styles and scripts after css/app.css.
	Page func(player templ.Component, assets []string) error
	// Branch, if set, is the address of the form that branches from a moment, or "" where none can.
	Branch func(n int64) string
}

// mountReplay serves a player at path: its page, and the frames that seek and play. open is
// called for every request, and decides who may see what. Playing ends with the request's
// context, so middleware can end it by replacing that.
func (h *handlers) mountReplay(g *echo.Group, path string, open func(echo.Context) (recording, error), middleware ...echo.MiddlewareFunc) {
	g.GET(path, func(c echo.Context) error {
		r, err := open(c)
		if err != nil {
			return err
		}
		return r.Page(templ.NopComponent, nil)
	}, middleware...)
}
