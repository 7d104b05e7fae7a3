package handlers_test

import (
	"bytes"
	"html"
	"image"
	"image/png"
	"regexp"
	"strings"
	"testing"

	"respool/internal/api"
	"respool/internal/server/servertest"
	"respool/internal/thread"
)

// find returns the first group of a pattern in a page, unescaped.
func find(t *testing.T, page, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(page)
	if match == nil {
		t.Fatalf("no %s in\n%s", pattern, page)
	}
	return html.UnescapeString(match[1])
}

const composerAction = `id="composer" method="post" action="([^"]+)"`

func wantRedirect(t *testing.T, reply servertest.Reply, prefix string) {
	t.Helper()
	if got := reply.Want(303).Header.Get("Location"); !strings.HasPrefix(got, prefix) {
		t.Fatalf("sent to %s, want %s", got, prefix)
	}
}

func TestANewThreadIsStoredWithItsFirstMessage(t *testing.T) {
	s := servertest.Start(t, servertest.Channel+"presets: [{name: terse, system: Be terse.}]", echo)
	page := s.Get("/new?preset=terse").Want(200, "terse · scripted").Body
	action, id := find(t, page, composerAction), find(t, page, `data-thread="([^"]+)"`)
	s.Submit(action, "nonce", "n", "text", " ").Want(400, "Not sent.")
	s.Get("/api/threads").Want(200, `"threads":[]`)

	for _, text := range []string{"Two\r\nlines", "Two\r\nlines", "Stale form, new words"} {
		wantRedirect(t, s.Submit(action, "nonce", "n", "text", text), "/t/"+id)
	}
	wantOutline(t, s.Settled(id), "Two\nlines | done(Re: Two\nlines) | Stale form, new words | done(Re: Stale form, new words)")
	if got := s.Model.Requests()[0].System; !strings.Contains(got, "Be terse.") {
		t.Errorf("system prompt %q", got)
	}
	tooLong := strings.Repeat("long ", 1<<18)
	s.Submit(action, "nonce", "n", "text", tooLong).Want(413, "over 1 MB", tooLong+"</textarea>")
}

func TestHomeReturnsToTheLastThreadOfTheLastWorkspace(t *testing.T) {
	s := servertest.Start(t, servertest.Channel+"workspaces: [{name: one}, {name: two}]", echo)
	browser := s.Browser()
	wantRedirect(t, browser.Get("/"), "/new")
	in := func(workspace string) string { return "/t/" + s.NewThread(api.NewThread{Workspace: workspace}) }
	first, second := in("one"), in("two")
	browser.Get(first).Want(200)
	browser.Get(second).Want(200)
	in("one")
	newest := in("two")
	wantRedirect(t, browser.Get("/"), second)
	wantRedirect(t, browser.Get("/?workspace=one"), first)

	browser.Get(second+"/delete").Want(200, "cannot be undone")
	wantRedirect(t, browser.Submit(second+"/delete"), "/")
	wantRedirect(t, browser.Get("/"), newest)
	browser.Get(second).Want(404, "may have been deleted")
}

func TestFilesReachTheModelAndAreNeverActiveContent(t *testing.T) {
	config := strings.Replace(servertest.Channel, "model: scripted", "model: scripted, models: [{id: blind, images: false}]", 1)
	s := servertest.Start(t, config, echo)
	id, other := s.NewThread(api.NewThread{}), s.NewThread(api.NewThread{Model: "main/blind"})
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))); err != nil {
		t.Fatal(err)
	}
	s.Upload(other, "a.png", picture.Bytes()).Want(400, "does not take images")
	s.Upload(id, "big.txt", make([]byte, 25<<20+1)).Want(413, "big.txt")
	s.Upload(id, "a.zip", []byte("PK\x03\x04\x00\x00\x01\x02\x00\x00")).Want(400, "a.zip")

	page := servertest.Decode[thread.Attachment](s.Upload(id, `a".html`, []byte("<script>caf\xe9</script>")).Want(201))
	photo := servertest.Decode[thread.Attachment](s.Upload(id, "a.png", picture.Bytes()).Want(201))
	s.Post("/api/threads/"+id+"/messages", servertest.JSON(api.NewMessage{ID: "m", Attachments: []string{page.Blob, photo.Blob}})).Want(202)
	s.Settled(id)
	if sent := s.Model.Requests()[0].Messages[0]; !strings.Contains(sent.Text, "café") || len(sent.Files) != 1 {
		t.Fatalf("%+v", sent)
	}

	header := s.Get("/t/" + id + "/files/" + page.Blob).Want(200).Header
	if header.Get("Content-Type") != "application/octet-stream" || !strings.HasPrefix(header.Get("Content-Disposition"), "attachment") ||
		!strings.Contains(header.Get("Content-Security-Policy"), "sandbox") {
		t.Errorf("%v", header)
	}
	if got := s.Get("/t/" + id + "/files/" + photo.Blob).Want(200).Header.Get("Content-Type"); got != "image/png" {
		t.Errorf("an image is served as %s", got)
	}
	s.Stranger().Get("/t/" + id + "/files/" + photo.Blob).Want(401)
	s.Get("/t/" + other + "/files/" + photo.Blob).Want(404)
	s.Post("/api/threads/"+other+"/messages", servertest.JSON(api.NewMessage{ID: "m", Attachments: []string{page.Blob}})).Want(400)
}

func TestAStreamSendsOnlyWhatThePageLacks(t *testing.T) {
	s := servertest.Start(t, servertest.Channel, echo)
	id := s.NewThread(api.NewThread{Title: "Kept"})
	s.Ask(id, "Seen")
	page := s.Get("/t/" + id).Body
	stream := find(t, page, `data-stream="([^"]+)"`) + "&once=1&cursor="
	cursor := find(t, page, `data-cursor="([^"]+)"`)
	s.Scripted().Get(stream+cursor).Want(200, "cursor "+cursor).Lacks("patch-elements")

	s.Ask(id, "Missed\revent: datastar-frame\rdata: go /forged\r\r")
	s.Scripted().Get(stream+cursor).Want(200, "Missed").Lacks("Seen", "\r", "\ndata: go")
	s.Scripted().Get(stream+"another-build..1").Want(200, "go .")
	s.Submit("/t/" + id + "/delete").Want(303)
	s.Scripted().Get(stream+cursor).Want(200, "go /")
}
