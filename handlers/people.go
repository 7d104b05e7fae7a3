package handlers

import (
	"errors"

	"github.com/labstack/echo/v4"

	"respool/internal/fault"
	"respool/internal/people"
)

// Where the links that an admin hands out lead, and where the single sign-on provider sends people back to.
const (
	joinPrefix   = "/join/"
	resetPrefix  = "/reset/"
	oidcPath     = "/login/oidc"
	callbackPath = oidcPath + "/callback"
)

// signInRoutes are open to strangers.
func (h *handlers) signInRoutes(e *echo.Echo) {
	for path, handler := range map[string]echo.HandlerFunc{"/login": h.signIn, joinPrefix + ":code": h.join, resetPrefix + ":code": h.resetPassword} {
		e.GET(path, handler, h.session)
		e.POST(path, handler, h.session)
	}
	e.POST(oidcPath, h.beginOIDC, h.session)
	e.GET(callbackPath, h.finishOIDC, h.session)
}

func (h *handlers) peopleRoutes(g *echo.Group) {
	g.GET("/api/me", h.apiMe)
	g.POST("/api/sign-in-links", h.apiSignInLink)
	g.GET("/api/tokens", h.apiTokens)
	g.POST("/api/tokens", h.apiNewToken)
	g.DELETE("/api/tokens/:credential", h.apiRevokeToken)
	g.GET("/api/people", h.apiPeople)
	g.PATCH("/api/people/:person", h.apiChangePerson)
	g.DELETE("/api/people/:person", h.apiRemovePerson)
	g.POST("/api/invitations", h.apiInvite)
	g.DELETE("/api/invitations/:invitation", h.apiWithdraw)
}

// turnedDown is why a form is shown again.
type turnedDown struct {
	status         int
	field, problem string
}

// asTurnedDown reports whether err is one that the person can do something about.
func asTurnedDown(err error) (turnedDown, bool) {
	f, ok := errors.AsType[*fault.Error](err)
	if !ok {
		return turnedDown{}, false
	}
	m, _ := errors.AsType[people.Mistake](err)
	return turnedDown{statuses[f.Code], m.Field, f.Message}, true
}

// addressInUse is the server's address as this request reached it.
func (h *handlers) addressInUse(c echo.Context) string {
	if h.overHTTPS(c) {
		return "https://" + c.Request().Host
	}
	return "http://" + c.Request().Host
}

// addressForOthers is the address to put in a link that someone else will open.
func (h *handlers) addressForOthers(c echo.Context) string {
	if public := h.public(); public.Host != "" {
		return public.Scheme + "://" + public.Host
	}
	if addresses := h.outsideAddresses(); len(addresses) > 0 {
		return addresses[0]
	}
	return h.addressInUse(c)
}
