package wiretest

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"respool/internal/llm"
)

// Equal fails the test unless two values are the same.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// At returns the JSON at a path such as "messages.0.role", with sorted keys, or
// "" when there is none. The empty path is the whole document.
func At(t testing.TB, document, path string) string {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(document))
	decoder.UseNumber()
	var node any
	if err := decoder.Decode(&node); err != nil {
		t.Fatalf("not JSON: %v\n%s", err, document)
	}
	for step := range strings.FieldsSeq(strings.ReplaceAll(path, ".", " ")) {
		found := false
		switch parent := node.(type) {
		case map[string]any:
			node, found = parent[step]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i < len(parent) {
				node, found = parent[i], true
			}
		}
		if !found {
			return ""
		}
	}
	text, err := json.MarshalIndent(node, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Has fails the test unless the request's JSON at path is want. An empty want
// means that nothing may be there.
func (r Request) Has(t testing.TB, path, want string) {
	t.Helper()
	if want != "" {
		want = At(t, want, "")
	}
	if diff := cmp.Diff(want, At(t, r.Body, path)); diff != "" {
		t.Errorf("request at %q (-want +got):\n%s", path, diff)
	}
}

// Answer returns the reply to a request that must succeed.
func Answer(t testing.TB, model llm.Model, req llm.Request) llm.Reply {
	t.Helper()
	reply, err := llm.Collect(model.Stream(t.Context(), req))
	if err != nil {
		t.Fatalf("the request failed: %v", err)
	}
	return reply
}

// Failure returns the partial reply and the error of a request that must fail
// with the class, and with a message that holds the words.
func Failure(t testing.TB, model llm.Model, req llm.Request, class llm.Class, words string) (llm.Reply, llm.Error) {
	t.Helper()
	reply, err := llm.Collect(model.Stream(t.Context(), req))
	e, ok := errors.AsType[*llm.Error](err)
	if !ok || e.Class != class || !strings.Contains(e.Message, words) {
		t.Fatalf("got %#v, want class %s and the words %q", err, class, words)
	}
	return reply, *e
}
