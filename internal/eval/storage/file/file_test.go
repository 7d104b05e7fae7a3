package file_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"respool/internal/eval/storage"
	"respool/internal/eval/storage/file"
	"respool/internal/eval/storage/storagetest"
)

func TestConformance(t *testing.T) {
	storagetest.Run(t, func(t *testing.T) storage.Storage { return file.New(filepath.Join(t.TempDir(), "evals")) })
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	name = filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func TestAFileHoldsOnlyItsDocumentAndCanBeEdited(t *testing.T) {
	dir := t.TempDir()
	folder, doc := file.New(dir), &storage.Doc{Kind: "cases", ID: "greets", Body: []byte(`{"name":"Greets"}`)}
	if err := folder.Put(t.Context(), doc); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(filepath.Join(dir, "cases", "greets.json"))
	if entries, _ := os.ReadDir(dir); string(text) != "{\n  \"name\": \"Greets\"\n}\n" || len(entries) != 1 {
		t.Fatalf("wrote %q, in %v", text, entries)
	}
	write(t, dir, "cases/greets.json", "\uFEFF{\"name\": \"Edited\"}\r\n")
	write(t, dir, "cases/README.md", "Not a case.")
	if docs, err := folder.List(t.Context(), "cases", ""); len(docs) != 1 || string(docs[0].Body) != `{"name": "Edited"}` {
		t.Fatalf("listed %v: %v", docs, err)
	}
	if err := folder.Put(t.Context(), doc); !errors.Is(err, storage.ErrConflict) {
		t.Fatalf("the edit was overwritten: %v", err)
	}
}

func TestABrokenFileIsNamed(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "cases/merged.json", "<<<<<<< HEAD")
	_, err := file.New(dir).List(t.Context(), "cases", "")
	if !errors.Is(err, storage.ErrUnavailable) || !strings.Contains(err.Error(), "merged.json") {
		t.Fatal(err)
	}
}

func TestAfterACrashABatchCountsOnlyIfItWasCommitted(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "cases/a.json", "{}")
	write(t, dir, ".committed/cases/b.json", "{}")
	write(t, dir, ".writing/cases/c.json", "{")
	folder := file.New(dir)
	if err := folder.Put(t.Context(), &storage.Doc{Kind: "runs", ID: "r", Body: []byte("{}")}); err != nil {
		t.Fatal(err)
	}
	if docs, err := folder.List(t.Context(), "cases", ""); len(docs) != 2 || docs[1].ID != "b" {
		t.Fatalf("listed %v: %v", docs, err)
	}
}
