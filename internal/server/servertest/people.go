package servertest

import (
	"net/http"
	"strings"

	"respool/internal/account"
	"respool/internal/api"
)

// Password is that of everyone whom Member and Admin add.
const Password = "correct horse battery"

// Person is someone who has accepted an invitation.
type Person struct {
	api.Person
	Browser *Client // has their session cookie
	API     *Client // sends Token as a Bearer token
	Token   api.Token
}

// Member adds a member, whose email address is their name in lower case at example.test.
func (s *Server) Member(name string) Person {
	s.t.Helper()
	return Join(s.Client, name, account.Member)
}

// Admin is Member for an admin.
func (s *Server) Admin(name string) Person {
	s.t.Helper()
	return Join(s.Client, name, account.Admin)
}

// Join has an admin's client invite someone, who accepts.
func Join(admin *Client, name string, role account.Role) Person {
	admin.t.Helper()
	invitation := Decode[api.Invitation](admin.Post("/api/invitations", JSON(api.NewInvitation{Role: string(role)})).Want(http.StatusCreated))
	p := Person{Browser: NewClient(admin.t, admin.URL)}
	local := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(name))
	p.Browser.Submit(invitation.Path, "name", name, "email", local+"@example.test", "password", Password).Want(http.StatusSeeOther)
	p.Token = Decode[api.Token](p.Browser.Post("/api/tokens", `{"name": "tests"}`).Want(http.StatusCreated))
	p.API = NewClient(admin.t, admin.URL).With("Authorization", "Bearer "+p.Token.Token)
	p.Person = Decode[api.Person](p.API.Get("/api/me").Want(http.StatusOK))
	return p
}

// Grant lets a member act as the server's own user, or takes that away.
func (s *Server) Grant(p Person, granted bool) {
	s.t.Helper()
	s.Change(p, api.PersonChange{Granted: &granted})
}

// Change has the owner change someone's role, grant or limits.
func (s *Server) Change(p Person, change api.PersonChange) {
	s.t.Helper()
	s.Do(http.MethodPatch, "/api/people/"+p.ID, "application/json", strings.NewReader(JSON(change))).Want(http.StatusOK)
}
