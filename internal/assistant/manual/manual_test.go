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

func TestQuestionsFindTheirPage(t *testing.T) {
	m := manual.New(docs.Pages)
	for question, file := range map[string]string{
		"How do I share a thread with a password?":         "sharing.md",
		"Can I import my ChatGPT conversations?":           "import-export.md",
		"What happens when the provider keeps failing?":    "providers.md",
		"How do I get notifications on my phone?":          "notifications.md",
		"Can I connect my own REST agent?":                 "agents.md",
		"How long does the help assistant remember?":       "assistant.md",
		"What is plan mode?":                               "board.md",
		"How do I add a coding agent?":                     "agents.md",
		"Which base URL does Ollama need?":                 "providers.md",
		"How can I add an MCP server?":                     "tools.md",
		"How do I branch from an earlier step in a replay": "replay.md",
	} {
		found := m.Search(question, 4)
		if !slices.ContainsFunc(found, func(p manual.Passage) bool { return p.File == file }) {
			t.Errorf("%q did not find %s", question, file)
		}
	}
	if found := m.Search("is it the zzyzx?", 4); len(found) != 0 {
		t.Errorf("words that say nothing found %s", found[0].URL())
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
