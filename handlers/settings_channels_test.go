package handlers_test

import (
	"html"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"respool/internal/api"
	"respool/internal/server/servertest"
)

const oddName = `a/b?c&d "<i>"`

func addChannel(b *tab, name, url string) *tab {
	b.t.Helper()
	b.visit("/settings/channels/new").fill("name", name, "baseURL", url, "model", "m", "apiKey", "sk-very-secret")
	return b.press("Save").isAt("/settings/channels")
}

func TestAChannelKeepsEveryFieldThroughMistakesAndEdits(t *testing.T) {
	s := servertest.Start(t, servertest.Channel, echo)
	s.Post("/api/debug", `{"enabled":true}`).Want(200)
	b := openTab(t, s, "/settings").follow("Add channel")
	b.fill("name", "main", "baseURL", s.Model.URL, "apiKey", "sk-very-secret", "model", "m", "failover", "main",
		"headers.name", "X-One", "headers.value", "one-very-secret",
		"models.id", "m", "models.contextTokens", "32k", "models.inputPrice", "0,5", "models.images", "no")
	b.press("Add a row").fill("headers.name", "X-Two", "headers.value", "two-very-secret", "models.id", "n", "models.outputPrice", "-1")
	b.press("Save").refuses("models.contextTokens", "whole number").holds("models.contextTokens", "32k,,", "name", "main")
	b.correct("32k", "32000").fill("name", oddName).press("Save").refuses("models.outputPrice", "output price")
	b.correct("-1", "0").press("Test and list models").Want(200, "Not saved yet", `<option value="scripted">`)
	b.press("Save").Want(200, "Saved “"+html.EscapeString(oddName), "Fails over to main").Lacks("<i>")

	b.press("Make default: " + oddName).follow("Edit " + oddName).press("Save").follow("Edit " + oddName)
	b.holds("kind", "openai", "baseURL", s.Model.URL, "model", "m", "failover", "main", "headers.name", "X-One,X-Two,", "headers.value", ",,",
		"models.id", "m,n,", "models.contextTokens", "32000,,", "models.inputPrice", "0.5,,", "models.outputPrice", ",0,", "models.images", "no,,")
	sent := firstRequest(t, s, api.NewThread{}).Header
	if got := sent.Get("Authorization") + sent.Get("X-One") + sent.Get("X-Two"); got != "Bearer sk-very-secretone-very-secrettwo-very-secret" {
		t.Errorf("sent %v", sent)
	}
	b.fill("clearKey", "1").press("Save")
	if got := firstRequest(t, s, api.NewThread{}).Header.Get("Authorization"); got != "" {
		t.Errorf("a removed key was sent: %s", got)
	}
	if strings.Contains(s.Log(), "very-secret") {
		t.Errorf("the log holds a secret:\n%s", s.Log())
	}
	b.follow("Edit "+oddName).follow("Delete…").press("Delete").Want(200, "Deleted")
	b.visit("/settings").Lacks("Deleted", html.EscapeString(oddName))
}

func TestAStoredKeyHasToBeEnteredAgainForAnotherHostOrSecretFile(t *testing.T) {
	s := servertest.Start(t, "", echo)
	other, asked := lister(t, http.NotFound)
	b := addChannel(openTab(t, s, "/settings"), "c", s.Model.URL).follow("Edit c").fill("baseURL", other)
	b.press("Test and list models").refuses("apiKey", "enter the key again").press("Save").refuses("apiKey", "enter the key again")
	if asked.Load() != 0 {
		t.Error("the key followed the address")
	}

	if err := os.Remove(filepath.Join(s.Data, "secret.key")); err != nil {
		t.Fatal(err)
	}
	s.Restart()
	b = openTab(t, s, "/settings")
	b.Want(200, "Enter the key again")
	b.follow("Edit c").press("Save").refuses("apiKey", "Enter the key again")
	b.fill("apiKey", "sk-very-secret").press("Save").Lacks("Enter the key again")
	firstRequest(t, s, api.NewThread{})
}

func TestATestSaysHowAChannelIs(t *testing.T) {
	s := servertest.Start(t, servertest.Channel, echo)
	refusing, _ := lister(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "Unknown: "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	})
	b := addChannel(openTab(t, s, "/settings"), "bad", refusing)
	b.press("Test: main").Want(200, "“main” is connected", "1 chat model.")
	b.press("Test: bad").Want(200, "“bad” failed the test", "401")
	b.visit("/settings/channels/new").fill("name", "bad", "baseURL", refusing).press("Save").refuses("name", "Another channel")
}

func TestWhatTheFileDefinesIsShownButCannotBeChanged(t *testing.T) {
	s := servertest.Start(t, servertest.Channel+`
presets: [{name: terse, system: Be terse.}]
mcpServers: {dead: {command: respool-no-such-program, args: [very-secret], env: {TOKEN: very-secret}}}
`, echo)
	for section, name := range map[string]string{"channels": "main", "presets": "terse", "mcp": "dead"} {
		b := openTab(t, s, "/settings/"+section)
		b.Want(200, "Config file")
		b.follow("View "+name).Want(200, "respool.yaml", "<fieldset", " disabled>").Lacks("Delete…", `primary">Save`)
		s.Submit("/settings/"+section+"/edit?name="+name, "kind", "openai", "command", "x").Want(409, "config file")
		s.Submit("/settings/"+section+"/delete?name="+name).Want(409, "config file")
	}
}

func TestSettingsNeedASignInAndAnEntryThatExists(t *testing.T) {
	s := servertest.Start(t, "", echo)
	for _, section := range []string{"channels", "presets", "workspaces", "mcp"} {
		base := "/settings/" + section
		s.Stranger().Get(base).Want(401)
		s.Stranger().Submit(base+"/new", "name", "x").Want(401)
		s.Get(base + "/edit?name=gone").Want(404)
		s.Submit(base + "/edit?name=gone").Want(404)
		s.Submit(base + "/delete?name=gone").Want(404)
		s.Submit(base + "/delete").Want(404)
		s.Post(base+"/new", "{").Want(400)
	}
	s.Stranger().Get("/settings/devices").Want(401)
	s.Stranger().Get("/setup").Want(401)
	s.Submit("/setup?provider=unknown").Want(404)
}
