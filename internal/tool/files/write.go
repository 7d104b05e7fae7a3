package files

import (
	_ "embed"
	"encoding/json"
	"errors"
	"strings"

	"respool/internal/tool"
)

//go:embed write.md
var writeDescription string

func writeSpec() tool.Spec {
	return tool.Spec{Name: "write_file", Description: writeDescription, Schema: json.RawMessage(`{
		"type": "object",
		"properties": {
			"path": {"type": "string", "description": "The file, relative to the workspace folder"},
			"content": {"type": "string", "description": "The whole new content"}
		},
		"required": ["path", "content"]
	}`)}
}

type writeArgs struct {
	Path    string  `json:"path"`
	Content *string `json:"content"`
}

func parseWrite(raw json.RawMessage) (string, rewrite, error) {
	args, err := tool.Decode[writeArgs](raw)
	return args.Path, args.apply, err
}

func (a writeArgs) apply(old version) (string, error) {
	if a.Content == nil {
		return "", errors.New("content is missing")
	}
	// read_file hides line endings, so a model cannot know to keep them.
	if old.crlf() {
		return toCRLF(*a.Content), nil
	}
	return *a.Content, nil
}

func toLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func toCRLF(text string) string { return strings.ReplaceAll(toLF(text), "\n", "\r\n") }
