package push_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"respool/internal/api"
	"respool/internal/llm/llmtest"
	"respool/internal/push"
	"respool/internal/push/pushtest"
	"respool/internal/server/servertest"
	"respool/internal/thread"
)

const (
	config          = servertest.Channel + pushtest.Allow + `workspaces: [{name: demo, dir: "${FOLDER}"}]`
	subscriptionURL = "/api/push/subscription"
	testURL         = "/api/push/test"
)

func serverKey(s *servertest.Server) string {
	return servertest.Decode[api.PushKey](s.Get("/api/push").Want(200)).PublicKey
}

// subscribe signs a browser in and subscribes it.
func subscribe(t *testing.T, s *servertest.Server, respond http.HandlerFunc) (*pushtest.Device, *servertest.Client) {
	t.Helper()
	device, browser := pushtest.New(t, serverKey(s), respond), s.Browser()
	browser.Post(subscriptionURL, servertest.JSON(device.Subscription)).Want(201)
	return device, browser
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

// wantBodies relies on a device getting its notifications in order: one too many shows as a wrong one.
func wantBodies(t *testing.T, device *pushtest.Device, starts ...string) {
	t.Helper()
	for _, start := range starts {
		if note := device.Next(); !strings.HasPrefix(note.Body, start) {
			t.Fatalf("got %q, want %q", note.Body, start)
		}
	}
}

// obey repeats the message, unless that is "fail" or "hold".
func obey(release <-chan struct{}) llmtest.Script {
	return func(c *llmtest.Call) {
		switch text := c.LastUser(); {
		case strings.HasSuffix(text, "fail"):
			c.Fail(400, "no good")
		case strings.HasSuffix(text, "hold"):
			c.Text("held")
			c.Wait(release)
		default:
			c.Text(text)
		}
	}
}

func newThread(s *servertest.Server) string { return s.NewThread(api.NewThread{Title: "Plans"}) }

func TestAFinishedRunReachesEveryDevice(t *testing.T) {
	s := servertest.Start(t, config, obey(nil))
	phone, _ := subscribe(t, s, nil)
	laptop, _ := subscribe(t, s, nil)
	id := newThread(s)
	s.Ask(id, "## Done\nIt **works**, 完了 <b>")
	want := push.Notification{Title: "Plans", Body: "Done It works, 完了 <b>", Path: "/t/" + id, Tag: id}
	if one, other := phone.Next(), laptop.Next(); one != want || other != want {
		t.Errorf("got %+v and %+v", one, other)
	}

	// Each of these takes six bytes of JSON.
	s.Ask(s.NewThread(api.NewThread{Title: strings.Repeat("<", 200)}), strings.Repeat("&", 9000))
	wantBodies(t, phone, strings.Repeat("&", 159)+"…")
}

func TestAStoppedRunIsNotTold(t *testing.T) {
	s := servertest.Start(t, config, obey(nil))
	device, _ := subscribe(t, s, nil)
	id := newThread(s)
	s.Send(id, "hold")
	s.Post("/api/threads/"+id+"/stop", "").Want(200)
	s.Ask(id, "fail")
	wantBodies(t, device, "Failed: ")
}

func TestAQueueTellsItsFailuresAndItsEnd(t *testing.T) {
	release := make(chan struct{})
	s := servertest.Start(t, config, obey(release))
	device, _ := subscribe(t, s, nil)
	id := newThread(s)
	for _, text := range []string{"hold", "fail", "last"} {
		s.Send(id, text)
	}
	close(release)
	failure, end := device.Next(), device.Next()
	if !strings.Contains(failure.Body, "no good") || !strings.HasSuffix(end.Body, "last") || failure.Tag == end.Tag {
		t.Errorf("got %+v and %+v", failure, end)
	}
}

func TestARunCutOffByAShutdownIsToldAndTheKeyLasts(t *testing.T) {
	s := servertest.Start(t, config, obey(nil))
	device, _ := subscribe(t, s, nil)
	id := newThread(s)
	s.Send(id, "hold")
	s.Until(id, func(t api.Thread) bool { return servertest.Answer(t) == "held" })
	s.Restart()
	s.Ask(newThread(s), "again")
	wantBodies(t, device, "Interrupted: ", "again")
	if _, err := os.Stat(filepath.Join(s.Data, "vapid.key")); err != nil {
		t.Error(err)
	}
}

func TestARequestIsToldOnceAndWhileOtherToolsRun(t *testing.T) {
	release := make(chan struct{})
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			select {
			case <-release:
			case <-r.Context().Done():
			}
		}
	}))
	t.Cleanup(site.Close)
	s := servertest.Start(t, config, func(c *llmtest.Call) {
		switch c.Number {
		case 1:
			c.ToolCall("fetch_url", `{"url":"`+site.URL+`"}`)
		case 2:
			c.ToolCall("fetch_url", `{"url":"`+site.URL+`/slow"}`)
			c.ToolCall("shell", `{"command":"make one"}`)
			c.ToolCall("shell", `{"command":"make two"}`)
		default:
			c.Text("Over")
		}
	})
	device, _ := subscribe(t, s, nil)
	id := newThread(s)
	decide := func(decision string) {
		s.Post("/api/threads/"+id+"/approvals/"+s.Thread(id).Approvals[0].ID, decision).Want(200)
	}
	s.Ask(id, "Go")
	wantBodies(t, device, "Needs you: Fetch")
	decide(`{"allow":true,"always":true}`)
	wantBodies(t, device, "Needs you for 2 things: ")
	if state := s.Thread(id).Status; state != thread.Running {
		t.Errorf("the thread is %s", state)
	}
	close(release)
	for range 2 {
		s.Settled(id)
		decide(`{"allow":false}`)
	}
	wantBodies(t, device, "Over")
}

