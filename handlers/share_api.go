package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"respool/internal/api"
	"respool/internal/share"
)

func (h *handlers) apiCreateShare(c echo.Context) error {
	body, err := bind[api.NewShare](c)
	if err != nil {
		return err
	}
	o := share.Options{Under: body.Leaf, Live: body.Live, Steps: body.Steps, Password: body.Password}
	if o.ExpiresIn, err = share.ParseExpiry(string(body.ExpiresIn)); err != nil {
		return err
	}
	l, err := h.Shares.Create(ctx(c), c.Param("id"), o)
	if err != nil {
		return err
	}
	origin, _ := h.shareOrigin(c)
	return c.JSON(http.StatusCreated, apiShare(origin, l))
}

func (h *handlers) apiListShares(c echo.Context) error {
	if id := c.Param("id"); id != "" {
		if _, err := h.Store.Thread(ctx(c), id); err != nil {
			return err
		}
	}
	links, err := h.Shares.List(ctx(c), c.Param("id"))
	if err != nil {
		return err
	}
	origin, _ := h.shareOrigin(c)
	list := api.ShareList{Shares: make([]api.Share, len(links))}
	for i, l := range links {
		list.Shares[i] = apiShare(origin, l)
	}
	return c.JSON(http.StatusOK, list)
}

func (h *handlers) apiRevokeShare(c echo.Context) error {
	return acknowledge(c, http.StatusOK, h.Shares.Revoke(ctx(c), c.Param("share")))
}

func apiShare(origin string, l share.Link) api.Share {
	return api.Share{
		ID: l.ID, URL: l.URL(origin), Thread: l.Thread, Live: l.Live, Steps: l.Steps, HasPassword: l.Password != "",
		CreatedAt: l.CreatedAt, ExpiresAt: l.ExpiresAt,
	}
}
