package handlers_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"respool/internal/api"
	"respool/internal/server/servertest"
)

func tabOf(t *testing.T, c *servertest.Client, path string) *tab {
	t.Helper()
	return (&tab{t: t, client: c}).visit(path)
}

// handedOut is the path of the link, or the token, that a page shows once.
func handedOut(t *testing.T, s *servertest.Server, b *tab) string {
	t.Helper()
	return strings.TrimPrefix(find(t, b.Body, `value="([^"]+)" readonly`), s.URL)
}

// wantNowhere searches the data folder and the log.
func wantNowhere(t *testing.T, s *servertest.Server, secrets ...string) {
	t.Helper()
	all := s.Log()
	files, _ := filepath.Glob(filepath.Join(s.Data, "respool.db*"))
	for _, name := range files {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		all += string(data)
	}
	if !strings.Contains(all, "$argon2id$v=19$") {
		t.Fatal("the database holds no argon2id hash")
	}
	for _, secret := range secrets {
		if strings.Contains(all, secret) {
			t.Errorf("%q is stored or logged as it is", secret)
		}
	}
}

func TestAloneTheOwnerMeetsNoAccountsNamesOrLimits(t *testing.T) {
	s := servertest.Start(t, servertest.Channel+"limits: {concurrentRuns: 1, dailyTokens: 1}", spendTen)
	s.Stranger().Get("/login").Want(200).Lacks(`type="password"`, `name="email"`)
	owner := s.Browser()
	id := owner.NewThread(api.NewThread{})
	owner.Ask(id, "one")
	wantOutline(t, owner.Ask(id, "two"), "one | done(Re: one) | two | done(Re: two)")
	owner.Get("/t/"+id).Want(200).Lacks("Owner", "Shared", `id="watchers"`)
	owner.Get("/settings/workspaces/new").Want(200).Lacks(`name="shared"`)
}

func TestAnInvitationLetsOnePersonInWithItsRights(t *testing.T) {
	s := servertest.Start(t, "", echo)
	owner := openTab(t, s, "/settings/people").follow("Invite").fill("note", "<b>Ada</b>", "role", "granted").press("Make a link")
	link := handedOut(t, s, owner)
	owner.follow("Done").Want(200, "&lt;b&gt;Ada").Lacks(link, "<b>Ada")

	s.Stranger().Get(link).Want(200)
	ada := tabOf(t, s.Stranger(), link)
	ada.fill("name", " ", "email", "ada@example.test", "password", servertest.Password).press("Join").refuses("name", "Enter a name")
	ada.fill("name", "Ada\u202e", "password", servertest.Password).press("Join").refuses("name", "cannot be shown")
	ada.fill("name", "Ada", "email", "ada", "password", servertest.Password).press("Join").refuses("email", "such as")
	ada.fill("email", " Ada@Example.test", "password", "too short").press("Join").refuses("password", "at least 10").Lacks("too short")
	ada.fill("password", servertest.Password).press("Join").isAt("/new")
	ada.client.Get("/api/me").Want(200, `"name":"Ada"`, `"email":"ada@example.test"`, `"role":"member"`, `"granted":true`)

	s.Stranger().Submit(link, "name", "Eve", "email", "eve@example.test", "password", servertest.Password).Want(404, "wrong, used or out of date")
	wantNowhere(t, s, strings.TrimPrefix(link, "/join/"), servertest.Password)
}

func TestAnInvitationEndsWhenWithdrawnOrItsMakerLosesTheRight(t *testing.T) {
	s := servertest.Start(t, "", echo)
	invite := func(c *servertest.Client) string {
		return servertest.Decode[api.Invitation](c.Post("/api/invitations", `{"note": "Bob", "role": "admin"}`).Want(201)).Path
	}
	link := invite(s.Client)
	root := s.Admin("Root")
	s.Stranger().Submit(link, "name", "Twin", "email", root.Email, "password", servertest.Password).Want(409, "already has that email")
	openTab(t, s, "/settings/people").press("Withdraw: Bob").Want(200, "Withdrew")
	s.Stranger().Get(link).Want(404)

	link = invite(root.API)
	s.Change(root, api.PersonChange{Role: new("member")})
	s.Stranger().Get(link).Want(404)
	s.Post("/api/invitations", `{"role": "king"}`).Want(400, "admin or member")
}

