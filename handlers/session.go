package handlers

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/alexedwards/scs/v2"
	"github.com/labstack/echo/v4"

	"respool/internal/account"
	"respool/internal/fault"
	"respool/store"
	"respool/views"
)

const sessionLifetime = 365 * 24 * time.Hour

// What a session holds.
const (
	keyPerson     = "person"
	keyWorkspace  = "workspace"
	keyLastThread = "thread:" // followed by a workspace's id
)

// newSessions does without scs.New, which starts a memory store whose goroutine cannot be stopped without a race.
func newSessions(opts Options) *scs.SessionManager {
	return &scs.SessionManager{
		Store: store.Sessions{Store: opts.Store}, HashTokenInStore: true, Codec: scs.GobCodec{},
		Lifetime: sessionLifetime, Cookie: scs.SessionCookie{Name: "respool_" + opts.Instance},
	}
}

// session loads the browser's session, and saves it before the reply begins if it has changed.
func (h *handlers) session(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		var token string
		if cookie, err := c.Cookie(h.sessions.Cookie.Name); err == nil {
			token = cookie.Value
		}
		loaded, err := h.sessions.Load(c.Request().Context(), token)
		if err != nil {
			return err
		}
		c.SetRequest(c.Request().WithContext(loaded))
		c.Response().Before(func() {
			switch h.sessions.Status(loaded) {
			case scs.Modified:
				token, expiry, err := h.sessions.Commit(loaded)
				if err != nil {
					h.Log.Error("cannot save a session", "error", err)
					return
				}
				h.setSessionCookie(c, token, int(time.Until(expiry).Seconds()))
			case scs.Destroyed:
				h.setSessionCookie(c, "", -1)
			}
		})
		return next(c)
	}
}

// overHTTPS says whether a cookie is to be Secure: only for requests that came through
// the public HTTPS address, because the same server also answers on plain loopback.
func (h *handlers) overHTTPS(c echo.Context) bool {
	public := h.public()
	return c.Scheme() == "https" || public.Scheme == "https" && strings.EqualFold(c.Request().Host, public.Host)
}

func (h *handlers) setSessionCookie(c echo.Context, token string, maxAge int) {
	c.SetCookie(&http.Cookie{
		Name: h.sessions.Cookie.Name, Value: token, Path: "/", MaxAge: maxAge,
		HttpOnly: true, Secure: h.overHTTPS(c), SameSite: http.SameSiteLaxMode,
	})
}

func (h *handlers) requireSignIn(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		scheme, token, _ := strings.Cut(c.Request().Header.Get("Authorization"), " ")
		if strings.EqualFold(scheme, "Bearer") && account.Equal(strings.TrimSpace(token), h.Token) || h.signedIn(c) {
			owner := account.Person{ID: account.Owner, Name: "Owner", Role: account.Admin}
			c.SetRequest(c.Request().WithContext(account.With(ctx(c), owner)))
			return next(c)
		}
		return fault.New(fault.Unauthorized, "Sign in with the link that Respool printed, or send the API token as a Bearer token.")
	}
}

func (h *handlers) signedIn(c echo.Context) bool {
	return h.sessions.GetString(ctx(c), keyPerson) != ""
}

func (h *handlers) signIn(c echo.Context) error {
	code := c.FormValue("token")
	switch {
	case h.signedIn(c):
	case code == "":
		return render(c, http.StatusOK, views.SignIn(""))
	case !h.Codes.Redeem(code):
		return render(c, http.StatusUnauthorized, views.SignIn("That link or code is wrong, used or out of date. A link lasts until Respool restarts."))
	default:
		if err := h.sessions.RenewToken(ctx(c)); err != nil {
			return err
		}
		h.sessions.Put(ctx(c), keyPerson, account.Owner)
	}
	return c.Redirect(http.StatusSeeOther, "/")
}

func (h *handlers) signOut(c echo.Context) error {
	if err := h.unsubscribe(c); err != nil {
		return err
	}
	if err := h.sessions.Destroy(ctx(c)); err != nil {
		return err
	}
	return goTo(c, "/login")
}

// remember notes where the person is. It writes the session only when that has changed.
func (h *handlers) remember(c echo.Context, workspace, threadID string) {
	for key, value := range map[string]string{keyWorkspace: workspace, keyLastThread + workspace: threadID} {
		if value != "" && h.sessions.GetString(ctx(c), key) != value {
			h.sessions.Put(ctx(c), key, value)
		}
	}
}

// forget drops what the session holds about a deleted workspace.
func (h *handlers) forget(c echo.Context, workspace string) {
	h.sessions.Remove(ctx(c), keyLastThread+workspace)
	if h.sessions.GetString(ctx(c), keyWorkspace) == workspace {
		h.sessions.Remove(ctx(c), keyWorkspace)
	}
}

func ctx(c echo.Context) context.Context { return c.Request().Context() }
