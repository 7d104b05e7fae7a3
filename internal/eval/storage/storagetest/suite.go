// Package storagetest is the behaviour that every eval storage must have.
package storagetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"respool/internal/eval/storage"
)

// Run holds an adapter to the contract. open returns an empty storage.
func Run(t *testing.T, open func(*testing.T) storage.Storage) {
	for name, test := range map[string]func(*testing.T, storage.Storage){
		"AnEmptyOneHasNothing":      empty,
		"AWriteIsReadableAtOnce":    readable,
		"BodiesComeBackAsWritten":   faithful,
		"KeysStayApart":             keys,
		"AStaleWriteIsRefused":      stale,
		"OneOfManyWritersWins":      race,
		"ABatchIsWholeOrAbsent":     batch,
		"WhatIsNoDocumentIsRefused": malformed,
		"ListsGoOnPastTenThousand":  long,
		"ADeletedIDCanBeUsedAgain":  reuse,
		"ADocumentKeepsItsParent":   parent,
	} {
		t.Run(name, func(t *testing.T) { test(t, open(t)) })
	}
}

func doc(kind, parent, id, body string) *storage.Doc {
	return &storage.Doc{Kind: kind, Parent: parent, ID: id, Body: json.RawMessage(body)}
}

func put(t *testing.T, s storage.Storage, docs ...*storage.Doc) {
	t.Helper()
	if err := s.Put(t.Context(), docs...); err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

// canonical writes JSON without white space, and with the same escapes whatever it had.
func canonical(t *testing.T, body []byte) string {
	t.Helper()
	text, err := json.Marshal(json.RawMessage(body))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// wantListed checks that a list, and a read of each document in it, give exactly these.
func wantListed(t *testing.T, s storage.Storage, kind, parent string, want ...*storage.Doc) {
	t.Helper()
	listed, err := s.List(t.Context(), kind, parent)
	if err != nil || len(listed) != len(want) {
		t.Fatalf("listed %d documents, want %d: %v", len(listed), len(want), err)
	}
	describe := func(d storage.Doc) string {
		return strings.Join([]string{d.Kind, d.Parent, d.ID, d.Revision, canonical(t, d.Body)}, " ")
	}
	revisions, err := s.Revisions(t.Context(), kind, parent)
	if err != nil || !slices.EqualFunc(revisions, listed, func(r, l storage.Doc) bool {
		return r.Kind == l.Kind && r.ID == l.ID && r.Parent == l.Parent && r.Revision == l.Revision && r.Body == nil
	}) {
		t.Fatalf("the %d revisions are not those of the %d documents: %v", len(revisions), len(listed), err)
	}
	for i, w := range want {
		read, err := s.Get(t.Context(), kind, w.ID)
		if err != nil {
			t.Fatal(err)
		}
		if describe(listed[i]) != describe(*w) || describe(read) != describe(*w) || w.Revision == "" {
			t.Fatalf("listed %.200s\nread %.200s\nwant %.200s", describe(listed[i]), describe(read), describe(*w))
		}
	}
}

func empty(t *testing.T, s storage.Storage) {
	_, err := s.Get(t.Context(), "cases", "a")
	wantError(t, err, storage.ErrNotFound)
	wantError(t, s.Delete(t.Context(), "cases", "a"), storage.ErrNotFound)
	put(t, s)
	wantListed(t, s, "cases", "")
}

func readable(t *testing.T, s storage.Storage) {
	a, b, c := doc("reports", "run1", "a", `{"n":1}`), doc("reports", "run2", "b", `{"n":2}`), doc("reports", "", "c", `{"n":3}`)
	put(t, s, c)
	put(t, s, b, a, doc("cases", "run1", "a", `{}`))
	wantListed(t, s, "reports", "", a, b, c)
	b.Body = json.RawMessage(`{"n":"now text"}`)
	put(t, s, b)
	wantListed(t, s, "reports", "run2", b)
	wantError(t, s.Delete(t.Context(), "reports", "a"), nil)
	wantListed(t, s, "reports", "", b, c)
	_, err := s.Get(t.Context(), "reports", "a")
	wantError(t, err, storage.ErrNotFound)
}

func faithful(t *testing.T, s storage.Storage) {
	d := doc("cases", "", "a", `{"z": 9007199254740993, "a": [1, "two", {"": null, "x.y": 1.50}],
		"_id": "<b>é 日本語 🎉 \u0000 \"\n", "long": "`+strings.Repeat("word ", 200_000)+`"}`)
	put(t, s, d)
	wantListed(t, s, "cases", "", d)
}

func keys(t *testing.T, s storage.Storage) {
	var docs []*storage.Doc
	for _, id := range []string{"-", "A", strings.Repeat("Z", storage.MaxKey), "_search", "a", "a.json", "a@2"} {
		docs = append(docs, doc("cases", "", id, fmt.Sprintf(`{"id":%q}`, id)))
	}
	put(t, s, docs...)
	wantListed(t, s, "cases", "", docs...)
	for _, id := range []string{"", "..", "../cases/a", "*", `a"`, "a b"} {
		_, err := s.Get(t.Context(), "cases", id)
		wantError(t, err, storage.ErrNotFound)
		wantError(t, s.Delete(t.Context(), "cases", id), storage.ErrNotFound)
	}
	wantListed(t, s, "cases", "..")
}

func stale(t *testing.T, s storage.Storage) {
	d := doc("cases", "", "a", `{"n":1}`)
	put(t, s, d)
	old := *d
	d.Body = json.RawMessage(`{"n":2}`)
	put(t, s, d)
	wantError(t, s.Put(t.Context(), &old), storage.ErrConflict)
	wantError(t, s.Put(t.Context(), doc("cases", "", "a", `{"n":3}`)), storage.ErrConflict)
	wantListed(t, s, "cases", "", d)
}

func race(t *testing.T, s storage.Storage) {
	d := doc("runs", "", "a", `{}`)
	put(t, s, d)
	var writers sync.WaitGroup
	var wins atomic.Int32
	for i := range 8 {
		writers.Go(func() {
			mine, extra := *d, doc("reports", "", fmt.Sprint(i), `{}`)
			mine.Body = fmt.Appendf(nil, `{"by":%d}`, i)
			if err := s.Put(t.Context(), extra, &mine); err == nil {
				wins.Add(1)
			} else if !errors.Is(err, storage.ErrConflict) {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if extras, err := s.List(t.Context(), "reports", ""); wins.Load() != 1 || len(extras) != 1 {
		t.Fatalf("%d writers won and %d left a document: %v", wins.Load(), len(extras), err)
	}
}

func batch(t *testing.T, s storage.Storage) {
	a, b := doc("cases", "", "a", `{"n":1}`), doc("cases", "", "b", `{"n":1}`)
	put(t, s, a, b)
	changed := *a
	changed.Body = json.RawMessage(`{"n":2}`)
	wantError(t, s.Put(t.Context(), &changed, doc("cases", "", "c", `{}`), doc("cases", "", "b", `{}`)), storage.ErrConflict)
	wantError(t, s.Put(t.Context(), doc("cases", "", "c", `{}`), doc("cases", "", "c", `{}`)), storage.ErrConflict)
	wantListed(t, s, "cases", "", a, b)
}

func malformed(t *testing.T, s storage.Storage) {
	for _, d := range []*storage.Doc{
		doc("cases", "", "../a", `{}`), doc("cases", "..", "a", `{}`), doc("", "", "a", `{}`),
		doc("cases", "", "a", `{`), doc("cases", "", "a", `[]`), doc("cases", "", "a", ``),
	} {
		if s.Put(t.Context(), doc("cases", "", "good", `{}`), d) == nil {
			t.Errorf("stored %+v", d)
		}
	}
	wantListed(t, s, "cases", "")
}

func long(t *testing.T, s storage.Storage) {
	docs, ids := make([]*storage.Doc, 10_050), make([]string, 10_050)
	for i := range docs {
		ids[i] = fmt.Sprintf("%05d", i)
		docs[i] = doc("reports", "run", ids[i], `{}`)
	}
	put(t, s, docs...)
	listed, err := s.List(t.Context(), "reports", "run")
	if !slices.EqualFunc(listed, ids, func(d storage.Doc, id string) bool { return d.ID == id }) {
		t.Fatalf("listed %d of %d: %v", len(listed), len(ids), err)
	}
}

func reuse(t *testing.T, s storage.Storage) {
	d := doc("cases", "", "a", `{"n":1}`)
	put(t, s, d)
	wantError(t, s.Delete(t.Context(), "cases", "a"), nil)
	wantError(t, s.Put(t.Context(), d), storage.ErrConflict)
	again := doc("cases", "", "a", `{"n":2}`)
	put(t, s, again)
	wantListed(t, s, "cases", "", again)
}

func parent(t *testing.T, s storage.Storage) {
	d := doc("reports", "run1", "a", `{}`)
	put(t, s, d)
	moved := *d
	moved.Parent = "run2"
	wantError(t, s.Put(t.Context(), &moved), storage.ErrConflict)
	wantError(t, s.Put(t.Context(), doc("reports", "run2", "a", `{}`)), storage.ErrConflict)
	wantListed(t, s, "reports", "", d)
}
