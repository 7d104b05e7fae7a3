package manual_test

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"respool/docs"
	"respool/internal/assistant/manual"
)

// The pages are model-labelled. A few misses are allowed, so that rewording a page does not fail the test.
func TestQuestionsFindTheirPage(t *testing.T) {
	m := manual.New(docs.Pages)
	var missed []string
	questions := map[string]string{
		"How do I share a thread with a password?":                "sharing.md",
		"Can I revoke a link?":                                    "sharing.md",
		"Can I import my ChatGPT conversations?":                  "import-export.md",
		"How do I download a thread as markdown?":                 "import-export.md",
		"What happens when the provider keeps failing?":           "providers.md",
		"Which base URL does Ollama need?":                        "providers.md",
		"How do I get notifications on my phone?":                 "notifications.md",
		"Can I connect my own REST agent?":                        "connectors.md",
		"How do I add a coding agent?":                            "agents.md",
		"How long does the help assistant remember?":              "assistant.md",
		"What is plan mode?":                                      "board.md",
		"How can I add an MCP server?":                            "tools.md",
		"How do I stop it asking for approval every time?":        "tools.md",
		"How do I branch from an earlier step in a replay":        "replay.md",
		"How do I turn an answer into a test?":                    "evals.md",
		"Why did the judge fail my case?":                         "evals.md",
		"How do I run a benchmark in CI?":                         "cli.md",
		"How do I change the port?":                               "configuration.md",
		"What if the conversation gets too long for the context?": "context.md",
		"Can I search for an exact phrase?":                       "search.md",
	}
	for question, file := range questions {
		if !slices.ContainsFunc(m.Search(question, 3), func(p manual.Passage) bool { return p.File == file }) {
			missed = append(missed, question)
		}
	}
	if t.Logf("missed %q", missed); len(missed) > len(questions)/5 {
		t.Errorf("%d of %d questions did not find their page", len(missed), len(questions))
	}
	if found := m.Search("is it the zzyzx?", 4); len(found) != 0 {
		t.Errorf("words that say nothing found %s", found[0].URL())
	}
}

func TestASectionThatTheQuestionNamesInFullComesFirst(t *testing.T) {
	m := manual.New(fstest.MapFS{
		"sharing.md": {Data: []byte("# Sharing\n\nA share is a link to a thread, which a viewer opens without an account.\n")},
		"team.md":    {Data: []byte("# A team\n\n## Shared workspaces\n\nA shared thread is like any thread, and threads stay shared.\n")},
	})
	if found := m.Search("How do I share a thread?", 2); len(found) != 2 || found[0].File != "sharing.md" {
		t.Errorf("got %+v", found)
	}
}

func TestEveryPassageLinksToItsSection(t *testing.T) {
	m := manual.New(docs.Pages)
	for _, page := range m.Pages() {
		_, html, err := m.HTML(page.File)
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range m.Search(page.Title, 50) {
			if p.Page == page && p.Anchor != "" && !strings.Contains(html, `id="`+p.Anchor+`"`) {
				t.Errorf("%s leads nowhere", p.URL())
			}
		}
	}
	if _, _, err := m.HTML("docs.go"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a file that is no page: %v", err)
	}
}

func TestALongTableKeepsItsHeadAndAFenceStaysWhole(t *testing.T) {
	fence := "```\n# no heading\n\n" + strings.Repeat("walrus line\n\n", 200) + "```"
	source := "# Zoo\n\n## The `animals`\n\n| Name | Food |\n| --- | --- |\n" + strings.Repeat("| seal | fish |\n", 200) + "| panda | bamboo |\n\n" + fence + "\n"
	m := manual.New(fstest.MapFS{"zoo.md": {Data: []byte(source)}})
	row := m.Search("pandas", 5)
	if len(row) != 1 || !strings.HasPrefix(row[0].Text, "| Name | Food |\n| --- | --- |\n| seal") || row[0].URL() != "/docs/zoo.md#the-animals" || row[0].Label() != "Zoo: The animals" {
		t.Errorf("got %+v", row)
	}
	if code := m.Search("walrus", 5); len(code) != 1 || !strings.Contains(code[0].Text, fence) {
		t.Errorf("the fence is in %d passages", len(code))
	}
}
