package mcp

import (
	"regexp"
	"strings"
	"testing"
)

func TestNamesSuitEveryProviderAndDiffer(t *testing.T) {
	if got := toolName("files", "read-text_file2"); got != "files__read-text_file2" {
		t.Errorf("got %q", got)
	}
	valid, long := regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,63}$`), strings.Repeat("x", 80)
	seen := map[string]bool{}
	for _, server := range []string{"a", "a_", "a__b", "a b", "1", "mcp_1", "-", "é", "", long} {
		for _, name := range []string{"c", "_c", "b__c", "b.c", "b/c", "b_c", "日本", "中国", "", long + "1", long + "2"} {
			got := toolName(server, name)
			if !valid.MatchString(got) || seen[got] {
				t.Errorf("%q, %q: %q is invalid or taken", server, name, got)
			}
			seen[got] = true
		}
	}
}