func TestNobodyChangesTheOwnerOrThemselves(t *testing.T) {
	s := servertest.Start(t, "", echo)
	root := s.Admin("Root")
	for _, id := range []string{"owner", root.ID} {
		root.API.Do(http.MethodDelete, "/api/people/"+id, "", nil).Want(403)
		root.API.Submit("/settings/people/"+id, "role", "member").Want(403)
		root.API.Submit("/settings/people/" + id + "/reset").Want(403)
	}
}

func TestRightsAndLimitsAreSetOnAPersonsPage(t *testing.T) {
	s := servertest.Start(t, "limits: {concurrentRuns: 2, dailyTokens: 900}", echo)
	ada := s.Member("Ada")
	ada.API.Get("/api/me").Want(200, `"concurrentRuns":2`, `"dailyTokens":900`)
	ada.Browser.Get("/settings/account").Want(200).Lacks("/settings/channels", "/settings/people")

	b := openTab(t, s, "/settings/people").follow("Edit Ada").holds("role", "member", "runs", "")
	b.fill("role", "granted", "runs", "0", "dailyTokens", "1e6").press("Save").refuses("dailyTokens", "whole number").holds("role", "granted")
	b.fill("dailyTokens", "5000").press("Save").follow("Edit Ada").holds("role", "granted", "runs", "0", "dailyTokens", "5000")
	ada.API.Get("/api/me").Want(200, `"granted":true`, `"concurrentRuns":0`, `"dailyTokens":5000`)
	b.fill("role", "admin").press("Save")
	ada.Browser.Get("/settings/people").Want(200)
}

func TestRemovalShutsSomeoneOutAndStopsTheirWork(t *testing.T) {
	s := servertest.Start(t, teamConfig, hangOnHold)
	ada := s.Member("Ada")
	private, shared := ada.API.NewThread(api.NewThread{}), ada.API.NewThread(api.NewThread{Workspace: "team"})
	ada.API.Ask(private, "mine")
	link := servertest.Decode[api.Share](ada.API.Post("/api/threads/"+private+"/shares", "{}").Want(201)).URL
	ada.API.Send(shared, "hold")
	ada.API.Send(shared, "next")
	s.Until(shared, shows("streaming(Begun)"))
	events, page := ada.API.Stream("/api/threads/"+shared+"/events"), pageStream(t, ada.Browser, "/t/"+shared)

	owner := openTab(t, s, "/settings/people").follow("Edit Ada").follow("Remove…").press("Remove")
	events.Drain()
	page.Drain()
	wantOutline(t, s.Settled(shared), "hold | stopped(Begun)")
	ada.API.Get("/api/me").Want(401)
	ada.Browser.Get("/api/me").Want(401)
	s.Stranger().Get(strings.TrimPrefix(link, s.URL)).Want(404)
	signInAs(s, ada.Email, servertest.Password).Want(403, "has been removed")

	owner.press("Restore: Ada")
	ada.API.Get("/api/me").Want(401)
	ada.Browser.Submit("/login", "email", ada.Email, "password", servertest.Password).Want(303)
	wantOutline(t, ada.Browser.Thread(private), "mine | done(Re: mine)")

	s.Do(http.MethodDelete, "/api/people/"+ada.ID+"?erase=true", "", nil).Want(200)
	s.Submit("/settings/people/" + ada.ID + "/restore").Want(303)
	ada.Browser.Submit("/login", "email", ada.Email, "password", servertest.Password).Want(303)
	ada.Browser.Get("/api/threads/" + private).Want(404)
	ada.Browser.Get("/api/threads/" + shared).Want(200)
}
