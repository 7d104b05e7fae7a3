package archive

import (
	"bytes"
	"encoding/json"
	"io"
	"iter"
	"regexp"
	"strings"

	"respool/internal/markdown"
	"respool/internal/thread"
)

// WriteMarkdown writes the messages of one branch. Steps go in a block that viewers show folded.
func WriteMarkdown(w io.Writer, title string, messages iter.Seq2[*thread.Message, error]) error {
	if _, err := io.WriteString(w, "# "+escapeMarkdown(title)+"\n"); err != nil {
		return err
	}
	for m, err := range messages {
		if err == nil {
			_, err = io.WriteString(w, "\n"+joinText(messageMarkdown(m)...)+"\n")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func messageMarkdown(m *thread.Message) []string {
	if m.Silent() {
		return nil
	}
	switch m.Role {
	case thread.RoleDivider:
		return []string{"---", "*Context cleared.*"}
	case thread.RoleUser:
		if m.Source == thread.SourceServer {
			return []string{"## Report", quote(m.Text)}
		}
		return []string{"## You", fileList(m.Attachments), closeFence(m.Text)}
	}
	heading := "## Assistant"
	if m.Request != "" {
		heading = "## Delegated to " + escapeMarkdown(m.Agent)
	}
	if call := m.LastCall(); call != nil && call.Model != "" {
		heading += " (" + escapeMarkdown(call.Model) + ")"
	}
	out := []string{heading}
	if m.Task != "" {
		out = append(out, quote("**Task:** "+m.Task))
	}
	if steps := m.Steps(); len(steps) > 0 {
		out = append(out, "<details>\n<summary>Steps</summary>")
		for _, s := range steps {
			out = append(out, stepMarkdown(s)...)
		}
		out = append(out, "</details>")
	}
	for _, p := range m.Parts() {
		if p.Block != nil {
			out = append(out, blockMarkdown(p.Block))
		}
	}
	ending := "This answer was " + string(m.Status) + "."
	switch m.Status {
	case thread.Done:
		return out
	case thread.Failed:
		ending = "This answer failed."
	case thread.Streaming, thread.Waiting:
		ending = "This answer was not finished yet."
	}
	return append(out, "*"+escapeMarkdown(ending+" "+m.Error)+"*")
}

func stepMarkdown(s *thread.Step) []string {
	out := []string{"**" + escapeMarkdown(s.Title()) + "**"}
	if s.Status != thread.StepDone {
		out[0] += " (" + string(s.Status) + ")"
	}
	if s.Thought != nil {
		out = append(out, quote(markdown.Clean(s.Thought.Text)))
	}
	if s.Action != nil {
		tool := s.Action.Tool
		if out = append(out, fence(tool.Language, tool.Code), fence("text", s.Output())); tool.Result != nil {
			out = append(out, fileList(tool.Result.Images))
		}
	}
	return out
}

func blockMarkdown(b *thread.Block) string {
	switch b.Type {
	case thread.BlockText:
		return closeFence(markdown.Clean(b.Text))
	case thread.BlockSteer:
		return quote("**You steered:** " + b.Text)
	case thread.BlockWidget:
		if file, err := decode[fileWidget](b.Widget.Data); b.Widget.Name == "file" && err == nil {
			return joinText("**"+escapeMarkdown(file.Path)+"**", fence("", file.Content))
		}
		if image, err := decode[imageWidget](b.Widget.Data); b.Widget.Name == "image" && err == nil && image.Blob != "" {
			return "- Image: " + escapeMarkdown(image.Alt)
		}
		var data bytes.Buffer
		_ = json.Indent(&data, b.Widget.Data, "", "  ") // a widget without data shows only its name
		return joinText("**"+escapeMarkdown(b.Widget.Name)+"**", fence("json", data.String()))
	case thread.BlockSummary:
		return "*Earlier messages were summarised for the model.*"
	default:
		return "*" + escapeMarkdown(b.Text) + "*"
	}
}

func fileList(list []thread.Attachment) string {
	var lines []string
	for _, a := range list {
		lines = append(lines, "- File: "+escapeMarkdown(a.Name))
	}
	return strings.Join(lines, "\n")
}

func quote(text string) string {
	return "> " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n> ")
}

var (
	markup       = regexp.MustCompile("[\\\\`*_\\[\\]<>#|~&]")
	backticks    = regexp.MustCompile("`{3,}")
	languageName = regexp.MustCompile(`^[\w+#.-]*`)
	fenceLine    = regexp.MustCompile("(?m)^(`{3,}|~{3,})([^`\n]*)$")
)

// escapeMarkdown makes text one line that reads as it is written.
func escapeMarkdown(text string) string {
	return markup.ReplaceAllString(strings.Join(strings.Fields(text), " "), `\$0`)
}

// fence writes a code block that no text can close early, or nothing for no text.
func fence(language, text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	length := 3
	for _, run := range backticks.FindAllString(text, -1) {
		length = max(length, len(run)+1)
	}
	marks := strings.Repeat("`", length)
	return marks + languageName.FindString(language) + "\n" + strings.TrimRight(text, "\n") + "\n" + marks
}

// closeFence ends a code block that the text leaves open, which would swallow the messages below.
func closeFence(text string) string {
	text = strings.Trim(text, "\n")
	open := ""
	for _, found := range fenceLine.FindAllStringSubmatch(text, -1) {
		if open == "" {
			open = found[1]
		} else if strings.HasPrefix(found[1], open) && strings.TrimSpace(found[2]) == "" {
			open = ""
		}
	}
	if open != "" {
		return text + "\n" + open
	}
	return text
}
