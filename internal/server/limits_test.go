package server_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"respool/docs"
	"respool/internal/api"
	"respool/internal/eval"
	"respool/internal/llm/llmtest"
	"respool/internal/server/servertest"
	"respool/internal/thread"
)

// wantRefusal requires a refusal that names the figure, and the same figure in that row of docs/limits.md.
func wantRefusal(t *testing.T, row, figure string, status int, gotStatus int, body string) {
	t.Helper()
	if gotStatus != status || !strings.Contains(body, strings.ReplaceAll(figure, ",", "")) {
		t.Errorf("%s: got %d %.300s, want %d and %q", row, gotStatus, body, status, figure)
	}
	page, err := docs.Pages.ReadFile("limits.md")
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(page), "\n| "+row+" |")
	if line, _, _ := strings.Cut(rest, "\n"); !strings.Contains(line, figure) || !strings.Contains(line, fmt.Sprint(status)) {
		t.Errorf("limits.md has %q for %s, want %q and %d", line, row, figure, status)
	}
}

func TestRefusalsNameTheLimitsOfTheManual(t *testing.T) {
	s := servertest.Start(t, servertest.Channel, (*llmtest.Call).Hang)
	id := s.NewThread(api.NewThread{Title: "Limits"})
	path, long := "/api/threads/"+id, func(n int) string { return strings.Repeat("a", n+1) }
	spec := func(change func(*eval.Spec)) string {
		c := eval.Spec{Name: "A case", InitialPrompt: "Hi", ExpectedOutcomes: []string{"It greets."}}
		change(&c)
		return servertest.JSON(c)
	}
	const cases, runs = "/api/storage/test-cases", "/api/storage/evaluation-runs"
	caseID := servertest.Decode[api.Created](s.Post(cases, spec(func(*eval.Spec) {})).Want(http.StatusCreated)).ID
	run := func(settings eval.Settings) string {
		return servertest.JSON(eval.Request{CaseIDs: []string{caseID}, Settings: settings})
	}
	var targets []eval.Target
	for i := range 13 {
		targets = append(targets, eval.Target{Model: fmt.Sprint("main/m", i)})
	}
	var blobs []string
	for range 11 {
		blobs = append(blobs, servertest.Decode[thread.Attachment](attach(s, id, "Hi").Want(http.StatusCreated)).Blob)
	}
	for range 101 {
		s.Send(id, "Wait")
	}

	for _, c := range []struct {
		row, figure string
		status      int
		path, body  string
	}{
		{"A request's body", "7 MB", 413, "/api/threads", servertest.JSON(api.NewThread{Title: long(7 << 20)})},
		{"A message's text", "1 MB", 413, path + "/messages", servertest.JSON(api.NewMessage{ID: "m", Text: long(1 << 20)})},
		{"A message's id", "128", 400, path + "/messages", servertest.JSON(api.NewMessage{ID: long(128), Text: "Hi"})},
		{"Files on a message", "10", 400, path + "/messages", servertest.JSON(api.NewMessage{ID: "m", Attachments: blobs})},
		{"Queued messages", "100", 409, path + "/messages", servertest.JSON(api.NewMessage{ID: "m", Text: "Hi"})},
		{"A title, step, file or concept", "300", 400, path + "/board/tasks", `{"title":"` + long(300) + `"}`},
		{"A note or a description", "4,000", 400, path + "/board/notes", `{"text":"` + long(4000) + `"}`},
		{"A link's password", "256", 400, path + "/shares", `{"password":"` + long(256) + `"}`},
		{"A link's expiry", "ten years", 400, path + "/shares", `{"expiresIn":"3651d"}`},
		{"A question to the assistant", "16 KB", 413, "/api/assistant/chat", `{"sessionId":"s","message":"` + long(16<<10) + `"}`},
		{"The assistant's `sessionId`", "200", 400, "/api/assistant/chat", `{"sessionId":"` + long(200) + `","message":"Hi"}`},
		{"A name, category or label", "200", 400, cases, spec(func(c *eval.Spec) { c.Name = long(200) })},
		{"A prompt with its context", "1 MB", 400, cases, spec(func(c *eval.Spec) { c.InitialPrompt = long(1 << 20) })},
		{"A case's outcomes", "50", 400, cases, spec(func(c *eval.Spec) { c.ExpectedOutcomes = slices.Repeat([]string{"It does."}, 51) })},
		{"A case's checks", "50", 400, cases, spec(func(c *eval.Spec) { c.Checks = slices.Repeat([]eval.Check{{Type: eval.Contains, Value: "a"}}, 51) })},
		{"A whole case", "6 MB", 400, cases, spec(func(c *eval.Spec) {
			c.History = []eval.Turn{{Role: thread.RoleUser, Text: long(6 << 20)}, {Role: thread.RoleAssistant, Text: "a"}}
		})},
		{"A file of cases", "32 MB", 413, cases + "/import?name=cases.json", long(32 << 20)},
		{"Targets of a run", "12", 400, runs, run(eval.Settings{Targets: targets})},
		{"Repeats", "20", 400, runs, run(eval.Settings{Repeats: 21})},
		{"Trials at once", "32", 400, runs, run(eval.Settings{Concurrency: 33})},
		{"Nesting of JSON", "256", 413, "/api/import", strings.Repeat(`{"a":`, 300) + "1" + strings.Repeat("}", 300)},
	} {
		// With this header a body that is refused unread is not sent, so the reply cannot be lost to a broken pipe.
		got := s.With("Expect", "100-continue").Post(c.path, c.body)
		wantRefusal(t, c.row, c.figure, c.status, got.Status, got.Body)
	}

	got := attach(s, id, long(25<<20))
	wantRefusal(t, "A file", "25 MB", 413, got.Status, got.Body)
}

