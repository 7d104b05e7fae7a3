package handlers

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"respool/internal/api"
	"respool/store"
	"respool/views"
	"respool/views/ui"
)

func (h *handlers) sessionsForm(c echo.Context) error {
	t, saved, err := h.target(c)
	if err != nil {
		return err
	}
	sessions, err := h.Catalog.AgentSessions(ctx(c), t)
	if err != nil {
		return err
	}
	rows := make([]views.Session, len(sessions))
	for i, s := range sessions {
		rows[i] = views.Session{ID: s.ID, Title: cmp.Or(s.Title, s.ID), Updated: s.Updated.In(zone(c)), Current: s.Current}
		if s.Thread != t.ID {
			rows[i].Elsewhere = s.Thread
		}
	}
	return h.dialog(c, "Sessions of "+t.Agent, views.SessionsForm(views.Controls{Thread: t, Saved: saved}, rows))
}

func (h *handlers) switchSession(c echo.Context) error {
	t, saved, err := h.target(c)
	if err != nil {
		return err
	}
	if !saved {
		if err := h.Store.CreateThread(ctx(c), t); err != nil && !errors.Is(err, store.ErrExists) {
			return err
		}
	}
	if err := h.Catalog.SwitchAgentSession(ctx(c), t, c.FormValue("session")); err != nil {
		return err
	}
	return goTo(c, ui.ThreadURL(t.ID, ""))
}

func (h *handlers) apiSessions(c echo.Context) error {
	t, err := h.Store.Thread(ctx(c), c.Param("id"))
	if err != nil {
		return err
	}
	sessions, err := h.Catalog.AgentSessions(ctx(c), t)
	if err != nil {
		return err
	}
	list := api.SessionList{Sessions: make([]api.Session, len(sessions))}
	for i, s := range sessions {
		list.Sessions[i] = api.Session{ID: s.ID, Title: s.Title, UpdatedAt: s.Updated.UnixMilli(), Thread: s.Thread, Current: s.Current}
	}
	return c.JSON(http.StatusOK, list)
}

func (h *handlers) apiSwitchSession(c echo.Context) error {
	choice, err := bind[api.SessionChoice](c)
	if err != nil {
		return err
	}
	t, err := h.Store.Thread(ctx(c), c.Param("id"))
	if err != nil {
		return err
	}
	return acknowledge(c, http.StatusOK, h.Catalog.SwitchAgentSession(ctx(c), t, choice.Session))
}
