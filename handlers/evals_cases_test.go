package handlers_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"respool/internal/api"
	"respool/internal/eval"
	"respool/internal/llm/llmtest"
	"respool/internal/server/servertest"
)

func TestACaseIsWrittenAndAMistakeLosesNothing(t *testing.T) {
	s := startEvals(t, evalConfig, examined)
	b := openTab(t, s, "/new").follow("Evals")
	b.Want(200, "Turn any answer into a test")
	b.follow("New case").fill("name", `A "<b>name</b>"`, "initialPrompt", "\nTwo\nlines", "labels", "a, b", "difficulty", "Hard", "realTools", "on")
	b.press("Save").refuses("expectedOutcomes", "needs an expected outcome or an exact check")
	b.fill("checks.type", "regex", "checks.value", "(", "context.description", "Log", "context.value", " </textarea> ").press("Add an outcome").Want(200)
	b.press("Save").refuses("checks.value", "Check 1: This is not a regular expression")

	again := *b.fill("expectedOutcomes", "Says so")
	b.last("check", func(n *html.Node) bool { return valueOf(n, "aria-invalid") == "true" }).FirstChild.Data = `\(`
	b.press("Save").Want(200, "Saved as version 1.", "This case runs real tools.", "throwaway copy").Lacks("<b>name</b>")
	want := eval.Spec{
		Name: `A "<b>name</b>"`, InitialPrompt: "\nTwo\nlines", Labels: []string{"a", "b"}, Difficulty: eval.Hard, RealTools: true, ExpectedOutcomes: []string{"Says so"},
		Checks: []eval.Check{{Type: eval.Regex, Value: `\(`}}, Context: []eval.ContextItem{{Description: "Log", Value: " </textarea> "}},
	}
	if got := storedCase(s.Client, b.entry()); !got.Same(want) {
		t.Errorf("stored %s", servertest.JSON(got))
	}
	again.press("Save").Want(200, "Saved as version 1.")
	b.visit("/evals").Want(200, ">1 case<", "Real tools", "Not run yet")
}

func TestEditingMakesVersionsAndOverwritesNothingUnseen(t *testing.T) {
	s := startEvals(t, evalConfig, examined)
	first := portCase()
	first.Labels = []string{"one, whole"}
	putCase(s.Client, "c", first)
	mine, theirs := openTab(t, s, "/evals/cases/c/edit"), openTab(t, s, "/evals/cases/c/edit")
	theirs.press("Save").Want(200, "Saved as version 1.")
	theirs.follow("Edit").fill("initialPrompt", "Theirs").press("Save").Want(200, "Saved as version 2.", "Changed the prompt")

	mine.fill("name", "Mine").press("Save").Want(409, "Version 2 was saved while you were editing")
	mine.holds("name", "Mine").press("Save").Want(200, "Saved as version 3.", "Changed the name, prompt")
	mine.visit("/evals/cases/c?version=1").Want(200, "This is an earlier version")
	mine.follow("Edit from this version").press("Save").Want(200, "Saved as version 4.")
	if got := storedCase(s.Client, "c"); !got.Same(first) {
		t.Errorf("the recording and the labels must outlast the edits: %s", servertest.JSON(got))
	}

	mine.follow("Edit")
	theirs.follow("Delete").press("Delete").Want(200, "The case was deleted.", "Turn any answer into a test")
	theirs.visit("/evals/cases/c").Want(404, "There is no such case", `aria-label="Evals"`)
	mine.fill("name", "Rescued").press("Save").Want(404, "Save again to keep it as a new case")
	mine.press("Save").Want(200, "Saved as version 1.", "Rescued")
}

