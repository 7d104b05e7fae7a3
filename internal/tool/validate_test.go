package tool_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"respool/internal/tool"
)

func TestValidateSaysWhatToFix(t *testing.T) {
	spec := tool.Spec{Name: "read", Schema: json.RawMessage(`{"type":"object","required":["path"],
		"properties":{"path":{"type":"string"},"line":{"type":"integer","minimum":1}}}`)}
	for args, want := range map[string][]string{
		`{"path":"a","line":3}`: nil,
		``:                      {"missing property 'path'"},
		`null`:                  {"missing property 'path'"},
		`{"path":1,"line":0}`:   {"'/path': got number, want string", "'/line': minimum"},
		`{"path":`:              {"not valid JSON"},
		`{"path":"a"}{}`:        {"not valid JSON"},
		`["a"]`:                 {"one JSON object"},
	} {
		err := tool.Validate(spec, json.RawMessage(args))
		if (err == nil) != (want == nil) {
			t.Fatalf("%s: got %v, want %q", args, err, want)
		}
		for _, part := range want {
			if !strings.Contains(err.Error(), part) {
				t.Errorf("%s: %q lacks %q", args, err, part)
			}
		}
	}
}

func TestASchemaThatDoesNotCompileLetsTheCallThrough(t *testing.T) {
	// Were a reference followed, this schema would refuse the call.
	const strict = `{"required":["never"]}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strict) }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "strict.json")
	if err := os.WriteFile(file, []byte(strict), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, schema := range []string{
		``, `{`, `{"type":"thing"}`,
		fmt.Sprintf(`{"$ref":%q}`, server.URL),
		fmt.Sprintf(`{"$ref":%q}`, "file://"+filepath.ToSlash(file)),
	} {
		if err := tool.Validate(tool.Spec{Schema: json.RawMessage(schema)}, json.RawMessage(`{}`)); err != nil {
			t.Errorf("%s: %v", schema, err)
		}
	}
}
