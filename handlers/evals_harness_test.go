package handlers_test

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"path"
	"regexp"
	"strings"
	"testing"

	"respool/internal/eval"
	"respool/internal/llm/llmtest"
	"respool/internal/server/servertest"
)

const evalConfig = servertest.Channel + `workspaces: [{name: demo, dir: "${FOLDER}"}]
presets: [{name: guesser, channel: main, system: Guess.}]
`

// examined plays the agent and the judge. The agent reads port.txt when asked for the port, and the
// preset "guesser" reads another file. The judge fails that, and breaks on "nonsense".
func examined(c *llmtest.Call) {
	asked := c.LastUser()
	switch {
	case strings.Contains(c.System, "regression test"):
		c.Text(`{"outcomes": ["Says <b>9090</b>"]}`)
	case strings.Contains(c.System, "You are the judge") && strings.Contains(asked, "nonsense"):
		c.Text("No verdict.")
	case strings.Contains(c.System, "You are the judge") && strings.Contains(asked, "guess.txt"):
		c.Text(`{"outcomes": [{"number": 1, "score": 0, "reasoning": "It has <b>no port</b>."}], "criticalFailure": false, "reasoning": "Poor.",
			"improvements": [{"issue": "Wrong file.", "recommendation": "List the <b>files</b> first.", "priority": "high"}]}`)
	case strings.Contains(c.System, "You are the judge"):
		c.Text(`{"outcomes": [{"number": 1, "score": 1, "reasoning": "It does."}], "criticalFailure": false, "reasoning": "Good."}`)
	case len(c.ToolResults()) > 0:
		c.Text("Found: ", c.ToolResults()[0])
	case c.IsTitle() || !strings.Contains(asked, "port"):
		c.Text("Said: ", asked)
	case strings.Contains(c.System, "Guess."):
		c.ToolCall("read_file", `{"path":"<b>guess.txt</b>"}`)
	default:
		c.ToolCall("read_file", `{"path":"port.txt"}`)
	}
}

func startEvals(t *testing.T, config string, script llmtest.Script) *servertest.Server {
	t.Helper()
	t.Parallel()
	return servertest.Start(t, config, script)
}

// echoCase passes if the answer has the text.
func echoCase(name, text string) eval.Spec {
	return eval.Spec{Name: name, InitialPrompt: name, Checks: []eval.Check{{Type: eval.Contains, Value: text}}}
}

func portCase() eval.Spec {
	recorded := []eval.Call{{Tool: "read_file", Args: []byte(`{"path":"port.txt"}`), Output: "9090"}}
	return eval.Spec{Name: "The <b>port</b>", InitialPrompt: "Which port?", ExpectedOutcomes: []string{"Says 9090"}, Recording: eval.Recording{Recorded: recorded}}
}

func putCase(c *servertest.Client, id string, spec eval.Spec) {
	c.Post("/api/storage/test-cases/"+id, servertest.JSON(spec)).Want(http.StatusCreated)
}

func storedCase(c *servertest.Client, id string) eval.Case {
	return servertest.Decode[eval.Case](c.Get("/api/storage/test-cases/" + id).Want(http.StatusOK))
}

// entry is the id at the end of the tab's address.
func (b *tab) entry() string { return path.Base(b.path) }

// awaitRun waits for the run that the tab shows to end, and loads its page again.
func (b *tab) awaitRun() eval.Run {
	b.t.Helper()
	address := "/api/storage/evaluation-runs/" + b.isAt("/evals/runs/").entry()
	b.client.Get(address + "/events").Want(http.StatusOK)
	b.visit(b.path)
	return servertest.Decode[eval.Run](b.client.Get(address))
}

// lists checks the ids of the cases in a grid, in order.
func (b *tab) lists(ids ...string) {
	b.t.Helper()
	var got []string
	for _, match := range regexp.MustCompile(`id="case-([^"]+)" role="row"`).FindAllStringSubmatch(b.Body, -1) {
		got = append(got, match[1])
	}
	if strings.Join(got, " ") != strings.Join(ids, " ") {
		b.t.Errorf("%s lists %v, want %v", b.path, got, ids)
	}
}

func (b *tab) importCases(name, content, benchmark string) *tab {
	b.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile("file", name)
	_, _ = file.Write([]byte(content))
	_ = form.WriteField("benchmark", benchmark)
	_ = form.Close()
	return b.load("/evals/import", b.client.Do(http.MethodPost, "/evals/import", form.FormDataContentType(), &body))
}