func TestAnyAnswerBecomesATest(t *testing.T) {
	s := startEvals(t, evalConfig, examined)
	if err := os.WriteFile(filepath.Join(s.Folder, "port.txt"), []byte("9090"), 0o600); err != nil {
		t.Fatal(err)
	}
	s.Post("/api/storage/benchmarks/nightly", `{"name": "Nightly"}`).Want(201)
	id := s.NewThread(api.NewThread{})
	s.Ask(id, "Hello")
	s.Ask(id, "Which port?")
	b := openTab(t, s, "/t/"+id)
	s.Ask(id, "A later question")

	b.follow("Make this a test").holds("initialPrompt", "Which port?").Want(200, "1 call recorded", "2 messages", "data-now")
	b.press("Propose outcomes").Want(200, "A model proposed these outcomes").Lacks("<b>9090", "data-now")
	b.fill("benchmark", "nightly").press("Save").Want(200, "It is in “Nightly”.")
	got := storedCase(s.Client, b.entry())
	if !slices.Equal(got.ExpectedOutcomes, []string{"Says <b>9090</b>"}) || len(got.History) != 2 || len(got.Recorded) != 1 || !strings.Contains(got.Recorded[0].Output, "9090") {
		t.Errorf("stored %s", servertest.JSON(got))
	}
	s.Get("/api/storage/benchmarks/nightly").Want(200, got.ID)
	b.visit("/evals/cases/new?thread="+s.NewThread(api.NewThread{})).Want(400, "Only an answer")
}

func TestAJudgeThatCannotProposeLeavesTheEditorUsable(t *testing.T) {
	s := startEvals(t, evalConfig, llmtest.Say("Not JSON."))
	id := s.NewThread(api.NewThread{})
	s.Ask(id, "Hello")
	s.Scripted().Submit("/evals/cases/propose", "thread", id).Want(200, "The judge could not propose outcomes").Lacks("expectedOutcomes")
	b := openTab(t, s, "/t/"+id).follow("Make this a test").fill("expectedOutcomes", "Greets").press("Propose outcomes")
	b.Want(200, "Write them yourself")
	b.press("Save").Want(200, "Saved as version 1.", "Greets")
}

func TestCasesAreImportedFilteredPagedAndExported(t *testing.T) {
	s := startEvals(t, evalConfig, examined)
	b := openTab(t, s, "/evals/import")
	b.importCases("c.csv", "name;initialPrompt;expectedOutcomes\nGood;p;o\nBad;;o\n", "Kept").holds("benchmark", "Kept").Want(400, "Row 3", "initialPrompt")
	b.load("/evals/import", b.client.Submit("/evals/import")).Want(400, "Choose a file")
	b.visit("/evals").Want(200, "Turn any answer into a test")

	file := "name,initialPrompt,expectedOutcomes,category\n"
	for n := range 101 {
		file += fmt.Sprintf("Case %03d,p,o,Group%d\n", n, n%50)
	}
	b.importCases("c.csv", file, "Sheet").isAt("/evals/benchmarks/").Want(200, "101 new, 0 updated, 0 unchanged", "101 cases")
	b.follow("Export").follow("YAML To read, and to keep in git").Want(200, "name: Case 100")
	b.importCases("c.csv", file, "").Want(200, "0 new, 0 updated, 101 unchanged", "Case 099", "1 to 100 of 101").Lacks("Case 100")
	b.follow("Next").Want(200, "Case 100").Lacks("Case 099")
	b.visit("/evals?from=9999").Want(200, "Case 100")
	b.visit("/evals?q=GROUP49+case").Want(200, "Case 049", "Case 099").Lacks("Case 048")
	b.visit(`/evals?q="><b>x`).Want(200, "No case matches").Lacks("><b>x")
}

func TestABenchmarkKeepsTheOrderOfItsCases(t *testing.T) {
	s := startEvals(t, evalConfig, examined)
	b := openTab(t, s, "/evals/benchmarks")
	b.Want(200, "No benchmarks yet")
	for _, id := range []string{"a", "b", "c"} {
		putCase(s.Client, id, echoCase(id, id))
	}
	b.visit("/evals/benchmarks/new?case=c&case=b").press("Save").refuses("name", "A benchmark needs a name").holds("case", "c,b")
	again := *b.fill("name", "<b>Set</b>")
	b.press("Save").Want(200, "2 cases").Lacks("<b>Set</b>")
	again.press("Save").visit("/evals/benchmarks").Want(200, ">1 benchmark<")
	b.follow("Edit").fill("case", "a").press("Save")
	s.Get("/api/storage/benchmarks/"+b.entry()).Want(http.StatusOK, `["c","b","a"]`)
	b.follow("Delete").press("Delete").Want(200, "The benchmark was deleted.", "No benchmarks yet")
	b.visit("/evals").Want(200, "3 cases")
}
