package handlers_test

import (
	"testing"

	"respool/internal/api"
	"respool/internal/server/servertest"
)

func TestSomeoneWhoJoinsIsKnownByCookieAndByToken(t *testing.T) {
	s := servertest.Start(t, "", echo)
	ada := s.Member("Ada")
	s.Grant(ada, true)
	want := api.Person{ID: ada.ID, Name: "Ada", Email: "ada@example.test", Role: "member", Granted: true}
	for _, c := range []*servertest.Client{ada.Browser, ada.API} {
		if got := servertest.Decode[api.Person](c.Get("/api/me").Want(200)); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	s.Browser().Get("/api/me").Want(200, `"id":"owner"`, `"role":"admin"`)
}