func attach(s *servertest.Server, threadID, content string) servertest.Reply {
	var form bytes.Buffer
	parts := multipart.NewWriter(&form)
	file, _ := parts.CreateFormFile("files", "notes.txt") // a buffer cannot fail
	_, _ = io.WriteString(file, content)
	_ = parts.Close()
	return s.Do(http.MethodPost, "/api/threads/"+threadID+"/files", parts.FormDataContentType(), &form)
}

func TestAFormThatIsTooLargeForMemoryLeavesNoFile(t *testing.T) {
	s, temporary := servertest.Start(t, servertest.Channel, nil), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	attach(s, s.NewThread(api.NewThread{}), strings.Repeat("a", 33<<20)).Want(http.StatusRequestEntityTooLarge)
	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Errorf("left: %v, %v", left, err)
	}
}

func TestAnOversizedUploadIsRefusedBeforeItIsSent(t *testing.T) {
	s := servertest.Start(t, servertest.Channel, nil)
	files := "/api/threads/" + s.NewThread(api.NewThread{}) + "/files"
	for path, want := range map[string][2]string{"/api/threads": {"A request's body", "7 MB"}, files: {"A file", "25 MB"}, "/api/import": {"The upload", "8 GB"}} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(45 * time.Second)) // a failure shows in the read
		fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n"+
			"Content-Type: multipart/form-data; boundary=b\r\nContent-Length: %d\r\n\r\n", path, servertest.Token, int64(9)<<30)
		res, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		body, _ := io.ReadAll(res.Body)
		res.Body.Close()
		wantRefusal(t, want[0], want[1], http.StatusRequestEntityTooLarge, res.StatusCode, string(body))
	}
}

func TestAnAnswerWithoutEndIsEndedAndKept(t *testing.T) {
	piece := strings.Repeat("-", 1<<16) + "\n"
	s := servertest.Start(t, servertest.Channel, func(c *llmtest.Call) {
		for c.Number == 1 {
			select {
			case <-c.Gone():
				return
			default:
				c.Text(piece)
			}
		}
		c.Text("Short.")
	})
	id := s.NewThread(api.NewThread{Title: "Endless"})
	s.Send(id, "Go on")
	events := s.Stream("/api/threads/" + id + "/events")
	defer events.Close()
	for e, ok := events.Next(); ok && !strings.Contains(strings.Join(e.Data, ""), `"kind":"run.end"`); {
		e, ok = events.Next()
	}
	ended := s.Thread(id)
	answer, size := ended.Messages[1], len(servertest.Answer(ended))
	if answer.Status != thread.Failed || !strings.Contains(*answer.Error, "16 MB") || size < 16<<20 || size > 17<<20 {
		t.Fatalf("%s after %d bytes: %s", answer.Status, size, servertest.JSON(answer.Error))
	}
	s.Post("/api/threads/"+id+"/retry", servertest.JSON(api.Retry{Message: answer.ID})).Want(http.StatusAccepted)
	if got := servertest.Answer(s.Settled(id)); got != "Short." {
		t.Errorf("the retry gave %.100q", got)
	}
}