func TestAServiceThatHangsHoldsUpNothingAndItsBacklogIsBounded(t *testing.T) {
	release := make(chan struct{})
	s := servertest.Start(t, config, obey(nil))
	stuck, _ := subscribe(t, s, func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
		case <-r.Context().Done():
		}
	})
	healthy, _ := subscribe(t, s, nil)
	id := newThread(s)
	s.Ask(id, "first")
	wantBodies(t, stuck, "first")
	wantBodies(t, healthy, "first")
	for _, text := range "abcdefghijklmnopqrst" {
		s.Ask(id, string(text))
		wantBodies(t, healthy, string(text))
	}
	close(release)
	got := ""
	for !strings.HasSuffix(got, "t") {
		got += stuck.Next().Body
	}
	if !strings.HasSuffix(got, "efghijklmnopqrst") || strings.Contains(got, "abcd") {
		t.Errorf("the slow device got %q", got)
	}
}

func TestABusyServiceIsTriedAgain(t *testing.T) {
	s := servertest.Start(t, config, obey(nil))
	var tried atomic.Bool
	device, _ := subscribe(t, s, func(w http.ResponseWriter, _ *http.Request) {
		if !tried.Swap(true) {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	s.Ask(newThread(s), "one")
	s.Ask(newThread(s), "two")
	wantBodies(t, device, "one", "one", "two")
}

func TestOnlyASubscriptionThatIsGoneIsDropped(t *testing.T) {
	s := servertest.Start(t, config, nil)
	for code, dropped := range map[int]bool{404: true, 410: true, 403: false, 500: false} {
		device, browser := subscribe(t, s, status(code))
		reply := browser.Post(testURL, "").Lacks("/send/")
		if page := browser.Get("/settings/notifications"); dropped {
			reply.Want(409, "Turn notifications on")
			page.Lacks(device.Subscription.Endpoint)
		} else {
			reply.Want(503, http.StatusText(code))
			page.Want(200, device.Subscription.Endpoint)
		}
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	s := servertest.Start(t, config, nil)
	other := pushtest.New(t, serverKey(s), nil)
	_, browser := subscribe(t, s, http.RedirectHandler(other.Subscription.Endpoint, http.StatusTemporaryRedirect).ServeHTTP)
	browser.Post(testURL, "").Want(503, "307")
	if other.Requests.Load() != 0 {
		t.Error("the redirect was followed")
	}
}

func TestTurningOffRenewingAndSigningOutEndASubscription(t *testing.T) {
	s := servertest.Start(t, config, obey(nil))
	off, browser := subscribe(t, s, nil)
	browser.Do(http.MethodDelete, subscriptionURL, "", nil).Want(200)
	browser.Post(testURL, "").Want(409)
	out, browser := subscribe(t, s, nil)
	browser.Submit("/logout").Want(303)
	old, browser := subscribe(t, s, nil)
	renewed := pushtest.New(t, serverKey(s), nil)
	for range 2 {
		browser.Post(subscriptionURL, servertest.JSON(renewed.Subscription)).Want(201)
	}
	s.Ask(newThread(s), "news")
	wantBodies(t, renewed, "news")
	s.Restart() // which sends whatever is left
	if n := off.Requests.Load() + out.Requests.Load() + old.Requests.Load(); n != 0 || renewed.Requests.Load() != 1 {
		t.Errorf("%d went to ended subscriptions, and %d to the renewed", n, renewed.Requests.Load())
	}
}

func TestADeviceThatAnotherSignsOutLosesItsSubscription(t *testing.T) {
	s := servertest.Start(t, config, obey(nil))
	lost, _ := subscribe(t, s, nil)
	kept, laptop := subscribe(t, s, nil)
	laptop.Submit("/settings/devices/sign-out").Want(303)
	s.Ask(newThread(s), "news")
	wantBodies(t, kept, "news")
	s.Restart() // which sends whatever is left
	if n := lost.Requests.Load(); n != 0 {
		t.Errorf("%d went to the device that was signed out", n)
	}
}

func TestEndpointsMustBePublicHTTPS(t *testing.T) {
	s := servertest.Start(t, servertest.Channel, nil)
	device := pushtest.New(t, serverKey(s), nil)
	post := func(change func(*api.PushSubscription)) servertest.Reply {
		sub := device.Subscription
		change(&sub)
		return s.Post(subscriptionURL, servertest.JSON(sub))
	}
	at := func(endpoint string) servertest.Reply {
		return post(func(sub *api.PushSubscription) { sub.Endpoint = endpoint })
	}
	_, rest, _ := strings.Cut(device.Subscription.Endpoint, "127.0.0.1")
	for _, endpoint := range []string{"", "https://", "ftp://localhost" + rest, "http://localhost" + rest, "https://me@localhost" + rest, "https://localhost" + rest + strings.Repeat("x", 3000)} {
		at(endpoint).Want(400, "https://")
	}
	at("https://127.0.0.1"+rest).Want(400, "private")

	// A name is judged by what it resolves to when it is dialled.
	device.Subscription.Endpoint = "https://localhost" + rest
	post(func(sub *api.PushSubscription) { sub.Keys.Auth = "short" }).Want(400, "16 bytes")
	post(func(sub *api.PushSubscription) { sub.Keys.P256dh = strings.Repeat("B", 87) }).Want(400, "P-256")
	at(device.Subscription.Endpoint).Want(201)
	s.Post(testURL, "").Want(503, "private or local")
	s.Stranger().Post(subscriptionURL, servertest.JSON(device.Subscription)).Want(401)
}
